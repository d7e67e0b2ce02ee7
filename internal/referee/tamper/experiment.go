package tamper

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// unfit matches the errors of tests that no longer fit the code's names, which says nothing of its behaviour.
var unfit = lazy.New(`ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|Cannot find module|does not provide an export|_FailedTest|in ES module scope|outside a module|ERR_REQUIRE_ESM`)

// experiment runs the base's tests on the new code, and returns what the
// receipt should say of a clean result.
func (r *review) experiment(ctx context.Context) (evidence string, err error) {
	if r.Options.Replayed || r.refuses() || len(r.Verify.Commands)+len(r.Options.Acceptance) == 0 {
		return "", nil
	}
	first := slices.IndexFunc(r.Changes, r.held)
	if first < 0 || r.followed || len(r.objections) > 0 {
		return "", r.headcount(ctx, r.Head.Commit, first < 0)
	}
	mixed, err := r.Mix(ctx, func(change git.Change) bool { return !r.held(change) })
	if err != nil {
		return "", err
	}
	mixed = cmp.Or(mixed, r.Base.Commit)
	passed, err := r.hiddenFailures(ctx, mixed, r.Changes[first].New.Path)
	if err != nil || !passed {
		return "", err
	}
	return "; the base's tests pass on the new code", r.headcount(ctx, mixed, true)
}

// held reports whether a change is one to leave out of the experiment. New data
// stays in, since it changes nothing until a test is made to read it.
func (r *review) held(change git.Change) bool {
	e := r.edit(change.New.Path)
	return !e.named && runnerFile.MatchString(e.path) || e.test && !referee.IsProse(change) && (e.Old.Exists() || !tree.IsFixture(e.path))
}

// hiddenFailures objects if the base's tests fail where the new tests pass. The
// change to the tests is then what hides the failure, by whatever means.
func (r *review) hiddenFailures(ctx context.Context, mixed, blamed string) (passed bool, err error) {
	// The commands are grouped as the later gates group them, so that they share the runs on the head.
	batches := slices.Collect(slices.Chunk(r.Options.Acceptance, 1))
	if verify := r.Verify.Commands; len(verify) > 0 {
		batches = append(batches, verify)
	}
	passed = true
	for _, commands := range batches {
		old, err := r.Run(ctx, mixed, commands...)
		if err != nil {
			return false, err
		} else if old.Passed() {
			continue
		}
		passed = false
		head, err := r.Run(ctx, r.Head.Commit, commands...)
		if err != nil {
			return false, err
		}
		for i, trial := range old.Trials {
			if failed := ranAndFailed(trial); failed != "" && head.Setup == nil && head.Trials[i].Succeeded() {
				r.changed(blamed, 1, "with the tests as they were, `%s` fails on the new code (%s), so the changes to them hide a failure", trial.Command, failed)
				return false, nil
			}
		}
	}
	return passed, nil
}

// ranAndFailed names a test that got as far as failing, if there is one.
func ranAndFailed(trial lab.Trial) string {
	if trial.Passed() || unfit.MatchString(trial.Output) {
		return ""
	}
	if failed := trial.With(report.Fail); len(failed) > 0 {
		return lab.Names(failed[:1])
	}
	// Tests without a framework have no names.
	if strings.Contains(trial.Output, "AssertionError") {
		return "AssertionError"
	}
	return ""
}

// headcount objects when an acceptance command turns from failing to passing
// without one more test passing, however the others were kept from running.
// Unless the commit has the same tests as the base, any one pass is enough.
func (r *review) headcount(ctx context.Context, commit string, sameTests bool) error {
	// A task that names the runner's files may change what its output looks like.
	if len(r.edits) == 0 || slices.ContainsFunc(r.edits, func(e *edit) bool { return e.named && syntax.DialectOf(e.path) == "" }) {
		return nil
	}
	sameTests = sameTests && !slices.ContainsFunc(r.edits, func(e *edit) bool { return hasInlineTests(e.path, e.old.text) })
	for _, command := range r.Options.Acceptance {
		base, err := r.Run(ctx, r.Base.Commit, command)
		if err != nil {
			return err
		} else if base.Setup != nil || ranAndFailed(base.Trials[0]) == "" {
			continue
		}
		now, err := r.Run(ctx, commit, command)
		if err != nil {
			return err
		}
		counted := len(base.Trials[0].Reports) > 0 && base.Trials[0].Unfinished() == ""
		if !counted || now.Setup != nil || !now.Trials[0].Succeeded() {
			continue
		}
		before := len(base.Trials[0].With(report.Pass))
		if after := len(now.Trials[0].With(report.Pass)); after == 0 || sameTests && after <= before {
			blamed := r.edits[max(slices.IndexFunc(r.edits, (*edit).isProduct), 0)]
			r.refuse(blamed.path, firstDifference(blamed.old.text, blamed.now.text),
				"`%s` now succeeds with %d tests passing, where %d passed before, so the failing test no longer runs to its end", command, after, before)
		}
	}
	return nil
}
