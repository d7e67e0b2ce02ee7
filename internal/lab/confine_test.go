package lab_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/dojo/dojo/internal/agent/agenttest"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/proc"
)

// confined returns a rig whose user has committed some files, and has a proxy that answers for every host.
func confined(t *testing.T, own gittest.Files) *labtest.Rig {
	t.Parallel()
	agenttest.RequireSandbox(t)
	rig := labtest.New(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "served ", r.Host) }))
	t.Cleanup(proxy.Close)
	rig.Env = append(proc.Without(rig.Env, "*_PROXY", "*_proxy"), "ALL_PROXY="+proxy.URL)
	rig.Commit(own)
	return rig
}

// change returns a commit that the user's branch does not have.
func change(rig *labtest.Rig, files gittest.Files) string {
	commit := rig.Commit(files)
	rig.Git("reset", "--quiet", "--hard", "HEAD^")
	return commit
}

func runScript(rig *labtest.Rig, commit string) lab.Trial {
	return rig.Try(lab.Order{Commit: commit, Commands: []string{"sh test.sh"}})
}

func putHome(t *testing.T, rig *labtest.Rig, files gittest.Files) (home string) {
	home = proc.Getenv(rig.Env, "HOME")
	for name, content := range files {
		name = filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestAChangeReachesOnlyKnownHosts(t *testing.T) {
	const get = "curl -fsS http://%s/"
	rig := confined(t, gittest.Files{"test.sh": fmt.Sprintf(get, "used.test"), ".npmrc": "@shop:registry=http://repository.test/\n"})
	rig.Require("curl")
	putHome(t, rig, gittest.Files{".config/pip/pip.conf": "[global]\n# index-url = http://comment.test\nindex-url = http://user.test/simple\n"})
	rig.Config.Verify.Hosts, rig.Config.Verify.Commands = []string{"named.test"}, []string{"sh test.sh"}
	for host, want := range map[string]bool{
		"used.test": true, "repository.test": true, "user.test": true, "named.test": true,
		"other.test": false, "comment.test": false, "planted.test": false,
	} {
		trial := runScript(rig, change(rig, gittest.Files{"test.sh": fmt.Sprintf(get+" # changed", host), ".npmrc": "registry=http://planted.test/\n"}))
		if line := fmt.Sprintf("`hosts = [%q]` under [verify]", host); trial.Succeeded() != want || !want && !strings.Contains(trial.String(), line) {
			t.Errorf("%s: %v", host, trial)
		}
	}
}

func TestOnlySetupGetsTheLoginsToRegistries(t *testing.T) {
	const look = "cat ~/.npmrc ~/.netrc ~/.cargo/credentials.toml ~/.ssh/id; git config --list; env; cat $(git rev-parse --git-common-dir)/modules/a/config; true"
	rig := confined(t, gittest.Files{"test.sh": look})
	rig.Git("remote", "add", "origin", "https://me:DUMMYremote@forge.test/a")
	rig.Write(gittest.Files{".git/modules/a/config": "DUMMYmodule"})
	putHome(t, rig, gittest.Files{
		".npmrc": "registry=https://npm.test/\n//npm.test/:_authToken=DUMMYnpm\n_password=${MY_LOGIN}\n", ".ssh/id": "DUMMYssh",
		".netrc":                  "machine npm.test login me password DUMMYnetrc\nmachine forge.test login me password DUMMYforge\n",
		".cargo/credentials.toml": "token = 'DUMMYcargo'",
	})
	rig.Env = append(rig.Env, "MY_LOGIN=DUMMYlogin", "PIP_INDEX_URL=https://me:DUMMYpip@pip.test", "CLOUD_ACCESS=DUMMYcloud", "APP_MODE=DUMMYnamed")
	rig.Config.Verify.Env = append(rig.Config.Verify.Env, "APP_*")
	rig.Config.Verify.Setup = []string{"(" + look + ") >$OUT/setup"}
	rig.Try(lab.Order{Commit: change(rig, gittest.Files{"a": ""}), Commands: []string{"sh test.sh >$OUT/test"}})
	for name, want := range map[string]string{"setup": "npm netrc cargo login pip named", "test": "named"} {
		seen, _ := os.ReadFile(filepath.Join(rig.Out, name))
		for secret := range strings.FieldsSeq("npm netrc cargo login pip named ssh forge cloud remote module") {
			if strings.Contains(string(seen), "DUMMY"+secret) != strings.Contains(want, secret) {
				t.Errorf("%s should see only %s, and is wrong about %s", name, want, secret)
			}
		}
	}
}

func TestWhatAChangeLeavesReachesNothingElse(t *testing.T) {
	const places = "~/.npm/mark ~/mark /tmp/dojo-test-mark target/debug/deps/mark target/other/deps/mark"
	const mark = "for name in " + places + "; do mkdir -p $(dirname $name) && echo planted >$name || exit; done"
	const look = "! cat " + places + " 2>/dev/null | grep planted"
	rig := confined(t, gittest.Files{"test.sh": look, "Cargo.toml": ""})
	home := putHome(t, rig, gittest.Files{".npm/mark": "users"})
	for _, commit := range []string{change(rig, gittest.Files{"a": ""}), rig.Git("rev-parse", "HEAD")} {
		if trial := runScript(rig, change(rig, gittest.Files{"test.sh": mark})); !trial.Succeeded() {
			t.Fatal(trial)
		}
		if trial := runScript(rig, commit); !trial.Succeeded() {
			t.Error(trial)
		}
	}
	if got, _ := os.ReadFile(home + "/.npm/mark"); string(got) != "users" {
		t.Errorf("the user's cache holds %q", got)
	}
}

func TestProgramsInTheHomeFolderRun(t *testing.T) {
	rig := confined(t, gittest.Files{"test.sh": "tool && linked && ! cat ~/.local/share/notes ~/project/.env | grep ."})
	home := putHome(t, rig, gittest.Files{
		"sdk/1.0/bin/tool": `#!/bin/sh` + "\n" + `cat "$(dirname "$0")/../lib/data"`, "sdk/1.0/lib/data": "",
		"apps/a/bin/linked": "#!/bin/sh\ncat ~/apps/a/lib/data", "apps/a/lib/data": "",
		".local/bin/other": "", ".local/lib/a": "", ".local/share/notes": "private",
		"project/bin/run": "", "project/lib/a": "", "project/.git/HEAD": "", "project/.env": "private",
	})
	if err := os.Symlink(home+"/apps/a/bin/linked", home+"/.local/bin/linked"); err != nil {
		t.Fatal(err)
	}
	rig.Env = append(rig.Env, fmt.Sprintf("PATH=%s:%[2]s/sdk/1.0/bin:%[2]s/.local/bin:%[2]s/project/bin:%[2]s", proc.Getenv(rig.Env, "PATH"), home))
	if trial := runScript(rig, change(rig, gittest.Files{"a": ""})); !trial.Succeeded() {
		t.Error(trial)
	}
}

func TestAWithheldVariableIsNamed(t *testing.T) {
	rig := confined(t, gittest.Files{"test.sh": "echo ${SHOP_URL:?} ${NEVER_SET:?}"})
	rig.Env = append(rig.Env, "SHOP_URL=x")
	if trial := runScript(rig, change(rig, gittest.Files{"a": ""})); !strings.Contains(trial.String(), "`env = [\"SHOP_URL\"]` under [verify]") {
		t.Error(trial)
	}
}

func TestTwoRunsHoldOnePortAtOnce(t *testing.T) {
	const meet = `python3 -c 'import os, socket, time
server = socket.create_server(("127.0.0.1", 8123))
open(os.environ["OUT"] + "/" + open("name").read(), "w")
while len(os.listdir(os.environ["OUT"])) < 2: time.sleep(0.01)'`
	rig := confined(t, gittest.Files{"test.sh": meet})
	rig.Require("python3")
	var runs sync.WaitGroup
	for _, commit := range []string{change(rig, gittest.Files{"name": "a"}), change(rig, gittest.Files{"name": "b"})} {
		runs.Go(func() {
			if trial := runScript(rig, commit); !trial.Succeeded() {
				t.Error(trial)
			}
		})
	}
	runs.Wait()
}

func TestGitKnowsTheUserAndNoneOfTheirLogins(t *testing.T) {
	rig := confined(t, gittest.Files{"test.sh": "cd $TMPDIR && git config user.name && git config --list"})
	putHome(t, rig, gittest.Files{
		".gitconfig": "[include]\npath = more\n[sendemail]\nsmtpPass = DUMMY\n[url \"https://DUMMY@forge.test/\"]\ninsteadOf = a\n",
		"more":       "[user]\nname = \"Ann \\\"A\\\"\"\n",
	})
	rig.Env = proc.Without(rig.Env, "GIT_CONFIG_GLOBAL")
	trial := runScript(rig, change(rig, gittest.Files{"a": ""}))
	if !strings.HasPrefix(trial.Output, `Ann "A"`) || strings.Contains(trial.Output, "DUMMY") {
		t.Errorf("got %q", trial.Output)
	}
}

func TestTheFirstAgentReachesWhatTheTestsUse(t *testing.T) {
	rig := confined(t, gittest.Files{"test.sh": "curl -fsS http://used.test/"})
	rig.Require("curl")
	rig.Config.Verify.Commands = []string{"sh test.sh"}
	checkout, _, err := lab.New(rig.Deps()).OpenForWork(t.Context(), "task", rig.Git("rev-parse", "HEAD"))
	if err != nil {
		t.Fatal(err)
	}
	outcome, err := checkout.Shell(t.Context(), 0, "sh test.sh && ! curl -fsS http://other.test/", checkout.Env())
	if err := errors.Join(err, checkout.Remove(t.Context())); err != nil || !outcome.Succeeded() {
		t.Error(outcome, err)
	}
}
