//go:build !linux

package proc

import "errors"

// CanConfine returns nil if [Command.Writable] can be enforced here, and otherwise why not.
func CanConfine() error { return errors.New("only Linux offers Landlock") }

func confine([]string) error { return CanConfine() }
