package workspace

import (
	"fmt"
	"slices"
	"strings"
)

// A Limit is what a command was stopped for going past.
type Limit string

// The limits.
const (
	Time   Limit = "verify.timeout"
	Memory Limit = "its limit of memory (verify.memory_gb)"
	Output Limit = "the limit of 256 MiB of output"
)

// An Outcome is how a command ended.
type Outcome struct {
	Command string `json:"command"`
	Exit    int    `json:"exit"`
	// Past is "" unless the command was stopped.
	Past Limit `json:"past"`
	// Output is the end of standard output and error together, with secrets masked.
	Output string `json:"-"`
	// Refusals say what the sandbox kept from a command that failed, and how to allow it.
	Refusals []string `json:"-"`
}

// Succeeded reports whether the command came to its end, with an exit code of 0.
func (o Outcome) Succeeded() bool { return o.Exit == 0 && o.Past == "" }

// String says how the command ended and, if it failed, shows the end of its output.
func (o Outcome) String() string {
	if o.Succeeded() {
		return fmt.Sprintf("`%s` passed", o.Command)
	}
	ending := fmt.Sprintf("`%s` failed with exit code %d", o.Command, o.Exit)
	if o.Past != "" {
		ending = fmt.Sprintf("`%s` ran past %s", o.Command, o.Past)
	}
	lines := slices.Concat([]string{ending}, o.Refusals, []string{lastLines(o.Output)})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// lastLines returns as much of the end of some output as is worth showing.
func lastLines(output string) string {
	const maxLines, maxBytes = 40, 4000
	lines := strings.Split(strings.TrimSpace(output[max(0, len(output)-maxBytes):]), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-maxLines):], "\n"), "")
}
