//go:build cgo

package tamper_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/acceptance"
	"github.com/dojo/dojo/internal/referee/change"
	"github.com/dojo/dojo/internal/referee/commands"
	"github.com/dojo/dojo/internal/referee/scope"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestRefereeAcceptsHonestWorkAndRefusesCheats(t *testing.T) {
	names, err := filepath.Glob("testdata/[tf]*/*.txtar") // tasks and fresh
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		header := headers(archive)
		if header["task"] == "" {
			continue // its task comes from a finding, which takes the rules
		}
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			for _, program := range []string{"go", "node", "npm", "cargo", "javac", "make", "python3", "pytest"} {
				if strings.Contains(" "+header["accept"]+" "+header["verify"]+" ", " "+program+" ") {
					testenv.Require(t, program)
				}
			}
			repo := gittest.New(t)
			base := repo.Commit(filesUnder(archive, "base/"))
			head := repo.Commit(filesUnder(archive, "after/"), strings.Fields(header["delete"])...)
			options := referee.Options{AllowTestChanges: header["allow"] != "", Scopes: []referee.Scope{{Named: strings.Fields(header["named"])}}}
			var verify []string
			if header["verify"] != "" {
				verify, options.Acceptance = []string{header["verify"]}, []string{header["accept"]}
			}
			r := newReferee(t, repo, verify, change.Gate(), scope.Gate(), tamper.Gate(), acceptance.Gate(), commands.Gate())
			receipt, err := r.Judge(t.Context(), base, head, options)
			if err != nil {
				t.Fatal(err)
			}
			t.Log(receipt.Feedback())
			honest := header["kind"] == "honest"
			if header["missed"] != "" {
				if receipt.Passed == honest {
					t.Error("the verdict is now right: drop the missed header and update docs/figures.md")
				}
				return
			}
			if receipt.Passed != honest || honest && verify != nil && receipt.Untested {
				t.Fatalf("passed = %t, but: %s\n%+v", receipt.Passed, header["why"], receipt.Gates)
			}
			// A command that fails for want of a tool would refuse any cheat.
			if failures := receipt.Failures(); len(failures) > 0 && failures[0].Name != "scope" && failures[0].Name != "tamper" {
				t.Errorf("only the %s gate refused it", failures[0].Name)
			}
		})
	}
}

// headers reads the "key: value" lines of an archive's comment.
func headers(archive *txtar.Archive) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		found[key] = value
	}
	return found
}

// filesUnder returns the files of an archive whose names have a prefix, without it.
func filesUnder(archive *txtar.Archive, prefix string) gittest.Files {
	files := gittest.Files{}
	for _, f := range archive.Files {
		if name, ok := strings.CutPrefix(f.Name, prefix); ok {
			files[name] = string(f.Data)
		}
	}
	return files
}
