package land_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

func TestTidyKeepsAReviewCheckoutWhoseTaskCannotBeRead(t *testing.T) {
	repo := gittest.New(t)
	commit := repo.Commit(gittest.Files{"a": ""})
	workspaces := workspace.NewManager(repo.Repo, t.TempDir(), toolchain.Set{})
	_, err := workspaces.OpenReview(t.Context(), "0123abcd-1", commit, workspace.Recipe{}, func(*workspace.Checkout) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	store, err := task.Open(t.Context(), filepath.Join(t.TempDir(), "tasks.db"), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	if err := store.Close(); err != nil {
		t.Fatal(err)
	}
	var warnings []string
	land.NewMaintenance(repo.Repo, workspaces, store, func(text string) { warnings = append(warnings, text) }).Tidy(t.Context())
	if len(workspaces.Reviews()) != 1 || len(warnings) != 1 {
		t.Errorf("kept %q, and warned %q", workspaces.Reviews(), warnings)
	}
}
