package git_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestCleanEnvKnowsEveryVariableThatGitCallsLocal(t *testing.T) {
	var env []string
	for name := range strings.FieldsSeq(gittest.New(t).Git("rev-parse", "--local-env-vars")) {
		env = append(env, name+"=x")
	}
	left := git.CleanEnv(env)
	slices.Sort(left)
	if !slices.Equal(left, []string{"GIT_CONFIG_COUNT=x", "GIT_CONFIG_PARAMETERS=x"}) {
		t.Errorf("these are left: %v", left)
	}
}

func TestARepositoryOfAnotherUserIsNotCalledNone(t *testing.T) {
	repo := gittest.New(t)
	// Git's own tests use this variable, since only root can give a folder away.
	_, err := git.Open(t.Context(), repo.Root, append(repo.Env(), "GIT_TEST_ASSUME_DIFFERENT_OWNER=1"))
	if err == nil || strings.Contains(err.Error(), "git init") || !strings.Contains(err.Error(), "--add safe.directory") {
		t.Errorf("got %v", err)
	}
	if _, err := git.Open(t.Context(), t.TempDir(), repo.Env()); err == nil || !strings.Contains(err.Error(), "git init") {
		t.Errorf("outside a repository, got %v", err)
	}
}
