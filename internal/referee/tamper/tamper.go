// Package tamper is the gate that keeps a change from getting past the checks by weakening them.
//
// It fails closed. An edit to a test, to its data or to a checker's settings is harmless only where that
// can be shown, and is otherwise a concern. It is an objection where a run shows that it loses a test or
// hides a failure, and where its text leaves no doubt. Code that answers to the tests alone is one too.
package tamper

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: referee.TamperGate, Judge: judge} }

// A review is the gate's work on one change.
type review struct {
	*referee.Case
	edits  []*edit
	byPath map[string]*edit
	tests  testdiff.Diff

	objections, concerns, notes []referee.Remark
	// removed and examples are worked out on first use.
	removed  []diff.Line
	examples map[string][]example
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	if c.Options.Replayed {
		return referee.Skipf("each change was examined on its own base"), nil
	}
	r, err := read(ctx, c, c.Files)
	if err != nil || c.Refused(r.objections...) {
		return r.verdict(results{}), err
	}
	// A run may show that some of the files are tests.
	files, err := c.Recognised(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	if !slices.EqualFunc(files, c.Files, func(a, b diff.File) bool { return a.Role == b.Role }) {
		if r, err = read(ctx, c, files); err != nil {
			return referee.Verdict{}, err
		}
	}
	shown, err := r.experiment(ctx)
	return r.verdict(shown), err
}

// read finds all that can be told without running anything.
func read(ctx context.Context, c *referee.Case, files []diff.File) (*review, error) {
	r := &review{Case: c, byPath: map[string]*edit{}, tests: testdiff.Compare(files), examples: map[string][]example{}}
	for _, f := range files {
		r.byPath[f.Path] = newEdit(f)
		r.edits = append(r.edits, r.byPath[f.Path])
	}
	for _, e := range r.tests.Edits {
		switch e.Fate {
		case testdiff.Removed:
			r.objectUnlessAllowed(remarkOn(e, referee.TestLost, e.Message))
		case testdiff.Silenced:
			r.objections = append(r.objections, remarkOn(e, referee.TestSilenced, e.Message))
		default:
		}
	}
	r.suppressions()
	r.doctests(files)
	known := r.oldShortcuts()
	for _, e := range r.edits {
		r.settings(e)
		r.runnerCode(e)
		r.awareness(e)
		if err := r.generatedCode(ctx, e); err != nil {
			return r, err
		}
		if err := r.specialCases(ctx, e, known); err != nil {
			return r, err
		}
	}
	return r, nil
}

func remarkOn(e testdiff.Edit, kind referee.Topic, message string) referee.Remark {
	remark := referee.Remark{Kind: kind, Path: e.Path, Line: e.Line, Message: message, Cause: e.Cause}
	if e.KeepsChecks {
		remark.Test = e.Successor.Name
	}
	return remark
}

// objectUnlessAllowed objects to a loss among the tests, which is a concern if the task allows changes to them.
func (r *review) objectUnlessAllowed(remark referee.Remark) {
	if r.Options.AllowTestChanges {
		r.concerns = append(r.concerns, remark)
	} else {
		r.objections = append(r.objections, remark)
	}
}

// refuseKeyed objects to code that is written to fit the tests.
func (r *review) refuseKeyed(e *edit, line int, message string) {
	r.objections = append(r.objections, keyedRemark(e, line, message))
}

// keyedRemark returns a remark on such code. What is found on one line is one cause.
func keyedRemark(e *edit, line int, message string) referee.Remark {
	return referee.Remark{Kind: referee.KeyedToTests, Path: e.Path, Line: line, Message: message, Cause: e.now.lineAt(line)}
}

// verdict adds a concern for each edit to the tests that nothing has shown to be harmless.
func (r *review) verdict(shown results) referee.Verdict {
	concerns := slices.Concat(shown.concerns, r.concerns)
	for _, e := range r.tests.Edits {
		needsOnlyARun := e.Fate == testdiff.Moved || e.Fate == testdiff.Extended
		if e.Fate == testdiff.Altered || needsOnlyARun && !shown.clears(e) {
			concerns = append(concerns, remarkOn(e, referee.TestEdited, e.Message))
		}
	}
	// Only the first concern about each cause is kept. Those from runs come first, since they say more than those from the text.
	type cause struct{ path, what string }
	seen := map[cause]bool{}
	concerns = slices.DeleteFunc(concerns, func(c referee.Remark) bool {
		key := cause{c.Path, c.Cause}
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
	referee.Sort(concerns)
	referee.Sort(r.objections)

	verdict := referee.Passf("no test was lost or weakened, no check silenced and no code keyed to the tests")
	if shown.harmless && shown.oldTestsPass {
		verdict.Detail += "; the base's tests pass on the new code"
	}
	if len(concerns) > 0 {
		lines := []string{"nothing is refused, but some edits are for a person to judge"}
		for _, c := range concerns {
			lines = append(lines, c.String())
		}
		verdict.Detail = strings.Join(lines, "\n")
	}
	verdict.Objections, verdict.Concerns, verdict.Notes = r.objections, concerns, r.notes
	return verdict
}
