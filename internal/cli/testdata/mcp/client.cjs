// Drives `dojo mcp` with the official TypeScript client, which holds each result to its
// output schema. A line of input is [method of the client, ...arguments], and gets a line of output.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test client", version: "1" });
  // Anything on standard output that is not the protocol arrives here.
  client.onerror = (error) => {
    if (error.message.includes("unknown message ID")) return; // the answer to a call that timed out
    console.error(error);
    process.exit(1);
  };
  await client.connect(new StdioClientTransport({ command: "dojo", args: process.argv.slice(2), env: process.env }));
  for await (const line of createInterface({ input: process.stdin })) {
    const [method, ...args] = JSON.parse(line);
    const result = await client[method](...args.map((arg) => arg ?? undefined)).catch((error) => ({ protocolError: error.message }));
    console.log(JSON.stringify(result));
  }
  await client.close();
}

main();
