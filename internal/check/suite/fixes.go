package suite

import (
	"bytes"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	saysFix = lazy.New(`(?i)\b(fix(e[sd]|ing)?|bug(fix)?|hotfix|regression|off.by.one)\b|^(correct|prevent)|\b(avoid|not|don't) (a )?(crash|panic)`)
	// saysUpkeep matches the subjects of fixes to something else than what the product does.
	saysUpkeep = lazy.New(`(?i)^(chore|docs?|style|build|ci|perf|refactor|tests?)\b|\b(typos?|spelling|grammar|wording|docs?|docstrings?|` +
		`documentation|javadoc|comments?|readme|(es|go)?lint(er|ing|s)?|(go|rust)fmt|formatting|whitespace|indentation|(check)?style|` +
		`clippy|mypy|pyright|flake8|ruff|pep8|pmd|spotbugs|findbugs|sonar\w*|vet|staticcheck|warnings?|deprecat\w+|typings?|` +
		`annotations?|build|compil\w+|ci|merge|benchmarks?|performance|examples?)\b`)
)

// fixes lists the past commits that say they fix a bug, the latest first.
func (s *study) fixes(ctx context.Context) ([]commit, error) {
	commits, err := s.log(ctx, "--no-merges", "--min-parents=1", "--max-count=5000", s.pass.Tree.Commit)
	return slices.DeleteFunc(commits, func(c commit) bool { return !saysFix.MatchString(c.subject) || saysUpkeep.MatchString(c.subject) }), err
}

// isUntested reports whether a fix is small, changes what a function of the product does, and touches no test.
func (s *study) isUntested(ctx context.Context, fix commit) (bool, error) {
	const mostFiles, mostFunctions = 3, 4
	changes, err := s.Repo.Diff(ctx, fix.parents[0], fix.id)
	if err != nil || slices.ContainsFunc(changes, func(c git.Change) bool { return tree.IsTest(c.New.Path) }) {
		return false, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !lab.IsProduct(c.New.Path) })
	if len(changes) > mostFiles {
		return false, nil
	}
	changed := 0
	for _, c := range changes {
		if !c.Old.Regular() || !c.New.Regular() || !s.pass.Tree.Has(c.New.Path) {
			return false, nil
		}
		before, after, err := s.versions(ctx, c)
		if err != nil {
			return false, err
		}
		oldCode, oldTests := syntax.SplitTests(c.New.Path, before)
		newCode, newTests := syntax.SplitTests(c.New.Path, after)
		if !slices.EqualFunc(bytes.Fields(oldTests), bytes.Fields(newTests), bytes.Equal) {
			return false, nil
		}
		changed += changedBodies(c.New.Path, oldCode, newCode)
	}
	return changed > 0 && changed <= mostFunctions, nil
}

// versions returns a file before and after a change. One that is too large to read, or is no text, is empty.
func (s *study) versions(ctx context.Context, c git.Change) (before, after []byte, err error) {
	if before, err = s.pass.Tree.Version(ctx, c.Old.Object); err == nil {
		after, err = s.pass.Tree.Version(ctx, c.New.Object)
	}
	if tree.Unreadable(err) {
		return nil, nil, nil
	}
	return before, after, err
}

// changedBodies counts the functions of a file whose code has changed, and not only its layout or comments.
func changedBodies(name string, before, after []byte) (n int) {
	old, _, _ := syntax.Definitions(name, before) // what cannot be parsed has none
	now, _, _ := syntax.Definitions(name, after)
	for _, d := range now {
		namesake := func(o syntax.Definition) bool { return o.Lower != nil && o.Owner == d.Owner && o.Name == d.Name }
		if d.Lower == nil || !slices.ContainsFunc(old, namesake) {
			continue
		}
		body := statements(d)
		same := func(o syntax.Definition) bool {
			return namesake(o) && slices.EqualFunc(statements(o), body, (*syntax.Node).Equal)
		}
		if !slices.ContainsFunc(old, same) {
			n++
		}
	}
	return n
}

// statements returns a function's, less its docstring.
func statements(d syntax.Definition) []*syntax.Node {
	body := d.Lower().Kids[1]
	if body.Kind != syntax.Block {
		return []*syntax.Node{body}
	}
	return slices.DeleteFunc(slices.Clone(body.Kids), func(n *syntax.Node) bool { return n.Kind == syntax.String })
}
