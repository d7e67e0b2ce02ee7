// A reporter for Vitest.
import { createRequire } from "node:module";

/** @type {typeof import("./results.cjs")} */
const { Results } = createRequire(import.meta.url)("./results.cjs");

/**
 * @typedef {{message?: string}} Problem
 *
 * @typedef {object} Task A file, a group or a test.
 * @property {string} name
 * @property {string} [filepath]
 * @property {string} [projectName]
 * @property {Task[]} [tasks] A test has none.
 * @property {{state: string, errors?: Problem[]}} [result]
 */

/** @param {Problem[] | undefined} problems */
const describe = (problems) => (problems ?? []).map((problem) => problem.message).join("\n");

export default class {
  results = new Results("Vitest");
  bails = false;
  ended = false;

  /** @param {{config: {bail?: number}}} vitest */
  onInit(vitest) {
    this.bails = Boolean(vitest.config.bail);
  }

  /**
   * Vitest calls this from version 3.
   * @param {{task: Task}[]} modules
   * @param {Problem[]} errors
   */
  onTestRunEnd(modules, errors) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }

  /**
   * Vitest calls this up to version 3.
   * @param {Task[]} files
   * @param {Problem[]} errors Those that no test caught, as when a worker dies.
   */
  onFinished(files = [], errors = []) {
    if (this.ended) return;
    this.ended = true;
    for (const file of files) {
      this.add(file.projectName ? `${file.filepath} (${file.projectName})` : `${file.filepath}`, [], file);
    }
    if (errors.length > 0) {
      this.results.add({ unit: "outside any test", names: [], status: "error", message: describe(errors) });
    }
    this.results.end(this.bails && this.results.failed);
  }

  /**
   * @param {string} unit
   * @param {string[]} names
   * @param {Task} task
   */
  add(unit, names, task) {
    const state = task.result?.state;
    const message = describe(task.result?.errors);
    if (!task.tasks) {
      const status = state === "pass" || state === "fail" ? state : "skip";
      this.results.add({ unit, names, status, message, selector: task.name });
      return;
    }
    for (const inner of task.tasks) this.add(unit, [...names, inner.name], inner);
    if (state === "fail" && task.result?.errors?.length) this.results.add({ unit, names, status: "error", message });
  }
}
