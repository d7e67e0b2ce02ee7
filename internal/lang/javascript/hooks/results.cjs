// Writes the result of each test where dojo reads it, and says what dojo asks of the run.
// A test may replace what these modules export, so the functions are taken now.
const { existsSync, openSync, readFileSync, writeSync } = require("node:fs");
const { join } = require("node:path");

const { stringify } = JSON;
const probe = join(__dirname, "..");
const onlyFile = join(probe, "only");
const shuffleFile = join(probe, "shuffle");
const bypassedFile = join(probe, "bypassed");

/** The folder of every process's results. */
const folder = join(probe, "out");

/** Whether failing tests must not fail the process. */
const keepGoing = existsSync(join(probe, "keep-going"));

/** The selectors of the tests to run, or undefined for all of them. */
const only = existsSync(onlyFile) ? readFileSync(onlyFile, "utf8").split("\n") : undefined;

/** The seed of a random order for the tests, or undefined to leave them in theirs. */
const seed = existsSync(shuffleFile) ? readFileSync(shuffleFile, "utf8") : undefined;

/** The programs that are to pass without running. */
const bypassed = existsSync(bypassedFile) ? readFileSync(bypassedFile, "utf8").split("\n") : [];

/**
 * @typedef {object} Test
 * @property {string} unit
 * @property {string[]} names The titles of its groups and its own. None for a whole file.
 * @property {"pass" | "fail" | "skip" | "error"} status
 * @property {string | undefined} [message]
 * @property {string | undefined} [selector]
 */

/** The results of one runner. */
class Results {
  /**
   * @param {string} runner
   * @param {string} [name] The file's, if another process has begun it.
   */
  constructor(runner, name = `${process.pid}-${process.hrtime.bigint()}`) {
    this.name = name;
    this.file = openSync(join(folder, name), "a");
    this.count = 0;
    this.failed = false;
    this.write({ runner });
  }

  /** @param {Test} test */
  add({ unit, names, status, message = "", selector = "" }) {
    this.count++;
    this.failed ||= status === "fail" || status === "error";
    const start = message.split("\n").slice(0, 30).join("\n").slice(0, 20000);
    this.write({ test: { unit, name: names.join(" > "), status, message: start, selector } });
  }

  /** @param {boolean} stoppedEarly */
  end(stoppedEarly) {
    this.write({ end: stoppedEarly ? "stopped before its last test" : "" });
    if (this.failed) forgive();
  }

  /** @param {object} record */
  write(record) {
    writeSync(this.file, `${stringify(record)}\n`);
  }
}

/** Has the process end with success, if dojo asks for that. A runner sets its exit code at the very end. */
function forgive() {
  if (!keepGoing) return;
  const { emit, exit } = process;
  process.exitCode = 0;
  process.exit = () => exit(0);
  Reflect.set(process, "emit", (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
    const heard = Reflect.apply(emit, process, [event, ...args]);
    if (event === "exit") process.exitCode = 0;
    return heard;
  });
}

/** Marks this process as a runner, so that nothing which its tests start is watched. */
function claim() {
  process.env.DOJO_RUNNER = "1";
  const options = (process.env.NODE_OPTIONS ?? "").replace(`--require "${join(__dirname, "preload.cjs")}"`, "").trim();
  if (options) process.env.NODE_OPTIONS = options;
  else delete process.env.NODE_OPTIONS;
}

/**
 * Adds options to this process's command line, before any `--`.
 * @param {string[]} options
 */
function addOptions(...options) {
  const dashes = process.argv.indexOf("--");
  process.argv.splice(dashes < 0 ? process.argv.length : dashes, 0, ...options);
}

/**
 * Has the runner run only the tests that dojo asks for, unless the command already picks by name.
 * @param {string} option The runner's option for a pattern of titles.
 * @param {RegExp} ownChoice Matches the options that pick by name.
 */
function narrow(option, ownChoice) {
  if (!only || process.argv.some((arg) => ownChoice.test(arg))) return;
  const titles = only.map((title) => title.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  addOptions(`${option}=(${titles.join("|")})$`);
}

module.exports = { Results, addOptions, bypassed, claim, folder, forgive, keepGoing, narrow, only, seed };
