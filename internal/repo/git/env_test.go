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
