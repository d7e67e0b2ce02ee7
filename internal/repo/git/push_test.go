package git_test

import (
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAPushToASilentRemoteEnds(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit(gittest.Files{"a": "one\n"})
	repo.Git("remote", "add", "origin", t.TempDir())
	// This remote listens for as long as git lives, and says nothing.
	repo.Git("config", "remote.origin.receivepack", "read line #")

	_, err := git.PushWithin(repo.Repo, t.Context(), 100*time.Millisecond, "origin", "fix", "", commit)
	if err == nil || !strings.Contains(err.Error(), "git push got no answer") {
		t.Errorf("got %v", err)
	}
}
