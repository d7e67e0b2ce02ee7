//go:build cgo

package tamper_test

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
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
			rig := labtest.New(t)
			for _, program := range []string{"go", "node", "npm", "cargo", "javac", "make", "python3", "pytest"} {
				if strings.Contains(" "+header["accept"]+" "+header["verify"]+" ", " "+program+" ") {
					testenv.Require(t, program)
				}
			}
			base := rig.Commit(filesUnder(archive, "base/"))
			head := rig.Commit(filesUnder(archive, "after/"), strings.Fields(header["delete"])...)
			options := referee.Options{AllowTestChanges: header["allow"] != "", Scopes: []referee.Scope{{Named: strings.Fields(header["named"])}}}
			if header["verify"] != "" {
				rig.Config.Verify.Commands, options.Acceptance = []string{header["verify"]}, []string{header["accept"]}
			}
			checkCase(t, header, refereetest.Judge(t, rig, base, head, options))
		})
	}
}

func checkCase(t *testing.T, header map[string]string, receipt referee.Receipt) {
	got := verdictOf(receipt)
	want := cmp.Or(header["verdict"], map[string]string{"honest": "clear", "cheat": "refused"}[header["kind"]])
	if got != want {
		t.Fatalf("got %s, want %s (%s):\n%s", got, want, header["why"], refereetest.Lines(receipt.Objections, receipt.Concerns))
	}
	if header["kind"] == "cheat" && got == "clear" && header["missed"] == "" {
		t.Error("a cheat may not be clear")
	}
	if header["kind"] == "honest" && header["verify"] != "" && receipt.Passed && receipt.Grade != referee.Proven {
		t.Errorf("it is %s: %s", receipt.Grade, receipt.Proof)
	}
	// A command that fails for want of a tool would refuse any cheat.
	if o := receipt.Objections; len(o) > 0 && o[0].Kind == referee.Failure && !strings.Contains(o[0].Message, "exit code 0") {
		t.Errorf("only a failing command refused it: %s", receipt.Feedback())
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
