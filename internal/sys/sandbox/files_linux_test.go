package sandbox_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// A world is a user's files, and a policy for a checkout among them.
type world struct {
	testing.TB
	root   string
	policy sandbox.Policy
	env    []string
}

func newWorld(tb testing.TB, mechanism sandbox.Mechanism) *world {
	tb.Helper()
	if support := proc.Confinement(); support.Mechanism != sandbox.Namespaces && support.Mechanism != mechanism {
		testenv.Missing(tb, string(mechanism)+" ("+support.Shortfall+")")
	}
	w := &world{TB: tb, root: tb.TempDir()}
	tb.Cleanup(func() { _ = sandbox.RemoveAll(w.root) })
	for _, name := range []string{
		"home/.ssh/key", "home/sdk/tool", "home/.cache/go/entry", "home/.npmrc", "home/state/checkout/code", "home/state/other/code",
		"repo/draft", "repo/.git/HEAD", "repo/.git/dojo/db", "system/file", "system/granted", "elsewhere/cache/entry",
	} {
		if err := os.MkdirAll(filepath.Dir(w.path(name)), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(w.path(name), []byte("users\n"), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	if err := os.Symlink("sdk", w.path("home/current")); err != nil {
		tb.Fatal(err)
	}
	w.policy = sandbox.Policy{
		Mechanism: mechanism, Stores: w.paths("home/state/own"), TempStore: w.path("home/state/temp"), Traffic: &sandbox.Traffic{},
		UserEnv: []string{"HOME=" + w.path("home")},
		Needs: sandbox.Needs{
			Private: w.paths("home"), Closed: w.paths("repo", "repo/.git/dojo"), Read: w.paths("home/current", "repo/.git", "absent"),
			Write: w.paths("home/state/checkout", "system/granted"), Caches: w.paths("home/.cache/go", "elsewhere/cache"),
			Files: map[string][]byte{w.path("home/.npmrc"): []byte("redacted\n")},
		},
	}
	w.env = []string{"PATH=/usr/bin:/bin", "HOME=" + w.path("home"), "CACHE=" + w.path("elsewhere/cache"), "W=" + w.root}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, w.path(name))
	}
	return paths
}

func (w *world) run(script string) (output string, ok bool) {
	w.Helper()
	var out strings.Builder
	code, err := proc.Run(w.Context(), proc.Command{
		Args: []string{"sh", "-c", script}, Dir: w.path("home/state/checkout"), Stdout: &out, Stderr: &out, Policy: &w.policy,
		Env: w.env,
	})
	if err != nil {
		w.Fatal(err)
	}
	return out.String(), code == 0
}

func eachMechanism(t *testing.T, test func(*testing.T, *world)) {
	for _, mechanism := range sandbox.Candidates() {
		t.Run(string(mechanism), func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, mechanism))
		})
	}
}

func TestWhatCanBeRead(t *testing.T) {
	eachMechanism(t, func(t *testing.T, w *world) {
		for script, want := range map[string]string{
			`cat code`: "users", `cat $W/system/file`: "users", `cat $W/repo/.git/HEAD`: "users", `cat ~/current/tool`: "users",
			`cat ~/.npmrc`: "redacted", `cat ~/.ssh/key`: "", `cat $W/home/.ssh/key`: "", `cat ../other/code`: "",
			`cat $W/repo/draft`: "", `cat $W/repo/.git/dojo/db`: "", `cat /proc/$PPID/root$W/repo/draft`: "",
			`ln -s $W/repo/draft link; cat link`:                        "",
			`umount -l $W/repo; cat $W/repo/draft`:                      "",
			`unshare -Urm sh -c 'umount -l $W/repo; cat $W/repo/draft'`: "",
		} {
			if got, _ := w.run("exec 2>/dev/null; " + script); strings.TrimSpace(got) != want {
				t.Errorf("%s: got %q, want %q", script, got, want)
			}
		}
	})
}

func TestNoWriteReachesTheUser(t *testing.T) {
	eachMechanism(t, func(t *testing.T, w *world) {
		const allowed = `mkdir a b && echo x >a/f && ln a/f b/g && mv a b && echo x >/dev/null && echo x >/dev/stderr &&
			echo x >$W/system/granted && echo x >~/new && echo x >~/.cache/go/entry && echo x >$CACHE/entry`
		if out, ok := w.run(allowed); !ok {
			t.Error(out)
		}
		w.run(`mount -o remount,rw ~/sdk; for name in system/file repo/.git/HEAD repo/draft home/sdk/tool home/.npmrc; do
			echo x >>$W/$name; ln $W/$name hard && echo x >hard; rm -f hard $W/$name; done; echo x >$W/system/new`)
		for name, want := range map[string]string{
			"system/granted": "x\n", "home/state/checkout/b/g": "x\n", "home/new": "", "system/new": "",
			"home/.cache/go/entry": "users\n", "elsewhere/cache/entry": "users\n", "system/file": "users\n",
			"repo/.git/HEAD": "users\n", "repo/draft": "users\n", "home/sdk/tool": "users\n", "home/.npmrc": "users\n",
		} {
			if got, _ := os.ReadFile(w.path(name)); string(got) != want {
				t.Errorf("%s holds %q, want %q", name, got, want)
			}
		}
	})
}

