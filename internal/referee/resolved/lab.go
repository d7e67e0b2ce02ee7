package resolved

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
)

// experiments lets rules test their repairs, and adds what came of that to a passing verdict.
func experiments(ctx context.Context, c *referee.Case, repaired []check.Finding, pass referee.Verdict) (referee.Verdict, error) {
	var objections []string
	for _, rule := range c.Rules {
		own := ofType(repaired, rule.Type)
		if rule.Experiment == nil || len(own) == 0 {
			continue
		}
		l := lab{Case: c}
		more, err := rule.Experiment(ctx, c.Base, c.Head, own, l.try)
		if err != nil {
			return referee.Verdict{}, err
		}
		if len(l.notes) == 0 {
			l.notes = []string{"was not run: there is no code to try it on"}
		}
		objections = append(objections, more...)
		pass.Detail += fmt.Sprintf("\nthe %s experiment %s", rule.Type, strings.Join(slices.Compact(l.notes), ", and "))
	}
	return referee.Object(objections, pass), nil
}

// A lab runs one rule's experiments, and notes what each showed.
type lab struct {
	*referee.Case
	notes []string
}

// try is a [check.Lab]. It never guesses a test command, which would execute
// a repository's code although the user has trusted no command to do so.
func (l *lab) try(ctx context.Context, files map[string][]byte) (ran, passed bool, err error) {
	commands := l.Config.Verify.Commands
	if len(commands) == 0 {
		l.notes = append(l.notes, "was not run: there are no verify commands (`dojo setup` proposes some)")
		return false, false, nil
	}
	// A command that fails anyway shows nothing by failing again.
	control, err := l.Run(ctx, l.Head.Commit, commands...)
	if err != nil {
		return false, false, err
	} else if !control.Passed() {
		l.notes = append(l.notes, "was not run: the verify commands fail on the change as it is")
		return false, false, nil
	}
	commit, err := l.replace(ctx, files)
	if err != nil {
		return false, false, err
	}
	run, err := l.Run(ctx, commit, commands...)
	if err != nil {
		return false, false, err
	} else if run.Setup != nil {
		l.notes = append(l.notes, "was not run: the altered code cannot be set up")
		return false, false, nil
	}
	note := "altered the code, and every command passed"
	if i := slices.IndexFunc(run.Trials, func(t referee.Trial) bool { return !t.Passed() }); i >= 0 {
		note = fmt.Sprintf("altered the code, and `%s` failed", run.Trials[i].Command)
	}
	l.notes = append(l.notes, note)
	return true, run.Passed(), nil
}

// replace returns a commit of the head with other content in some files.
func (l *lab) replace(ctx context.Context, files map[string][]byte) (string, error) {
	var entries []git.Entry
	for name, content := range files {
		blob, err := l.Repo.WriteBlob(ctx, content)
		if err != nil {
			return "", err
		}
		old, _ := l.Head.Lookup(name)
		entries = append(entries, git.Entry{Path: name, Mode: cmp.Or(old.Mode, git.ModeFile), Object: blob})
	}
	return l.Alter(ctx, l.Head.Commit, entries...)
}
