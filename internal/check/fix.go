package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Repair is a change that is meant to repair some findings, and what it does to them.
type Repair struct {
	// Tree is the git tree with the repair made. If it is empty, WhyNot says why there is none.
	Tree, WhyNot string
	// Fixed are the findings that it repairs, and Left those that still need an agent.
	Fixed, Left []Finding
}

// Fix repairs findings that a call has just reported in a commit's tree, with no agent. Those that have edits are all in one file.
func (s *Set) Fix(
	ctx context.Context, repo *git.Repo, trees *tree.Source, base *tree.Tree, call Call, findings []Finding,
) (Repair, error) {
	rule, _ := s.Rule(call.Check)
	if rule.Fix == nil {
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Fix == nil }) {
			return Repair{WhyNot: "it can no longer be proven"}, nil
		}
		return applyEdits(ctx, repo, base, findings)
	}

	repair, err := rule.Fix(ctx, base.Commit, call, Paths(findings))
	if err != nil || repair.Tree == "" {
		return repair, err
	}
	// A command does not say what it has repaired.
	return s.Measure(ctx, repo, trees, base, repair.Tree, call, findings)
}

// Measure makes a call again on changed, a git tree, to learn which of some findings of base it no longer has.
// Whether they were truly repaired is for the referee to say.
func (s *Set) Measure(
	ctx context.Context, repo *git.Repo, trees *tree.Source, base *tree.Tree, changed string, call Call, findings []Finding,
) (Repair, error) {
	commit, err := repo.AsDojo().Commit(ctx, changed, base.Commit, "A repair, for its check")
	if err != nil {
		return Repair{}, err
	}
	head, err := trees.Commit(ctx, commit)
	if err != nil {
		return Repair{}, err
	}
	opts := ScanOptions{Silenced: true}
	before, err := s.Scan(ctx, base, []Call{call}, opts)
	if err != nil {
		return Repair{}, err
	}
	after, err := s.Scan(ctx, head, []Call{call}, opts)
	if err != nil {
		return Repair{}, err
	}
	if failure := cmp.Or(before.Fault(), after.Fault()); failure != nil {
		return Repair{WhyNot: failure.Error()}, nil
	}

	fixed, left, err := Change{Base: base, Head: head}.Divide(ctx, findings, before.Findings, after.Findings)
	if len(fixed) == 0 {
		return Repair{WhyNot: "it repairs none of the findings"}, err
	}
	return Repair{Tree: changed, Fixed: fixed, Left: left}, err
}

// applyEdits edits the blob itself, so no checkout filter can touch line endings or any other byte.
func applyEdits(ctx context.Context, repo *git.Repo, base *tree.Tree, findings []Finding) (Repair, error) {
	path := findings[0].Path
	content, err := base.Read(ctx, path)
	if err != nil {
		return Repair{}, err
	}
	if content, err = Apply(content, findings); err != nil {
		return Repair{}, err
	}
	file, _ := base.Lookup(path)
	if file.Object, err = repo.WriteBlob(ctx, content); err != nil {
		return Repair{}, err
	}
	edited, err := repo.EditTree(ctx, base.Commit, []git.Entry{file})
	return Repair{Tree: edited, Fixed: findings}, err
}

// Apply returns content with the findings' fixes made and every other byte kept.
func Apply(content []byte, findings []Finding) ([]byte, error) {
	var edits []Edit
	for _, f := range findings {
		if f.Fix != nil {
			edits = append(edits, f.Fix.Edits...)
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var out []byte
	done := 0
	for _, e := range slices.Compact(edits) {
		if e.Start < done || e.End < e.Start || e.End > len(content) {
			return nil, fmt.Errorf("the fix of bytes %d to %d overlaps another or the end of the file", e.Start, e.End)
		}
		out = append(append(out, content[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, content[done:]...), nil
}
