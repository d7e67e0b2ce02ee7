// Follows the events of node:test. A reporter cannot be added from outside: Node.js refuses
// to start if the command names one of its own. So this listens to the stream that feeds them all.
const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { Readable } = require("node:stream");
const { Results, claim, folder, forgive, keepGoing, only } = require("./results.cjs");

const runner = "node:test";

/**
 * @typedef {object} Data
 * @property {string} name
 * @property {number} nesting
 * @property {string} [file]
 * @property {string | boolean} [skip]
 * @property {string | boolean} [todo]
 * @property {{type?: string, error?: Error & {failureType?: string, cause?: Error}}} [details]
 *
 * @typedef {{type: string, data: Data}} Event
 */

function watch() {
  const flags = ` ${process.execArgv.join(" ")} `;
  if (process.env.NODE_TEST_CONTEXT) watchFile(process.argv[1] ?? "");
  else if (flags.includes(" --test ") && !/test-isolation[= ]none/.test(flags)) watchParent();
  else listen(() => new Follower(""));
}

/** Watches `node --test`, which runs each file in a process of its own. */
function watchParent() {
  const results = new Results(runner);
  process.on("exit", () => {
    results.end(false);
    const failed = (/** @type {string} */ name) =>
      /"status":"(fail|error)"/.test(readFileSync(join(folder, name), "utf8"));
    if (keepGoing && readdirSync(folder).some(failed)) {
      forgive();
      process.exit();
    }
  });
}

/**
 * Watches one of those processes. A file that does not use node:test counts as one test.
 * @param {string} file
 */
function watchFile(file) {
  if (only && !only.includes(file)) process.exit(0);
  const follower = new Follower(file);
  let usesRunner = false;
  listen(() => {
    usesRunner = true;
    return follower;
  });

  let message = "";
  process.on("uncaughtExceptionMonitor", (error) => {
    message ||= `${error?.stack ?? error}`;
  });
  const { emit } = process;
  Reflect.set(process, "emit", (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
    const heard = Reflect.apply(emit, process, [event, ...args]);
    if (event === "exit") {
      const broke = Boolean(process.exitCode ?? args[0]) && !follower.results.failed;
      if (broke || !usesRunner)
        follower.results.add({ unit: file, names: [], status: broke ? "error" : "pass", message, selector: file });
      if (!usesRunner) follower.results.end(false);
    }
    return heard;
  });
}

/**
 * Passes the events of node:test to a follower, which is made at the first.
 * @param {() => Follower} start
 */
function listen(start) {
  const { push } = Readable.prototype;
  /** @type {Follower | undefined} */
  let follower;
  /** @type {Readable | undefined} */
  let stream;
  Readable.prototype.push = function (chunk, encoding) {
    if (chunk?.type && !stream && this.constructor.name === "TestsStream") {
      stream = this;
      follower = start();
    }
    if (chunk && this === stream) follower?.hear(chunk);
    return push.call(this, chunk, encoding);
  };
}

/** Turns events into results. */
class Follower {
  results = new Results(runner);
  /** @type {string[]} The titles of the test that is being reported, and of those around it. */
  names = [];

  /** @param {string} file The one file of this process, or "" if each event names its own. */
  constructor(file) {
    this.file = file;
    claim();
  }

  /** @param {Event} event */
  hear({ type, data }) {
    if (type === "test:start") {
      this.names = [...this.names.slice(0, data.nesting), data.name];
    } else if (type === "test:pass" || type === "test:fail") {
      this.add(data, type === "test:pass");
    } else if (type === "test:plan" && data.nesting === 0) {
      this.results.end(false);
    }
  }

  /**
   * @param {Data} data
   * @param {boolean} passed
   */
  add(data, passed) {
    const error = data.details?.error;
    const isGroup = data.details?.type === "suite";
    if (isGroup && (passed || error?.failureType === "subtestsFailed")) return;
    const failure = isGroup ? "error" : "fail";
    const cause = error?.cause ?? error;
    this.results.add({
      unit: this.file || data.file || process.argv[1] || "",
      names: [...this.names.slice(0, data.nesting), data.name],
      status: data.skip || data.todo ? "skip" : passed ? "pass" : failure,
      message: cause && `${cause.stack ?? cause}`,
      selector: this.file,
    });
  }
}

module.exports = { watch };
