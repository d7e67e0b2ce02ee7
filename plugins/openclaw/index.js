// Registers dojo with OpenClaw. Every answer comes from the dojo binary.

import { existsSync, readFileSync } from "node:fs";
import { call } from "./call.js";

/** @import { AnyAgentTool, OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry" */
/** @import { Options, Request } from "./call.js" */

/**
 * What `dojo setup openclaw` wrote. With it the plugin loads, and can say what is wrong, even when the binary is missing.
 * @type {{ binary: string, tools: { name: string, description: string, inputSchema: AnyAgentTool["parameters"] }[] }}
 */
const setup = JSON.parse(readFileSync(new URL("./dojo.json", import.meta.url), "utf8"));

/** Turns that nobody is chatting in. */
const background = new Set(["cron", "heartbeat", "memory"]);

export default {
  id: "dojo",
  name: "dojo",

  /** @param {OpenClawPluginApi} api */
  register(api) {
    /** @type {{ binary?: string, stateDir?: string }} */
    const settings = api.pluginConfig ?? {};

    /** @type {(request: Request, options?: Options) => ReturnType<typeof call>} */
    const dojo = (request, options) =>
      call(
        settings.binary || (existsSync(setup.binary) ? setup.binary : "dojo"),
        { ...request, hostDir: api.runtime.state.resolveStateDir(), stateDir: settings.stateDir },
        { ...options, warn: (text) => api.logger.warn(`dojo: ${text}`) },
      );

    api.registerCommand({
      name: "dojo",
      description: "Projects, skills and a thinking partner. Try /dojo help",
      acceptsArgs: true,
      async handler({ args, commandBody, sessionKey, runtimeContext }) {
        const llm = runtimeContext?.llm;
        const command = { args, body: commandBody, conversation: sessionKey, hasModel: Boolean(llm) };
        const { text, error, continueAgent } = await dojo({ command }, { llm });
        return { text: error ?? text, continueAgent };
      },
    });

    for (const { name, description, inputSchema } of setup.tools) {
      api.registerTool({
        name,
        label: name,
        description,
        parameters: inputSchema,
        // Otherwise the model sees only the name, and has to search for the rest.
        catalogMode: "direct-only",
        async execute(_id, input, signal) {
          const { result, error } = await dojo({ tool: { name, input } }, { signal });
          const details = result ?? { error };
          return { content: [{ type: "text", text: JSON.stringify(details) }], details };
        },
      });
    }

    api.on("before_prompt_build", async (_event, context) => {
      if (background.has(context?.trigger ?? "")) return undefined;
      // OpenClaw gives up on a hook after 15 seconds, and would leave the process running.
      const { text, error } = await dojo({ prompt: true }, { signal: AbortSignal.timeout(14_000) });
      if (error) api.logger.warn(`dojo: ${error}`);
      return text ? { prependContext: text } : undefined;
    });
  },
};
