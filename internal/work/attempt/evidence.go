package attempt

import (
	"context"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// evidence returns what the first few of a task's tests printed, and the commit that its findings name.
func (r *Runner) evidence(ctx context.Context, spec task.Spec) (passages []agent.Passage, err error) {
	if !spec.FromSuite() {
		return nil, nil
	}
	const most = 5
	for _, f := range spec.Findings {
		if f.Output != "" && len(passages) < most {
			output := display.OneLine(f.Test) + "\n" + f.Output
			passages = append(passages, launch.Passage("The output of a test that failed", output))
		}
	}
	commit := spec.Findings[0].Commit
	if commit == "" {
		return passages, nil
	}
	message, err := r.repo.Run(ctx, "log", "-1", "--no-show-signature", "--format=commit %H%n%n%B", commit, "--")
	if err != nil {
		return nil, err
	}
	patch, err := r.repo.Patch(ctx, commit+"^", commit)
	title := "The commit that broke the tests, " + git.Short(commit)
	if spec.IsGap() {
		title = "The fix that needs a test, " + git.Short(commit)
	}
	text := r.lab.Masker().Mask(string(message) + patch)
	return append(passages, launch.Passage(title, text)), err
}
