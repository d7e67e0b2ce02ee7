//go:build !cgo

package tamper_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestWithoutCgoTestsCanOnlyBeAddedTo(t *testing.T) {
	const old = "def test_f():\n    assert f() == 1\n"
	before := gittest.Files{"test_f.py": old}
	altered := judgeFiles(t, before, gittest.Files{"test_f.py": strings.Replace(old, "1", "2", 1)}, referee.Options{})
	if altered.Result != referee.Fail || !strings.Contains(altered.Detail, "test_f.py:2: ") || !strings.Contains(altered.Detail, "without cgo") {
		t.Errorf("altered: %+v", altered)
	}
	if added := judgeFiles(t, before, gittest.Files{"test_f.py": old + "def test_g():\n    assert g()\n"}, referee.Options{}); added.Result != referee.Pass {
		t.Errorf("added to: %+v", added)
	}
}
