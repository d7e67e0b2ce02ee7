// Drives `dojo mcp` with the official TypeScript client, which holds each result to its
// output schema. A line of input is [method of the client, parameters], and gets a line of output.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test client", version: "1" });
  // Anything on standard output that is not the protocol arrives here.
  client.onerror = (error) => {
    console.error(error);
    process.exit(1);
  };
  await client.connect(new StdioClientTransport({ command: "dojo", args: process.argv.slice(2), env: process.env }));
  for await (const line of createInterface({ input: process.stdin })) {
    const [method, params] = JSON.parse(line);
    const result = await client[method](params).catch((error) => ({ protocolError: error.message }));
    console.log(JSON.stringify(result));
  }
  await client.close();
}

main();
