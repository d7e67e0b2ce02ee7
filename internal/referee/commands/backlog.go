package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/referee"
)

// A backlog is the linters in a command that capabilities also run. The regressions gate has
// compared what those report finding by finding, which says more than the command's exit code.
type backlog struct {
	// checks names the capabilities' checks, and before and after count their findings.
	checks        []string
	before, after int
	// whole means that the command runs nothing else.
	whole bool
	// bypass names the linters that the lab can let pass without hiding anything else.
	bypass []string
}

func (b backlog) String() string {
	const counts = "findings of %s: %d on the base and %d on the change, none of them new"
	return fmt.Sprintf(counts, strings.Join(b.checks, " and "), b.before, b.after)
}

// pastBacklog deals with a command that fails on the base because a linter in it has old findings. If the linter is all that it
// runs, that settles the verdict. Otherwise the pair is run again with the linter let through, so that the rest can be judged.
func (j *judgement) pastBacklog(ctx context.Context, p *pair) (verdict referee.Verdict, settled bool, err error) {
	red := func(t lab.Trial) bool { return t.State() == lab.Failed && t.Gap() != "" }
	if !red(p.base) {
		return verdict, false, nil
	}
	b, err := j.backlogOf(ctx, p.head.Command)
	switch {
	case err != nil || b.before == 0:
		return verdict, false, err
	case b.whole && red(p.head) && b.after > 0:
		return referee.Passf("`%s` fails on both sides, for %v", p.head.Command, b), true, nil
	case b.whole || len(b.bypass) == 0:
		return verdict, false, nil
	}

	base, err := j.Do(ctx, lab.Order{Commit: j.Base.Commit, Commands: j.commands, Bypass: b.bypass})
	if err != nil || base.Setup != nil {
		return verdict, false, err
	}
	head := j.head
	// With no finding left, whatever the command fails for is not the backlog.
	if b.after > 0 && red(p.head) {
		head, err = j.Do(ctx, lab.Order{Commit: j.Head.Commit, Commands: j.commands, Bypass: b.bypass})
		if err != nil || head.Setup != nil {
			return verdict, false, err
		}
	}
	p.base, p.head, p.backlog = base.Trials[p.index], head.Trials[p.index], b
	return verdict, false, nil
}

// explain adds to a verdict on the pair that linters were let through, if they were.
func (p pair) explain(verdict referee.Verdict) referee.Verdict {
	if len(p.backlog.checks) > 0 && verdict.Detail != "" {
		verdict.Detail += fmt.Sprintf("\nthat is past the old %v", p.backlog)
	}
	return verdict
}

func (j *judgement) backlogOf(ctx context.Context, command string) (b backlog, _ error) {
	reports, err := j.Check(ctx)
	if err != nil {
		return b, err
	}
	files := script.NewFiles(ctx, j.Head)
	followed := j.Toolchains.Follow(files, command)
	if followed.Incomplete {
		return b, files.Err()
	}

	b.whole = true
	var needed []string
	for _, call := range followed.Calls {
		linter, _, known := j.Toolchains.LinterOf(call)
		at := slices.IndexFunc(j.Rules, func(rule check.Rule) bool { return j.runsAlike(files, rule, call) && compared(reports, rule) })
		if at < 0 {
			b.whole = false
			needed = append(needed, call.Words...)
			continue
		}
		if name := j.Rules[at].Name; !slices.Contains(b.checks, name) {
			b.checks = append(b.checks, name)
			b.before += reports.Before.Reported(name)
			b.after += reports.After.Reported(name)
		}
		if known {
			b.bypass = append(b.bypass, linter.Bypass)
		}
	}
	// The lab lets a program pass wherever it is called, also where it is asked to do something else.
	for _, linter := range j.Toolchains.Linters() {
		isLinter := func(word string) bool { return word == linter.Name || strings.HasSuffix(word, "/"+linter.Name) }
		if slices.ContainsFunc(needed, isLinter) {
			b.bypass = slices.DeleteFunc(b.bypass, func(name string) bool { return name == linter.Bypass })
		}
	}
	return b, files.Err()
}

// runsAlike reports whether a rule runs one program, which finds what a call finds.
func (j *judgement) runsAlike(files *script.Files, rule check.Rule, call script.Call) bool {
	if !rule.Batched {
		return false
	}
	own := j.Toolchains.FollowCall(files, rule.Command)
	return !own.Incomplete && len(own.Calls) == 1 && j.Toolchains.FindAlike(own.Calls[0], call)
}

// compared reports whether the regressions gate has judged all that a rule newly finds on the change.
func compared(reports referee.Reports, rule check.Rule) bool {
	before, after := reports.Before, reports.After
	gaveResults := before.Faults[rule.Name] == "" && after.Faults[rule.Name] == ""
	if !gaveResults || after.Unlisted[rule.Name] > before.Unlisted[rule.Name] {
		return false
	}
	// That gate judges only defects. A finding with no path stands for any number of problems, with a line for each.
	unjudged := func(scan check.Scan) (lines int) {
		for _, f := range scan.Findings {
			if f.Rule == rule.Name && (f.Path == "" || f.Tier != check.Defect) {
				lines += 1 + strings.Count(f.Message, "\n")
			}
		}
		return lines
	}
	return unjudged(after) <= unjudged(before)
}