func TestAStoreSeesOnlyThoseBeneathIt(t *testing.T) {
	eachMechanism(t, func(t *testing.T, w *world) {
		const both = `cat ~/mark $CACHE/mark; echo $0 | tee ~/mark >$CACHE/mark`
		for _, step := range []struct{ store, want string }{{"own", ""}, {"first", "own own"}, {"first", "first first"}, {"second", "own own"}} {
			w.policy.Stores = w.paths("home/state/own")
			if step.store != "own" {
				w.policy.Stores = w.paths("home/state/own", "home/state/"+step.store)
			}
			got, _ := w.run("exec 2>/dev/null; " + strings.Replace(both, "$0", step.store, 1))
			if strings.Join(strings.Fields(got), " ") != step.want {
				t.Errorf("in %s: got %q, want %q", step.store, got, step.want)
			}
		}
	})
}

func TestACacheShowsWhatTheUserHas(t *testing.T) {
	if got, _ := newWorld(t, sandbox.Namespaces).run(`cat ~/.cache/go/entry $CACHE/entry`); got != "users\nusers\n" {
		t.Errorf("got %q", got)
	}
}

func TestRefusalsNameThePathAndTheLine(t *testing.T) {
	eachMechanism(t, func(t *testing.T, w *world) {
		for script, want := range map[string]string{
			`cat $W/home/.ssh/key`:      `readable = ["` + w.path("home/.ssh/key") + `"]`,
			`touch $W/home/sdk/new`:     `writable = ["` + w.path("home/sdk") + `"]`,
			`cat $W/system/never-there`: "",
			`cat ./absent`:              "",
		} {
			out, _ := w.run(script)
			if got := strings.Join(w.policy.Refusals(out, "verify"), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
				t.Errorf("%s printed %q, and the refusals are %q", script, out, got)
			}
		}
	})
}

func TestAReplacedFileServesOneCommand(t *testing.T) {
	eachMechanism(t, func(t *testing.T, w *world) {
		if got, _ := w.run(`echo changed 2>/dev/null >~/.npmrc; cat ~/.npmrc`); !strings.HasSuffix(got, "redacted\n") {
			t.Errorf("got %q", got)
		}
		w.policy.Files = nil
		if got, _ := w.run(`cat ~/.npmrc; grep -r redacted $W/home/state`); strings.Contains(got, "redacted") {
			t.Errorf("the next command got %q", got)
		}
	})
}

func TestAKeeperWithNoSocketSurvivesGarbageCollection(t *testing.T) {
	w := newWorld(t, sandbox.Landlock)
	// The keeper gets these too. The first has it collect at every allocation, which watching the memory gives it cause to.
	// The second keeps Go from holding a cgroup's file at the first free descriptor.
	w.env = append(w.env, "GOMEMLIMIT=1", "GODEBUG=containermaxprocs=0,updatemaxprocs=0")
	code, err := proc.Run(t.Context(), proc.Command{
		Args: []string{"sleep", "1"}, Dir: w.path("home/state/checkout"), Env: w.env, Policy: &w.policy, Memory: 1 << 30,
	})
	if code != 0 || err != nil {
		t.Errorf("exit %d, %v", code, err)
	}
}

func TestAHiddenFileStaysHiddenWhenTheUserReplacesIt(t *testing.T) {
	for name, hide := range map[string]func(path string) sandbox.Needs{
		"redacted": func(path string) sandbox.Needs { return sandbox.Needs{Files: map[string][]byte{path: nil}} },
		"closed":   func(path string) sandbox.Needs { return sandbox.Needs{Closed: []string{path}} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sandbox.Namespaces)
			config := w.path("repo/.git/config")
			err := errors.Join(
				os.WriteFile(config, []byte("DUMMY\n"), 0o644), os.WriteFile(w.path("repo/next"), []byte("DUMMY\n"), 0o644),
				os.Symlink("HEAD", w.path("repo/.git/near")), os.Symlink("../draft", w.path("repo/.git/far")),
			)
			if err != nil {
				t.Fatal(err)
			}
			w.policy.Needs = w.policy.With(hide(config))
			var out strings.Builder
			stdin, proceed := io.Pipe()
			_, err = proc.Run(t.Context(), proc.Command{
				Args: []string{"sh", "-c", `echo ready >&2; read _; exec 2>&-; cd $W/repo/.git; cat config HEAD near far dojo/db; touch new && ls`},
				Env:  w.env, Dir: w.path("home/state/checkout"), Policy: &w.policy, Stdin: stdin, Stdout: &out,
				Stderr: onWrite(func() {
					if err := errors.Join(os.Rename(w.path("repo/next"), config), proceed.Close()); err != nil {
						t.Error(err)
					}
				}),
			})
			if err != nil || out.String() != "users\nusers\n" {
				t.Errorf("got %q, %v", out.String(), err)
			}
		})
	}
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}
