// Package lang holds what dojo knows of each language and its tools: how to parse it, how a
// project in it is installed and tested, and how to get a result for each test. Running a
// command does not belong here, and nor does deciding that something is a problem.
package lang
