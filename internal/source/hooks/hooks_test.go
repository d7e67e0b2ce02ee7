package hooks_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/source/hooks"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs a script in the repository, where git runs hooks and finds no dojo on its PATH.
func shell(t *testing.T, repo *gittest.Repo, script string) (string, error) {
	t.Helper()
	bin := t.TempDir()
	for _, name := range []string{"git", "sh", "awk", "env", "dirname", "ln", "chmod", "rm", "mkdir"} {
		path, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = repo.Root, append(repo.Env(), "PATH="+bin)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

const commit = "git commit --quiet --allow-empty --message Test"

// install installs a dojo that prints its arguments and ends with a code, from a path that a shell could misread.
func install(t *testing.T, repo *gittest.Repo, exit int) (folder hooks.Folder, program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), "it's $(false) `a` \"dojo\"")
	must(t, os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\necho \"$@\"\nexit %d\n", exit), 0o755))
	folder, err := hooks.Find(t.Context(), repo.Repo)
	must(t, err)
	_, err = folder.Install(program)
	must(t, err)
	return folder, program
}

// state describes every file, link and folder that could be a hook's.
func state(t *testing.T, repo *gittest.Repo) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, filepath.WalkDir(repo.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || strings.Contains(path, "/.git/") && !strings.Contains(path, "/.git/hooks") {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		target, _ := os.Readlink(path)
		all[path] = fmt.Sprint(info.Mode(), target, string(content))
		return err
	}))
	return all
}

func TestExistingHooksWorkAndComeBack(t *testing.T) {
	const (
		curious = "#!/bin/sh -e\n. \"$(dirname \"$0\")/lib\"\necho \"$greeting ${0##*/}\"\nexit 0"
		pre     = "hooks run pre-commit\n"
		post    = "hooks run post-commit\n"
		absent  = "dojo was not found, so its %s-commit checks did not run\n"
	)
	for name, c := range map[string]struct {
		files       gittest.Files
		setup, want string
	}{
		"script that reads its name and folder": {
			gittest.Files{".git/hooks/pre-commit": curious}, "chmod 750 .git/hooks/pre-commit", pre + "hello pre-commit\n" + post,
		},
		"relative symlink": {
			gittest.Files{"tools/hook": curious}, "chmod +x tools/hook; ln -s ../../tools/hook .git/hooks/pre-commit", pre + "hello pre-commit\n" + post,
		},
		"one script under several names": {
			gittest.Files{".git/hooks/pre-commit": curious},
			"cd .git/hooks; chmod +x pre-commit; ln -s pre-commit commit-msg; ln -s pre-commit post-commit",
			pre + "hello pre-commit\nhello commit-msg\n" + post + "hello post-commit\n",
		},
		"other language, under several names": {
			gittest.Files{".git/hooks/pre-commit": "#!/usr/bin/env -S awk -f\nBEGIN { print \"awk\" }\n"},
			"cd .git/hooks; chmod +x pre-commit; ln -s pre-commit commit-msg", pre + "awk\nawk\n" + post,
		},
		"no interpreter line": {gittest.Files{".git/hooks/pre-commit": "echo plain\n"}, "chmod +x .git/hooks/pre-commit", pre + "plain\n" + post},
		"switched off":        {gittest.Files{".git/hooks/pre-commit": curious}, "", pre + post},
		"in the working tree, with no path of this machine": {
			gittest.Files{".husky/_/pre-commit": curious, ".husky/_/lib": "greeting=husky"},
			"chmod +x .husky/_/pre-commit; git config core.hooksPath .husky/_",
			fmt.Sprintf(absent+"husky pre-commit\n"+absent, "pre", "post"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			c.files[".git/hooks/lib"] = "greeting=hello"
			repo.Write(c.files)
			_, err := shell(t, repo, c.setup)
			must(t, err)
			before := state(t, repo)
			install(t, repo, 0)
			folder, _ := install(t, repo, 0)
			if out, err := shell(t, repo, commit); err != nil || out != c.want {
				t.Errorf("the commit gave %v and printed %q, want %q", err, out, c.want)
			}
			_, err = folder.Uninstall()
			must(t, err)
			if diff := cmp.Diff(before, state(t, repo)); diff != "" {
				t.Errorf("not as it was:\n%s", diff)
			}
		})
	}
}

func TestOnlyAVerdictBlocks(t *testing.T) {
	for _, exit := range []int{0, 1, 2, 3} {
		repo := gittest.New(t)
		_, program := install(t, repo, exit)
		if _, err := shell(t, repo, commit); (err != nil) != (exit == 1) {
			t.Errorf("with exit code %d, the commit gave %v", exit, err)
		}
		must(t, os.Remove(program))
		if out, err := shell(t, repo, commit); err != nil || !strings.Contains(out, "not found") {
			t.Errorf("with no dojo, the commit gave %v: %s", err, out)
		}
	}
}

func TestHookThatIsSetAsideStillBlocks(t *testing.T) {
	repo := gittest.New(t)
	repo.Write(gittest.Files{"no": "#!/bin/sh\necho never\nexit 7\n", ".git/hooks/lib": ""})
	_, err := shell(t, repo, "chmod +x no; ln -s ../../no .git/hooks/pre-commit")
	must(t, err)
	install(t, repo, 0)
	if out, err := shell(t, repo, commit); err == nil || !strings.Contains(out, "never") {
		t.Errorf("the commit gave %v: %s", err, out)
	}
}

func TestLaterEditsSurviveUninstalling(t *testing.T) {
	repo := gittest.New(t)
	folder, _ := install(t, repo, 0)
	_, err := shell(t, repo, "echo 'echo mine' >>.git/hooks/pre-commit")
	must(t, err)
	_, err = folder.Uninstall()
	must(t, err)
	if out, err := shell(t, repo, commit); err != nil || out != "mine\n" {
		t.Errorf("the commit gave %v: %q", err, out)
	}
}

func TestUninstallingRemovesOnlyTheFoldersThatInstallingMade(t *testing.T) {
	for name, c := range map[string]struct{ setup, later string }{
		"git's own, missing": {setup: "rm -rf .git/hooks"},
		"git's own, empty":   {setup: "rm -rf .git/hooks; mkdir .git/hooks"},
		"two levels":         {setup: "mkdir tools; git config core.hooksPath tools/git/hooks"},
		"since put to use":   {setup: "git config core.hooksPath tools/hooks", later: "tools/hooks/pre-push"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t)
			_, err := shell(t, repo, c.setup)
			must(t, err)
			want := slices.Collect(maps.Keys(state(t, repo)))
			install(t, repo, 0)
			folder, _ := install(t, repo, 0)
			if c.later != "" {
				repo.Write(gittest.Files{c.later: ""})
				want = append(want, filepath.Dir(folder.Path), folder.Path, filepath.Join(repo.Root, c.later))
			}
			_, err = folder.Uninstall()
			must(t, err)
			slices.Sort(want)
			if diff := cmp.Diff(want, slices.Sorted(maps.Keys(state(t, repo)))); diff != "" {
				t.Errorf("the wrong paths are left:\n%s", diff)
			}
		})
	}
}
