// Follows Mocha's events. Mocha takes only one reporter, which is the user's, so this finds its runner as that starts.
const { EventEmitter } = require("node:events");
const { Results, claim } = require("./results.cjs");

/**
 * @typedef {object} Runnable A test or a hook.
 * @property {string} [type]
 * @property {string} title
 * @property {string} [file]
 * @property {() => string[]} titlePath
 *
 * @typedef {EventEmitter & {failures?: number, _abort?: boolean, suite?: {bail?: () => boolean}}} Runner
 */

function watch() {
  // Mocha may start itself again with other flags, and then both processes keep one file.
  const results = new Results("Mocha", process.env.DOJO_MOCHA_RESULTS);
  process.env.DOJO_MOCHA_RESULTS = results.name;

  const { emit } = EventEmitter.prototype;
  /** @type {(this: Runner, event: string, ...args: unknown[]) => boolean} */
  function emitAndFind(event, ...args) {
    if (event === "start" && this.suite) {
      EventEmitter.prototype.emit = emit;
      claim();
      follow(this, results);
    }
    return Reflect.apply(emit, this, [event, ...args]);
  }
  Reflect.set(EventEmitter.prototype, "emit", emitAndFind);
}

/**
 * @param {Runner} runner
 * @param {InstanceType<typeof Results>} results
 */
function follow(runner, results) {
  /**
   * @param {Runnable} test
   * @param {"pass" | "fail" | "skip" | "error"} status
   * @param {string} [message]
   */
  const add = (test, status, message) => {
    const selector = status === "error" ? "" : test.title;
    results.add({ unit: test.file ?? "", names: test.titlePath(), status, message, selector });
  };
  runner.on("pass", (test) => add(test, "pass"));
  runner.on("pending", (test) => add(test, "skip"));
  // A hook that fails keeps the rest of its group from running.
  runner.on("fail", (test, error) => add(test, test.type === "hook" ? "error" : "fail", `${error?.stack ?? error}`));
  runner.on("end", () => results.end(Boolean(runner._abort) || (results.failed && Boolean(runner.suite?.bail?.()))));
}

module.exports = { watch };
