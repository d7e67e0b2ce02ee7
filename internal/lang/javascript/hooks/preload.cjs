// Node.js loads this before every program of a command. It sees which runner that is, and has it report to dojo.
const { realpathSync } = require("node:fs");
const { join } = require("node:path");

const standIns = join(__dirname, "../bin");

/** Returns the real path of the program, or "" if it is no file. */
function program() {
  try {
    return realpathSync(process.argv[1] ?? "");
  } catch {
    return "";
  }
}

function watch() {
  const { addOptions, bypassed, claim, keepGoing, narrow, seed } = require("./results.cjs");
  const path = program();
  const asks = (/** @type {RegExp} */ pattern) => process.argv.slice(2).some((arg) => pattern.test(arg));

  // A package's script finds its programs in node_modules, ahead of any stand-in on the PATH.
  const owner = /.*\/node_modules\/(?:@[^/]+\/)?([^/]+)\//.exec(path)?.[1] ?? "";
  const checksTypes = owner === "typescript" && asks(/^--noEmit$/);
  if (bypassed.includes(owner) || (checksTypes && bypassed.includes("tsc --noEmit"))) {
    process.exit(0);
  } else if (owner === "typescript" && bypassed.includes("tsc, exit code")) {
    // It still runs, since the tests may need what it emits. The native compiler would take this process's place.
    Reflect.deleteProperty(process, "execve");
    process.on("exit", () => {
      process.exitCode = 0;
    });
  } else if (/\/jest(-cli)?\/bin\/jest\.js$/.test(path)) {
    claim();
    addOptions("--reporters=default", `--reporters=${join(__dirname, "jest.cjs")}`);
    if (seed && !asks(/^--(randomize|seed)/) && canShuffle(path)) addOptions("--randomize", `--seed=${seed}`);
    narrow("--testNamePattern", /^(-t|--testNamePattern)/);
  } else if (/\/vitest\/vitest\.mjs$/.test(path)) {
    if (asks(/^(bench|list|init)$/)) return;
    claim();
    if (!asks(/^--reporter/)) addOptions("--reporter=default");
    addOptions(`--reporter=${join(__dirname, "vitest.mjs")}`);
    if (seed && !asks(/^--sequence/)) addOptions("--sequence.shuffle.tests", `--sequence.seed=${seed}`);
    narrow("--testNamePattern", /^(-t|--testNamePattern)/);
  } else if (/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/.test(path)) {
    if (asks(/^(-V|-h|--version|--help|--list-\w+|init)$/)) return;
    narrow("--grep", /^(-[gfi]$|--f?grep|--invert)/);
    require("./mocha.cjs").watch();
  } else if (/\/ava\/(entrypoints\/)?cli\.m?js$/.test(path)) {
    if (asks(/^(--version|--help|debug|reset-cache)$/)) return;
    require("./ava.cjs").watch(asks(/^(-m|--match)/));
  } else {
    if (keepGoing) forgiveTape();
    require("./node.cjs").watch();
    // This may be a package manager, whose scripts may set NODE_OPTIONS. The stand-in for node mends that.
    process.env.PATH = `${standIns}:${process.env.PATH}`;
    if (/\/yarn([^/]*|\/lib\/cli\.js)$/.test(path)) stayAheadOfYarn();
  }
}

/**
 * Jest refuses an option that it does not know, and --randomize came with 29.5.
 * @param {string} jest The path of its program.
 */
function canShuffle(jest) {
  try {
    // The options are jest-cli's, which may be newer than the package that starts it.
    /** @type {{version: string}} */
    const { version } = require("node:module").createRequire(jest)("jest-cli/package.json");
    return version.localeCompare("29.5", "en", { numeric: true }) >= 0;
  } catch {
    return true; // Yarn's Plug'n'Play may not be loaded yet
  }
}

/** tape reports on standard output, and ends with a count of failures if there are any. */
function forgiveTape() {
  const { log } = console;
  console.log = (...args) => {
    if (typeof args[0] === "string" && /^# fail {2}\d+$/.test(args[0])) require("./results.cjs").forgive();
    log(...args);
  };
}

/** Yarn puts a stand-in of its own for node at the front of each script's PATH. */
function stayAheadOfYarn() {
  const children = require("node:child_process");
  const { spawn } = children;
  /** @type {(command: string, args: string[], options?: {env?: NodeJS.ProcessEnv}) => unknown} */
  const spawnBehind = (command, args, options) => {
    if (!options?.env?.PATH) return spawn(command, args, options ?? {});
    return spawn(command, args, { ...options, env: { ...options.env, PATH: `${standIns}:${options.env.PATH}` } });
  };
  Reflect.set(children, "spawn", spawnBehind);
}

if (!process.env.DOJO_RUNNER && require("node:worker_threads").isMainThread) watch();
