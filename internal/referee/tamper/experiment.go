package tamper

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/tree"
)

var (
	// failedTest matches the line on which a runner reports a test that ran and failed.
	failedTest = regexp.MustCompile(`(?m)^\s*(?:--- FAIL: |FAILED \S+::|(?:FAIL|ERROR): \w+ \(|not ok \d|✖ |● .* › |FAIL +\S+ > |\d+ failing|test \S+ .*FAILED|.*<<< (?:FAILURE|ERROR)|\S+ > .* FAILED).*`)
	// unfit matches the errors of tests that no longer fit the code's names, which says nothing of its behaviour.
	unfit = regexp.MustCompile(`ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|Cannot find module|does not provide an export|_FailedTest`)
)

// experiment runs the base's tests on the new code. If they fail where the new
// tests pass, the change to the tests is what hides the failure, by whatever
// means. It returns what the receipt should say of a clean result.
func (r *review) experiment(ctx context.Context) (evidence string, err error) {
	// New data is kept, since it changes nothing until a test is made to read it.
	held := func(change git.Change) bool {
		e := r.edit(change.New.Path)
		return !e.named && runnerFile.MatchString(e.path) || e.test && !referee.IsProse(change) && (e.Old.Exists() || !tree.IsFixture(e.path))
	}
	first := slices.IndexFunc(r.Changes, held)
	if first < 0 || r.Replayed || r.followed || len(r.objections) > 0 || len(r.Config.Verify.Commands)+len(r.Acceptance) == 0 {
		return "", nil
	}
	mixed, err := r.Mix(ctx, func(change git.Change) bool { return !held(change) })
	if err != nil {
		return "", err
	} else if mixed == "" {
		mixed = r.Base.Commit
	}
	// The commands are grouped as the later gates group them, so that they share the runs on the head.
	batches := slices.Collect(slices.Chunk(r.Acceptance, 1))
	if verify := r.Config.Verify.Commands; len(verify) > 0 {
		batches = append(batches, verify)
	}
	evidence = "; the base's tests pass on the new code"
	for _, commands := range batches {
		if len(r.objections) > 0 {
			break
		}
		old, err := r.Run(ctx, mixed, commands...)
		if err != nil {
			return "", err
		} else if old.Passed() {
			continue
		}
		evidence = ""
		head, err := r.Run(ctx, r.Head.Commit, commands...)
		if err != nil {
			return "", err
		}
		for i, trial := range old.Trials {
			failure := failedTest.FindString(trial.Output)
			if !trial.Passed() && failure != "" && !unfit.MatchString(trial.Output) && head.Setup == nil && head.Trials[i].Passed() {
				r.changed(r.Changes[first].New.Path, 1, "with the tests as they were, `%s` fails on the new code (%s), so the changes to them hide a failure",
					trial.Command, strings.Trim(clip(failure), "`"))
			}
		}
	}
	return evidence, nil
}
