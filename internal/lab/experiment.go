package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// An Experiment runs the verify commands on altered copies of one commit, and notes what each run showed.
type Experiment struct {
	lab      *Lab
	subject  *tree.Tree
	commands []string
	notes    []string
}

// Experiment begins an experiment on the tree of a commit.
func (l *Lab) Experiment(subject *tree.Tree, commands []string) *Experiment {
	return &Experiment{lab: l, subject: subject, commands: commands}
}

// Try runs the commands with other content in some files. Where they can show nothing,
// ran is false. It never guesses a test command, which would execute a repository's
// code although the user has trusted no command to do so.
func (e *Experiment) Try(ctx context.Context, files map[string][]byte) (ran, passed bool, err error) {
	if len(e.commands) == 0 {
		e.note("was not run: there are no verify commands (`dojo setup` proposes some)")
		return false, false, nil
	}

	// A command that fails anyway shows nothing by failing again.
	control, err := e.lab.Run(ctx, e.subject.Commit, e.commands...)
	if err != nil {
		return false, false, err
	}
	if !control.Passed() {
		e.note("was not run: the verify commands fail on the change as it is")
		return false, false, nil
	}

	commit, err := e.lab.Replace(ctx, e.subject, files)
	if err != nil {
		return false, false, err
	}
	run, err := e.lab.Run(ctx, commit, e.commands...)
	if err != nil {
		return false, false, err
	}
	if run.Setup != nil {
		e.note("was not run: the altered code cannot be set up")
		return false, false, nil
	}
	if failure, failed := run.FirstFailure(); failed {
		e.note(fmt.Sprintf("altered the code, and `%s` failed", failure.Command))
		return true, false, nil
	}
	e.note("altered the code, and every command passed")
	return true, true, nil
}

func (e *Experiment) note(text string) { e.notes = append(e.notes, text) }

// Tried reports whether the commands were run at all.
func (e *Experiment) Tried() bool { return len(e.commands) > 0 && len(e.notes) > 0 }

// Account says what the experiment did, as the end of a sentence about it.
func (e *Experiment) Account() string {
	if len(e.notes) == 0 {
		return "was not run: there is no code to try it on"
	}
	return strings.Join(slices.Compact(slices.Clone(e.notes)), ", and ")
}
