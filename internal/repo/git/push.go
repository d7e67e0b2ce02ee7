package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// PushOver sets a branch of a remote to a commit, provided that it still has the commit old, or does not exist if that is "".
// It returns what the remote said.
func (r *Repo) PushOver(ctx context.Context, remote, branch, old, commit string) (said []string, err error) {
	if err := r.uploadLargeFiles(ctx, remote, commit); err != nil {
		return nil, err
	}
	return r.pushWithin(ctx, remoteTimeout, remote, branch, old, commit)
}

func (r *Repo) pushWithin(ctx context.Context, limit time.Duration, remote, branch, old, commit string) (said []string, _ error) {
	ctx, cancel := awaitRemote(ctx, "push", limit)
	defer cancel()
	ref := "refs/heads/" + branch
	var stderr bytes.Buffer
	cmd := r.Command(ctx, "push", "--no-follow-tags", "--no-recurse-submodules", "--force-with-lease="+ref+":"+old,
		"--", remote, commit+":"+ref)
	cmd.Stderr = &stderr
	if err := cmd.Run(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fault.Outside("git", "%w", &Error{"push", cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String())})
	}
	for line := range strings.Lines(stderr.String()) {
		if message, ok := strings.CutPrefix(line, "remote:"); ok {
			said = append(said, strings.TrimSpace(message))
		}
	}
	return said, nil
}

// uploadLargeFiles gives a remote the Git LFS content that a commit needs. Git leaves that to a hook, and dojo's git runs none.
func (r *Repo) uploadLargeFiles(ctx context.Context, remote, commit string) error {
	if stored, _ := os.ReadDir(filepath.Join(r.Common, "lfs", "objects")); len(stored) == 0 { // a clone without LFS has no such folder
		return nil
	}
	if filter, err := r.Config(ctx, "filter.lfs.clean"); filter == "" {
		return err
	}
	_, err := r.Run(ctx, "lfs", "push", "--", remote, commit)
	return err
}
