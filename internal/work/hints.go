package work

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/display"
)

// hintAtImported adds a hint on how to start the imported tasks, which run only when asked for, to a result with no tasks.
func (q *Queue) hintAtImported(ctx context.Context, result *Result) error {
	if len(result.Tasks) > 0 {
		return nil
	}
	held, err := q.store.CountHeld(ctx)
	if held > 0 {
		hint := "`dojo work --type REQUEST` starts " + display.Count(held, "imported task")
		result.Hints = slices.Insert(result.Hints, 0, hint)
	}
	return err
}

// hints returns hints on the commands that could find more work than the feed's scan did.
func (f *feed) hints() (hints []string) {
	if f.scan.Tree == nil {
		return nil
	}
	rules := f.checks.Rules()
	for _, rule := range rules {
		switch {
		case rule.Suite == nil || slices.Contains(check.TypesOf(f.scan.Rules), rule.Type):
			// It does not run the tests, or has been run.
		case rule.Suite.Unavailable != "":
			hints = append(hints, fmt.Sprintf("%s finds %s, but %s", rule.Type, rule.Suite.Finds, rule.Suite.Unavailable))
		default:
			hints = append(hints, fmt.Sprintf("`dojo work --type %s` finds %s", rule.Type, rule.Suite.Finds))
		}
	}
	if !slices.ContainsFunc(rules, func(rule check.Rule) bool { return rule.Batched }) {
		hints = append(hints, "`dojo setup` offers the linters and type checkers that the repository configures")
	}
	if advice := f.scan.Count(check.Advice); advice > 0 && !f.selection.includesAdvice() {
		hints = append(hints, "`dojo work --depth full` takes on advice, of which there is "+display.Count(advice, "finding"))
	}
	return hints
}
