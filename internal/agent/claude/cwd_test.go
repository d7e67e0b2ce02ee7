package claude

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFollow(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "a/b c/d"), 0o700); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		`cd "b c" && ls`:             "a/b c",
		`ls; cd -- b\ c; cd d`:       "a/b c/d",
		`{ cd b*; } || exit`:         "a",
		`{ cd 'b c'; } || cd ..`:     "a/b c",
		`cd "$PWD/b c" && cd -`:      "a",
		`cd ..`:                      ".",
		"cd " + root + "/a/b\\ c":    "a/b c",
		`cd /usr`:                    ".",
		`cd`:                         ".",
		`(cd ..); cd .. | cat`:       "a",
		`cd .. &`:                    "a",
		`echo "cd .."; abcd ..`:      "a",
		"cat <<E\ncd ..\nE":          "a",
		`cd absent; true`:            "a",
		`cd "$(dirname x)"; cd $WHO`: "a",
		`cd .. "`:                    "a",
	} {
		if got := follow(command, filepath.Join(root, "a"), root); got != filepath.Join(root, want) {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
