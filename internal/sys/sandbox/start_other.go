//go:build !linux

package sandbox

import (
	"errors"
	"os/exec"
)

// Candidates returns the mechanisms that this system may have, the best first.
func Candidates() []Mechanism { return []Mechanism{Seatbelt} }

func (*Cell) isolate(Policy) error { return errors.New("only Linux has namespaces") }

// Start starts a command under the plan.
func (p Plan) Start(cmd *exec.Cmd, _ uintptr) error {
	cmd.Args = append([]string{"sandbox-exec", "-p", p.Profile, cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/usr/bin/sandbox-exec"
	return cmd.Start()
}
