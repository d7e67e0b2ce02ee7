package replay

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/work/task"
)

// BranchPrefix returns the prefix of the branches of verified commits, in a clone or, unless that is nil, on its remote.
func BranchPrefix(ctx context.Context, repo *git.Repo, remote *git.Remote) (string, error) {
	// Git cannot have both a branch "dojo" and branches under "dojo/".
	rival := strings.TrimSuffix(task.BranchPrefix, "/")
	if remote != nil {
		rival = remote.Tracking(rival)
	}
	if taken, err := repo.Resolve(ctx, rival); taken != "" || err != nil {
		return task.SpareBranchPrefix, err
	}
	return task.BranchPrefix, nil
}
