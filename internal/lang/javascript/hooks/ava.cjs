// Follows AVA, which takes no reporter but its own. Each test file runs in a thread or a process, and this reads their messages.
const { ChildProcess } = require("node:child_process");
const { Worker } = require("node:worker_threads");
const { Results, addOptions, claim, only } = require("./results.cjs");

/**
 * @typedef {object} Message
 * @property {string} type
 * @property {string} [testFile] AVA adds this as it takes the message in.
 * @property {string} [title]
 * @property {boolean} [skip]
 * @property {boolean} [todo]
 * @property {boolean} [knownFailing]
 * @property {{message?: string, stack?: string, formattedDetails?: Detail[], values?: Detail[]}} [err]
 *
 * @typedef {{label: string, formatted: string}} Detail
 */

/** The messages that say that a file has failed outside its tests. */
const faults = ["hook-failed", "uncaught-exception", "unhandled-rejection", "missing-ava-import", "internal-error"];

/** @type {InstanceType<typeof Results> | undefined} */
let results;

/** Counts the tests that are to run and have no result yet. */
let pending = 0;

let workerFailed = false;

/** @param {boolean} picksByTitle Whether the command does so already. */
function watch(picksByTitle) {
  claim();
  // Nothing would tell of the files that a first failure keeps from starting.
  addOptions("--no-fail-fast");
  if (only && !picksByTitle) addOptions(...only.map((title) => `--match=${title}`));
  overhear(Worker.prototype);
  overhear(ChildProcess.prototype);
  process.on("exit", () => results?.end(pending > 0 || workerFailed));
}

/** @param {NodeJS.EventEmitter} workers */
function overhear(workers) {
  const { emit } = workers;
  /** @type {(this: NodeJS.EventEmitter, event: string, ...args: {ava?: Message}[]) => boolean} */
  function emitAndRecord(event, ...args) {
    const heard = Reflect.apply(emit, this, [event, ...args]);
    if (event === "message" && args[0]?.ava?.testFile) record(args[0].ava);
    if (event === "error") workerFailed = true;
    return heard;
  }
  Reflect.set(workers, "emit", emitAndRecord);
}

/** @param {Message} message */
function record(message) {
  results ??= new Results("AVA");
  const { type, testFile: unit = "", title = "" } = message;
  // In a pattern of titles, these have a meaning.
  const selector = /^!|[\\\n]/.test(title) ? "" : title;
  const test = { unit, names: [title], selector, message: explain(message) };
  if (type === "selected-test" && (message.skip || message.todo)) {
    results.add({ ...test, status: "skip" });
  } else if (type === "selected-test") {
    pending++;
  } else if (type === "test-passed") {
    pending--;
    results.add({ ...test, status: message.knownFailing ? "skip" : "pass" });
  } else if (type === "test-failed") {
    pending--;
    results.add({ ...test, status: "fail" });
  } else if (faults.includes(type)) {
    results.add({ unit, names: [], status: "error", message: test.message || type });
  }
}

/** @param {Message} message */
function explain({ err }) {
  const details = (err?.formattedDetails ?? err?.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  return [err?.message, ...details, err?.stack].filter(Boolean).join("\n");
}

module.exports = { watch };
