package warm_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/lab/warm"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/testenv"
)

type files = gittest.Files

const (
	install = `printf x >>"$OUT/install"; mkdir node_modules && cat package.json >node_modules/dep`
	build   = `printf x >>"$OUT/build"; mkdir dist && cat src/*.js >dist/all`
	fresh   = `cmp package.json node_modules/dep && cat src/*.js | cmp - dist/all`
)

func newRig(t *testing.T, setup ...string) *labtest.Rig {
	t.Helper()
	if !warm.SeesReads(t.TempDir()) {
		testenv.Missing(t, "a temporary folder that records reads")
	}
	rig := labtest.New(t)
	rig.Config.Verify.Setup = setup
	return rig
}

func mustPass(t *testing.T, rig *labtest.Rig, commit, command string) {
	t.Helper()
	if trial := rig.Try(lab.Order{Commit: commit, Commands: []string{command}, Once: true}); !trial.Passed() {
		t.Fatal(trial)
	}
}

func project() files {
	return files{"package.json": "{}", "src/a.js": "a", "src/b.js": "b", "test/a.test.js": "t", "README.md": "r"}
}

func TestAStepRunsAgainOnlyIfThatCouldMatter(t *testing.T) {
	for name, c := range map[string]struct {
		// during is a command of the first run. change and remove make the second commit.
		during           string
		change           files
		remove           []string
		installs, builds int
	}{
		"a test changes":            {change: files{"test/a.test.js": "u", "test/b.test.js": "v"}, installs: 1, builds: 1},
		"a source changes":          {change: files{"src/a.js": "c"}, installs: 1, builds: 2},
		"a source comes":            {change: files{"src/c.js": "c"}, installs: 1, builds: 2},
		"a source goes":             {remove: []string{"src/b.js"}, installs: 1, builds: 2},
		"the manifest changes":      {change: files{"package.json": "{ }"}, installs: 2, builds: 2},
		"a lock file comes":         {change: files{"package-lock.json": "{}"}, installs: 2, builds: 2},
		"a test leaves litter":      {during: "touch node_modules/cache dist/old junk; mkdir -m 0 closed; echo z >src/a.js", installs: 1, builds: 1},
		"a test patches a package":  {during: "cp -p node_modules/dep kept; printf [] >node_modules/dep; touch -r kept node_modules/dep", installs: 2, builds: 2},
		"a test removes a package":  {during: "rm node_modules/dep", installs: 2, builds: 2},
		"a test redirects git":      {during: "rm .git; mkdir .git", installs: 1, builds: 1},
		"a test swaps in a symlink": {during: `mv node_modules "$OUT/elsewhere"; ln -s "$OUT/elsewhere" node_modules`, installs: 2, builds: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newRig(t, install, build)
			mustPass(t, rig, rig.Commit(project()), fresh+" || exit\n"+c.during)
			change := files{"README.md": "s"}
			maps.Copy(change, c.change)
			clean := ` && test "$(git status --porcelain -uall | tr -d '\n')" = '?? dist/all?? node_modules/dep' && ! test -e closed`
			mustPass(t, rig, rig.Commit(change, c.remove...), fresh+clean)
			if installs, builds := rig.Count("install"), rig.Count("build"); installs != c.installs || builds != c.builds {
				t.Errorf("it installed %d times and built %d", installs, builds)
			}
		})
	}
}

func TestNoWayOfBuildingGoesStale(t *testing.T) {
	for name, setup := range map[string][]string{
		"a link":           {"cd src && ln $(echo a).js ../out"},
		"git":              {"git show HEAD:src/$(echo a).js >out"},
		"a tool elsewhere": {`cat src/*a.js >"$OUT/tool"`, `cp "$OUT/tool" out`},
		"a tracked file":   {"cat src/*a.js >README.md; ln -s README.md out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := newRig(t, setup...)
			mustPass(t, rig, rig.Commit(project()), "cmp src/a.js out")
			mustPass(t, rig, rig.Commit(files{"src/a.js": "c", "src/b.js": "d"}), "grep -q c out")
			mustPass(t, rig, rig.Commit(files{"test/a.test.js": "u"}), "grep -q c out")
		})
	}
}

