// Package notify tells the user, through a program of their own, when a run ends or needs them.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

const (
	timeLimit = 10 * time.Second
	// longestLine is in characters, and bounds a summary and what is quoted of the program's complaint.
	longestLine = 200
)

// An Event is the occasion of a notice.
type Event string

// The events.
const (
	Ended    Event = "ended"
	NeedsYou Event = "needs_you"
)

// A Notice is what the program reads on its standard input.
type Notice struct {
	Event   Event  `json:"event"`
	Summary string `json:"summary"`
	// Root is filled in by [Notifier.Send].
	Root  string      `json:"root"`
	Tasks []task.Task `json:"tasks"`
	Held  []task.Hold `json:"held"`
	// Spent and Error are known only when the run has ended.
	Spent *task.Spend `json:"spent,omitempty"`
	Error string      `json:"error"`
}

// Deps are what a [Notifier] uses.
type Deps struct {
	// Command runs in Dir, with Env as its whole environment.
	Command []string
	Dir     string
	Env     []string
	// Root is the repository's.
	Root    string
	Secrets proc.Masker
	Warn    func(string)
}

// A Notifier runs the user's program. The zero Notifier does nothing.
type Notifier struct{ deps Deps }

// New returns a notifier.
func New(deps Deps) Notifier { return Notifier{deps} }

// Send gives a notice to the program, even if ctx has ended. A failure is only a warning.
func (n Notifier) Send(ctx context.Context, notice Notice) {
	if len(n.deps.Command) == 0 {
		return
	}
	notice.Root = n.deps.Root
	// The fixed first word keeps the program from taking the summary for an option.
	notice.Summary = n.line("dojo in " + filepath.Base(notice.Root) + ": " + notice.Summary)
	notice.Error = n.deps.Secrets.Mask(notice.Error)
	// A list is never null.
	notice.Tasks = append([]task.Task{}, notice.Tasks...)
	notice.Held = append([]task.Hold{}, notice.Held...)
	if err := n.run(context.WithoutCancel(ctx), notice); err != nil {
		n.deps.Warn("work.notify: " + err.Error())
	}
}

func (n Notifier) run(ctx context.Context, notice Notice) error {
	input, err := json.Marshal(notice)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var complaint head
	code, err := proc.Run(ctx, proc.Command{
		Args: append(slices.Clone(n.deps.Command), notice.Summary), Dir: n.deps.Dir, Env: n.deps.Env,
		Stdin: bytes.NewReader(append(input, '\n')), Stderr: &complaint,
	})
	program := n.deps.Command[0]
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s was stopped after %s", program, timeLimit)
	case err != nil || code == 0:
		return err
	}
	failure := fmt.Sprintf("%s exited with status %d: %s", program, code, n.line(string(complaint)))
	return errors.New(strings.TrimSuffix(failure, ": "))
}

// line makes one short line of a text. It masks first, since a secret that is cut cannot be found.
func (n Notifier) line(text string) string {
	line := []rune(display.OneLine(n.deps.Secrets.Mask(text)))
	if len(line) > longestLine {
		return string(line[:longestLine-1]) + "…"
	}
	return string(line)
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 64 << 10
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}
