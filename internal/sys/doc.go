// Package sys holds the machine and the services outside it: processes, databases, model servers,
// traces and settings, with the small helpers for errors and text that every folder
// uses. Nothing here knows of a repository's files, a rule or a task.
package sys
