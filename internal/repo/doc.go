// Package repo holds the user's repository: git, the trees of its commits, dojo's own checkouts
// of it, and the record of which of its commands are trusted. What the files mean does
// not belong here, and nor do tasks.
package repo
