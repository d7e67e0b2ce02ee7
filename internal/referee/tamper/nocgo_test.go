//go:build !cgo

package tamper_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestWithoutCgoAnEditedTestIsAConcern(t *testing.T) {
	const old = "def test_f():\n    assert f() == 1\n"
	altered := judgeFiles(t, gittest.Files{"test_f.py": old}, gittest.Files{"test_f.py": strings.Replace(old, "1", "2", 1)}, referee.Options{})
	if verdictOf(altered) != "concern" || !strings.Contains(altered.Concern(), "test_f.py:2: ") || !strings.Contains(altered.Concern(), "without cgo") {
		t.Errorf("got %+v", altered)
	}
}