func TestABuildSeesNewFiles(t *testing.T) {
	// Each reads the manifest, as a package script does.
	for _, build := range []string{"cat package.json src/* test/* >out", "cat package.json $(git ls-files src test) >out"} {
		rig := newRig(t, build)
		mustPass(t, rig, rig.Commit(project()), "true")
		mustPass(t, rig, rig.Commit(files{"test/b.test.js": "new test"}), "grep -q 'new test' out")
		mustPass(t, rig, rig.Commit(files{"src/c.js": "new source"}), "grep -q 'new source' out")
	}
}

func TestNewAttributesReachEveryFile(t *testing.T) {
	rig := newRig(t)
	mustPass(t, rig, rig.Commit(files{"a": "a\n"}), "test $(wc -c <a) = 2")
	mustPass(t, rig, rig.Commit(files{".gitattributes": "* text eol=crlf\n"}), "test $(wc -c <a) = 3")
}

func TestAskingGitForAVersionReadsNoSource(t *testing.T) {
	rig := newRig(t, install+" && git describe --always --dirty >node_modules/version")
	mustPass(t, rig, rig.Commit(project()), "true")
	mustPass(t, rig, rig.Commit(files{"src/a.js": "c"}), "echo d >src/a.js; ! git diff --quiet")
	if installs := rig.Count("install"); installs != 1 {
		t.Errorf("it installed %d times", installs)
	}
}

func TestAnInstallThatReadsSourceSaysWhyItRunsAgain(t *testing.T) {
	rig := newRig(t, install+" && cksum <src/a.js >node_modules/version")
	var told []string
	ctx := workspace.TellWaits(t.Context(), func(text string) { told = append(told, text) })
	for _, change := range []files{project(), {"src/b.js": "unread"}, {"package.json": "{ }"}, {"src/a.js": "read"}} {
		if _, err := lab.New(rig.Deps()).Run(ctx, rig.Commit(change), "true"); err != nil {
			t.Fatal(err)
		}
	}
	if len(told) != 1 || !strings.Contains(told[0], "reads src/a.js") || rig.Count("install") != 3 {
		t.Errorf("it installed %d times, and said %q", rig.Count("install"), told)
	}
}

func TestWhatActsElsewhereRunsEveryTime(t *testing.T) {
	rig := newRig(t, `printf x >>"$OUT/database"`, install, `printf x | tee log >>"$OUT/migrate"`)
	commit := rig.Commit(project())
	mustPass(t, rig, commit, "true")
	mustPass(t, rig, commit, "true")
	if resets, installs := rig.Count("database"), rig.Count("install"); resets != 2 || installs != 1 || rig.Count("migrate") != 2 {
		t.Errorf("it reset %d times, installed %d and migrated %d", resets, installs, rig.Count("migrate"))
	}
}

func TestAnInstallDoesNotOutliveItsTool(t *testing.T) {
	rig := newRig(t, "tool >made")
	bin := t.TempDir()
	rig.Env = append(rig.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	commit := rig.Commit(project())
	for _, version := range []string{"1", "22"} {
		if err := os.WriteFile(filepath.Join(bin, "tool"), []byte("#!/bin/sh\necho "+version+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		mustPass(t, rig, commit, "grep -qx "+version+" made")
	}
}

func TestCargoKeepsItsBuildsAndNoneGoesStale(t *testing.T) {
	rig := newRig(t)
	rig.Require("cargo")
	program := func(text string) files {
		return files{"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\n", "src/main.rs": `fn main() { print!("` + text + `") }`}
	}
	mustPass(t, rig, rig.Commit(program("one")), "cargo run -q | grep one && touch target/debug/deps/kept")
	mustPass(t, rig, rig.Commit(program("two")), "test ! -e target/debug/a && cargo run -q | grep two && test -f target/debug/deps/kept")

	// Here cargo finds its build fresh, and so reads no source.
	rig.Config.Verify.Setup = []string{"cargo build -q && cp target/debug/a copy"}
	mustPass(t, rig, rig.Commit(nil), "./copy | grep two")
	mustPass(t, rig, rig.Commit(program("three")), "./copy | grep three")
}
