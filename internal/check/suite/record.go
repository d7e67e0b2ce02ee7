package suite

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/memo"
)

// An outcome is what a study found.
type outcome struct {
	Findings []finding `json:"findings"`
	// Remarks are about what is wrong and makes no task.
	Remarks []string `json:"remarks"`
	Account string   `json:"account"`

	// fault says why there is no result, and unfinished that another study would get further. Neither is remembered.
	fault      string
	unfinished bool
}

// A finding is a [check.Finding] with what that does not store.
type finding struct {
	check.Finding
	Cause string `json:"cause"`
}

func (o outcome) report(p *check.Pass) {
	if o.fault != "" {
		p.Fail(o.fault)
	}
	for _, f := range o.Findings {
		f.Finding.Cause, f.Key = f.Cause, f.Test
		if f.Test == "" {
			f.Key = f.Commit
		}
		p.Report(f.Finding)
	}
	for _, remark := range o.Remarks {
		p.Skipf("%s", remark)
	}
	p.Account(o.Account)
}

// A storedOutcome is one of the latest few of a rule, which its file holds oldest first.
type storedOutcome struct {
	Key     string  `json:"key"`
	Outcome outcome `json:"outcome"`
}

// recallOr returns the outcome of an earlier study of the same files, with the same tools and settings, or else makes one.
func (s *study) recallOr(ctx context.Context, rule string, look func(*study, context.Context) (outcome, error)) (outcome, error) {
	if s.pass.About != nil {
		return look(s, ctx)
	}
	key, err := s.key(ctx, rule)
	if err != nil {
		return outcome{}, err
	}
	name := s.Workspaces.Path("suite", rule+".json")
	known, _ := memo.Load[[]storedOutcome](name)
	for _, earlier := range slices.Backward(known) {
		if earlier.Key == key && s.pass.Recall {
			return earlier.Outcome, nil
		}
	}
	o, err := look(s, ctx)
	if err != nil || o.fault != "" || o.unfinished {
		return o, err
	}
	// The study itself may have added to what the key stands for.
	if key, err = s.key(ctx, rule); err != nil {
		return o, err
	}
	const most = 3 // HEAD, a working tree, and a commit to compare with
	known = append(known, storedOutcome{key, o})
	return o, memo.Store(name, known[max(0, len(known)-most):])
}

// key stands for all that a rule's outcome depends on.
func (s *study) key(ctx context.Context, rule string) (string, error) {
	files, err := s.Repo.Tree(ctx, s.commit)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("1 %s %s %q %v %s", files, s.pass.Tree.Commit, s.Commands, s.pass.Thresholds, s.Lab.Conditions())
	if rule == FlakyTest {
		// Any run of the lab may have seen one since.
		tallies, err := s.Lab.Tallies(ctx, s.commit)
		if err != nil {
			return "", err
		}
		text += fmt.Sprint(len(tallies.Flaky()))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text))), nil
}
