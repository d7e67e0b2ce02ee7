// One exchange with the dojo binary, in lines of JSON. Nothing from a chat reaches a command line.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";

/** @import { PluginCommandContext } from "openclaw/plugin-sdk/plugin-entry" */

/**
 * @typedef {object} Request Exactly one of command, tool and prompt is given.
 * @property {{ args?: string, body?: string, conversation?: string, hasModel: boolean }} [command]
 * @property {{ name: string, input: unknown }} [tool]
 * @property {boolean} [prompt]
 * @property {string} [hostDir] OpenClaw's state directory.
 * @property {string} [stateDir] The setting of that name.
 *
 * @typedef {{ text?: string, continueAgent?: boolean, result?: object, error?: string }} Answer
 * @typedef {{ system: string, prompt: string, timeoutMs: number }} Question What dojo asks of the chat's model.
 * @typedef {NonNullable<PluginCommandContext["runtimeContext"]>["llm"]} Model
 * @typedef {{ llm?: Model, signal?: AbortSignal, warn?: (text: string) => void }} Options
 */

/**
 * Never rejects: whatever goes wrong becomes the answer's error.
 * @param {string} binary
 * @param {Request} request
 * @param {Options} options
 * @returns {Promise<Answer>}
 */
export async function call(binary, request, options) {
  const program = binary.startsWith("~/") ? homedir() + binary.slice(1) : binary;
  try {
    return await exchange(program, request, options);
  } catch (error) {
    return {
      error: options.signal?.aborted
        ? "The call to dojo was cancelled."
        : `Cannot run the dojo program \`${binary}\` (${describe(error)}). ` +
          "To install it, unpack a release archive or run `go install ./cmd/dojo` in a checkout of dojo, " +
          "then run `dojo setup openclaw`. If it is installed elsewhere, give its path: " +
          "`openclaw config set plugins.entries.dojo.config.binary PATH`",
    };
  }
}

/** @type {typeof call} */
async function exchange(program, request, { llm, signal, warn }) {
  const child = spawn(program, ["plugin-call"], { signal });
  // A process that has been stopped, or has stopped reading, shows below as a missing answer.
  child.on("error", () => {});
  await once(child, "spawn");
  child.stdin.on("error", () => {});
  const diagnostics = readAll(child.stderr);
  /** @type {Answer | undefined} */
  let answer;
  try {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    for await (const line of createInterface({ input: child.stdout })) {
      /** @type {{ question?: Question, answer?: Answer }} */
      const message = JSON.parse(line);
      if (message.question) child.stdin.write(`${JSON.stringify(await complete(llm, message.question))}\n`);
      answer = message.answer;
    }
  } finally {
    child.stdin.end();
  }
  const said = (await diagnostics).trim();
  if (!answer) throw new Error(said.split("\n")[0] || "it gave no answer");
  if (said) warn?.(said);
  return answer;
}

/**
 * @param {Model} llm
 * @param {Question} question
 */
async function complete(llm, { system, prompt, timeoutMs }) {
  try {
    return await llm?.complete({
      systemPrompt: system,
      messages: [{ role: "user", content: prompt }],
      purpose: "dojo.think",
      signal: AbortSignal.timeout(timeoutMs),
    });
  } catch (error) {
    return { error: describe(error) };
  }
}

/** @param {unknown} error */
function describe(error) {
  return error instanceof Error ? error.message : String(error);
}
