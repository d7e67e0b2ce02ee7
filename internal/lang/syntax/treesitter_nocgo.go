//go:build !cgo

package syntax

// Without cgo the line scanner reads every language but Go.
const treeSitter = false

func (*reading) scanTree(grammar) bool { return false }
