// Package lang holds what dojo knows of each language: how to parse it, and what its parts mean.
// Syntax trees and Markdown belong here, and work on bytes. Reading a repository does
// not, and nor does deciding that something is a problem.
package lang
