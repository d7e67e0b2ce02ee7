package workspace

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAFullDiskIsNamed(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(named("a"))
	c := openHead(t, repo)
	c.recipe.Timeout = time.Hour
	check(t, os.Symlink("/dev/full", c.OutputFile()))
	if _, err := c.Shell(t.Context(), 0, "echo; exec sleep 300", c.CommandEnv()); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}
