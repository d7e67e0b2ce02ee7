package capability

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// fixCommands returns the commands that repair some files: one for each with {path}, one for many with {paths}, and else just one.
func (c Check) fixCommands(paths []string) (commands [][]string) {
	var names []string
	for _, name := range paths {
		if name != "" {
			name, _ = filepath.Rel(c.Dir, name) // both start from the root
		}
		// A file's name must not be taken for a flag.
		if name == "" || name[0] == '-' {
			name = "./" + name
		}
		names = append(names, name)
	}

	if at := slices.Index(c.Fix, toolchain.Paths); at >= 0 {
		const most = 200 // far below the system's limit on arguments
		for some := range slices.Chunk(names, most) {
			commands = append(commands, slices.Concat(c.Fix[:at], some, c.Fix[at+1:]))
		}
		return commands
	}
	if !slices.ContainsFunc(c.Fix, func(arg string) bool { return strings.Contains(arg, "{path}") }) {
		return [][]string{c.Fix}
	}
	for _, name := range names {
		args := slices.Clone(c.Fix)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "{path}", name)
		}
		commands = append(commands, args)
	}
	return commands
}

// fix runs a check's fix command for some files on a commit, and returns the
// tree that it leaves, or else why it left none. Its exit code is ignored.
func (s *Set) fix(ctx context.Context, c Check, commit string, call check.Call, paths []string) (repair check.Repair, err error) {
	if len(c.Fix) == 0 {
		return check.Repair{WhyNot: "the check has no fix command any more"}, nil
	}
	repair.WhyNot, err = s.inCheckout(ctx, commit, c, "running the fix command of "+c.Name, func(checkout *workspace.Checkout) (string, error) {
		for _, args := range c.fixCommands(paths) {
			if ran, err := c.exec(ctx, checkout, args, call); err != nil || ran.Problem != "" {
				return ran.Problem, err
			}
		}
		work, err := checkout.Collect(ctx)
		if excess := work.LeftOut.Excess; excess != nil {
			return excess.Error(), err
		}
		repair.Tree = work.Tree
		return "", err
	})
	if scope := s.rule(c).ScopeOf(paths); err == nil && repair.Tree != "" && len(scope) > 0 && !slices.Contains(paths, "") {
		repair.Tree, err = s.within(ctx, commit, repair.Tree, scope)
	}
	return repair, err
}

// within returns a commit's tree with those changes of another tree that lie in a scope. A fix command may repair more than it is asked to.
func (s *Set) within(ctx context.Context, commit, changed string, scope []string) (string, error) {
	changes, err := s.repo.Diff(ctx, commit, changed)
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	for _, change := range changes {
		if tree.Match(scope, change.New.Path) {
			entries = append(entries, change.New)
		}
	}
	if len(entries) == len(changes) {
		return changed, nil
	}
	return s.repo.EditTree(ctx, commit, entries)
}

// markFixable gives a fix to those of a pass's findings that the check's fix command is seen to repair.
func (s *Set) markFixable(ctx context.Context, c Check, p *check.Pass, findings []check.Finding) error {
	isSubject := map[string]bool{"": true}
	for _, f := range p.Files {
		isSubject[f.Path] = true
	}
	paths := check.Paths(slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
		return !isSubject[f.Path] || f.Tier == check.Question
	}))
	if len(paths) == 0 {
		return nil
	}
	q := query{check: c, call: p.Call, recall: p.Recall, about: fmt.Sprintf("what its fix repairs in %q", paths)}
	repaired, err := s.answer(ctx, p.Tree, q, func(ctx context.Context, commit string) (result, error) {
		return s.tryFix(ctx, c, commit, p.Call, paths, findings)
	})
	if repaired.fault != "" {
		p.Skipf("nothing counts as having a built-in fix, since the fix command of %s does not serve: %s", c.Name, repaired.fault)
	}

	place := func(f check.Finding) string { return fmt.Sprintf("%q %d %q", f.Path, f.Line, f.Key) }
	count := map[string]int{}
	for _, f := range repaired.findings {
		count[place(f)]++
	}
	for i, f := range findings {
		if count[place(f)] > 0 {
			count[place(f)]--
			findings[i].Fix = &check.Fix{Description: fmt.Sprintf("run `%s`", strings.Join(c.Fix, " "))}
		}
	}
	return err
}

// tryFix runs the fix command and then the check on a copy of a commit. Its findings are those that
// were repaired. None counts in a file where the fix brings a new one, since the referee would refuse that.
func (s *Set) tryFix(ctx context.Context, c Check, commit string, call check.Call, paths []string, before []check.Finding) (result, error) {
	repair, err := s.fix(ctx, c, commit, call, paths)
	if err != nil || repair.Tree == "" {
		return result{fault: repair.WhyNot}, err
	}
	if unchanged, err := s.repo.Tree(ctx, commit); err != nil || unchanged == repair.Tree {
		return result{lasting: true}, err
	}
	fixed, err := s.repo.AsDojo().Commit(ctx, repair.Tree, commit, "The result of a fix command")
	if err != nil {
		return result{}, err
	}
	after, err := s.resultAt(ctx, c, fixed, call)
	if err != nil || after.fault != "" {
		return result{fault: "after it, " + after.fault}, err
	}

	var change check.Change
	if change.Base, err = s.trees.Commit(ctx, commit); err != nil {
		return result{}, err
	}
	if change.Head, err = s.trees.Commit(ctx, fixed); err != nil {
		return result{}, err
	}
	introduced, err := change.Introduced(ctx, before, after.findings)
	if err != nil {
		return result{}, err
	}
	gone, err := change.Gone(ctx, before, after.findings)
	harmed := check.Paths(introduced)
	gone = slices.DeleteFunc(gone, func(f check.Finding) bool { return slices.Contains(harmed, f.Path) })
	return result{findings: gone, lasting: after.lasting}, err
}
