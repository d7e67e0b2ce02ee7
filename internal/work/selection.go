package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// A selection is the part of the work that some options ask for.
type selection struct {
	// ids, if any, are full ids, and include those of the dependencies.
	ids    []string
	types  []string
	depth  check.Depth
	path   string
	checks *check.Set
	// reached lists the types of the rules that depth reaches.
	reached []string
	// interactive means that somebody waits for an answer, so rules that run the tests are left out unless they are named.
	interactive bool
}

// newSelection refuses a named task that needs `dojo task retry` first. It also returns the full ids of the named ones.
func newSelection(
	ctx context.Context, store *task.Store, checks *check.Set, opts Options,
) (s selection, named []string, err error) {
	names, err := store.Expand(ctx, opts.IDs, task.Pending)
	if err != nil {
		return selection{}, nil, err
	}
	for _, name := range names {
		t, err := store.Get(ctx, name)
		if err != nil {
			return selection{}, nil, err
		}
		if t.Status.Retryable() && !isNewQuestion(t) {
			return selection{}, nil, fault.Input("status",
				"task %s is %s: reopen it with `dojo task retry %s`", t.ID, t.Status, t.ID)
		}
		named = append(named, t.ID)
	}
	ids, err := withDependencies(ctx, store, named)
	s = selection{ids: ids, types: opts.Types, depth: opts.Depth, path: opts.Path, checks: checks}
	for _, rule := range checks.Rules() {
		if s.reaches(rule) {
			s.reached = append(s.reached, rule.Type)
		}
	}
	return s, named, err
}

// withDependencies returns some ids, and those of all that their tasks depend on.
func withDependencies(ctx context.Context, store *task.Store, named []string) ([]string, error) {
	var ids []string
	for next := slices.Clone(named); len(next) > 0; next = next[1:] {
		if slices.Contains(ids, next[0]) {
			continue
		}
		t, err := store.Get(ctx, next[0])
		if err != nil {
			return nil, err
		}
		ids = append(ids, t.ID)
		next = append(next, t.DependsOn...)
	}
	return ids, nil
}

// isNewQuestion reports whether a task is a question that no agent has looked at yet.
func isNewQuestion(t task.Task) bool {
	return t.Status == task.Blocked && t.Spec.IsQuestion() && t.Attempts == 0
}

// explicit reports whether the person has picked the work out, by id or by type.
func (s selection) explicit() bool { return len(s.ids) > 0 || len(s.types) > 0 }

// partial reports whether the selection leaves out some of the defects that a whole scan would find.
func (s selection) partial() bool { return len(s.types) > 0 || s.path != "" || s.shallow() }

// shallow reports whether a depth was given that leaves some rules out.
func (s selection) shallow() bool { return s.depth != 0 && s.depth != check.DepthFull }

// includesAdvice reports whether findings that are only advice become tasks too.
func (s selection) includesAdvice() bool { return len(s.types) > 0 || s.depth == check.DepthFull }

func (s selection) reaches(rule check.Rule) bool { return s.depth == 0 || rule.Depth <= s.depth }

// calls returns the calls that find the selected work.
func (s selection) calls() []check.Call {
	calls := s.checks.ForScan(s.types...)
	for _, rule := range s.checks.Rules() {
		if len(s.types) == 0 && s.runsByDefault(rule.Suite) {
			calls = append(calls, s.checks.ForScan(rule.Type)...)
		}
	}
	return slices.DeleteFunc(calls, func(call check.Call) bool {
		rule, _ := s.checks.Rule(call.Check)
		return !s.reaches(rule)
	})
}

// runsByDefault reports whether a rule that runs the tests takes part although its type was not named.
func (s selection) runsByDefault(suite *check.Suite) bool {
	if suite == nil || suite.Unavailable != "" || s.interactive {
		return false
	}
	return suite.Routine || s.depth == check.DepthFull
}

func (s selection) includesType(name string) bool {
	if len(s.types) > 0 && !slices.Contains(s.types, name) {
		return false
	}
	return !s.shallow() || slices.Contains(s.reached, name)
}

func (s selection) includes(t task.Task) bool {
	switch {
	case len(s.ids) > 0:
		return slices.Contains(s.ids, t.ID)
	case !s.includesType(t.Type), t.Held && len(s.types) == 0:
		return false
	case s.path == "":
		return true
	}
	under := func(name string) bool { return name != "" && tree.Match([]string{s.path}, name) }
	paths := slices.Concat([]string{t.Path}, t.Spec.Scope.Paths, check.Paths(t.Spec.Findings))
	return slices.ContainsFunc(paths, under)
}

// filter removes the tasks that are not selected.
func (s selection) filter(tasks []task.Task) []task.Task {
	return slices.DeleteFunc(tasks, func(t task.Task) bool { return !s.includes(t) })
}

// pending lists the selected tasks that wait, in the order to try them.
func (s selection) pending(ctx context.Context, store *task.Store) ([]task.Task, error) {
	tasks, err := store.List(ctx, task.Pending)
	tasks = s.filter(tasks)
	prioritize(tasks)
	return tasks, err
}

// prioritize puts built-in fixes first, then what is critical, and otherwise keeps the order.
func prioritize(tasks []task.Task) {
	rank := func(t task.Task) (n int) {
		if !t.Fixable {
			n += 2
		}
		if !t.Critical {
			n++
		}
		return n
	}
	slices.SortStableFunc(tasks, func(a, b task.Task) int { return cmp.Compare(rank(a), rank(b)) })
}
