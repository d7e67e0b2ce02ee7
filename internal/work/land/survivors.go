package land

import (
	"context"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// Survivors tells a person whose records are lost which refs hold the work of tasks, and how to get at it.
// It is "" if none does.
func Survivors(ctx context.Context, repo *git.Repo) string {
	out, err := repo.Run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(subject)",
		task.BranchPrefix, task.SpareBranchPrefix, task.DraftPrefix)
	if err != nil {
		return "The branches of tasks cannot be listed: " + err.Error()
	}
	var branches, drafts, draftCommits []string
	onBranch := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		ref, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commit, subject, _ := strings.Cut(rest, " ")
		switch {
		case !isOurs(ref):
			// The user has a branch of their own under the same prefix.
		case strings.HasPrefix(ref, task.DraftPrefix):
			drafts = append(drafts, fmt.Sprintf("  %s  %s (a draft, not verified)", ref, subject))
			draftCommits = append(draftCommits, commit)
		default:
			branches = append(branches, fmt.Sprintf("  %s  %s", strings.TrimPrefix(ref, "refs/heads/"), subject))
			onBranch[commit] = true
		}
	}
	for i, draft := range drafts {
		if !onBranch[draftCommits[i]] {
			branches = append(branches, draft)
		}
	}
	if len(branches) == 0 {
		return ""
	}
	return "The work of tasks survives in git:\n" + strings.Join(branches, "\n") +
		"\nRead one with `git show NAME`, judge it with `dojo verify --base NAME^ --head NAME`, " +
		"and take it with `git cherry-pick NAME`. dojo deletes none whose task it has no record of."
}

// isOurs reports whether a ref is named as dojo names those of tasks and projects.
func isOurs(ref string) bool {
	for _, prefix := range task.BranchPrefixes() {
		if strings.HasPrefix(ref, task.ProjectBranch(prefix, "")) {
			return true
		}
	}
	id, _ := task.ParseRef(ref)
	return id != ""
}
