package doctor

import (
	"strings"
	"testing"
)

func TestGitIsTooOldBefore238(t *testing.T) {
	for version, want := range map[string]bool{
		"git version 1.9.5":                  true,
		"git version 2.37.7":                 true,
		"git version 2.38.0":                 false,
		"git version 2.39.5 (Apple Git-154)": false,
		"git version 3.0.0":                  false,
	} {
		if got := gitTooOld(version); got != want {
			t.Errorf("gitTooOld(%q) = %v", version, got)
		}
	}
}

func TestSetupAloneIsNotAdvisedWhereItFindsNoTests(t *testing.T) {
	if got := (Repository{}).howToAddCommands(); !strings.HasPrefix(got, "put your test command") {
		t.Errorf("the advice is %q", got)
	}
}
