// A reporter for Jest.
const { Results } = require("./results.cjs");

/**
 * @typedef {object} Case
 * @property {string[]} ancestorTitles
 * @property {string} title
 * @property {string} status
 * @property {string[]} failureMessages
 *
 * @typedef {object} FileResult
 * @property {string} testFilePath
 * @property {{name: string}} [displayName] The project's.
 * @property {Case[]} testResults
 * @property {{message?: string}} [testExecError]
 * @property {string | null} [failureMessage]
 */

module.exports = class {
  results = new Results("Jest");
  files = 0;

  /**
   * @param {unknown} _test
   * @param {FileResult} file
   */
  onTestResult(_test, file) {
    this.files++;
    const unit = file.displayName ? `${file.testFilePath} (${file.displayName.name})` : file.testFilePath;
    for (const test of file.testResults) {
      const status = test.status === "passed" ? "pass" : test.status === "failed" ? "fail" : "skip";
      const names = [...test.ancestorTitles, test.title];
      this.results.add({ unit, names, status, message: test.failureMessages.join("\n"), selector: test.title });
    }
    if (file.testExecError) {
      this.results.add({
        unit,
        names: [],
        status: "error",
        message: file.failureMessage ?? file.testExecError.message,
      });
    }
  }

  /**
   * @param {unknown} _contexts
   * @param {{numTotalTestSuites: number}} run
   */
  onRunComplete(_contexts, run) {
    this.results.end(this.files < run.numTotalTestSuites);
  }
};
