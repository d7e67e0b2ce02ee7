// Package labtest gives tests a lab on a real repository, and holds the suite that every toolchain's runners must pass.
package labtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// RunnersVariable lists, as PATH does, the folders of the runners and package managers that `.ci/run` installs.
// Setting it also says that tests may download packages.
const RunnersVariable = "DOJO_TEST_RUNNERS"

// A Rig is a repository, and the settings and environment that its labs get. A test changes those as it needs.
type Rig struct {
	*gittest.Repo
	Config config.Config
	Env    []string
	// Out is a folder that commands may write to, and know as $OUT.
	Out string

	t     testing.TB
	state string
}

// New returns a rig with an empty repository and a home folder of its own.
func New(t testing.TB) *Rig {
	t.Helper()
	r := &Rig{Repo: gittest.New(t), Config: config.Default(), Out: t.TempDir(), t: t, state: t.TempDir()}
	r.Config.Work.Writable, r.Config.Verify.Env = []string{r.Out}, []string{"OUT"}
	home := t.TempDir()
	t.Cleanup(func() { _ = sandbox.RemoveAll(home) }) // some caches are read-only

	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	r.Env = append(proc.Without(os.Environ(), "GIT_*", "XDG_*", "DOJO_*", "CARGO_HOME", "*_KEY", "*_TOKEN"),
		"PATH="+modeltest.Path(t), "HOME="+home, "OUT="+r.Out,
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GOCACHE="+strings.TrimSpace(string(cache)))
	// Version managers keep their programs in the real home folder.
	for name, folder := range map[string]string{"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv"} {
		if os.Getenv(name) == "" {
			r.Env = append(r.Env, name+"="+filepath.Join(os.Getenv("HOME"), folder))
		}
	}
	return r
}

// Require ends the test unless some programs are on the rig's PATH.
func (r *Rig) Require(programs ...string) {
	r.t.Helper()
	for _, program := range programs {
		if _, err := proc.LookPath(program, r.Env); err != nil {
			testenv.Missing(r.t, program+" on the PATH")
		}
	}
}

// WithRunners puts the installed runners on the PATH, or ends the test if there are none.
func (r *Rig) WithRunners() {
	r.t.Helper()
	dirs := os.Getenv(RunnersVariable)
	if dirs == "" {
		testenv.Missing(r.t, "the test runners, in "+RunnersVariable)
	}
	// Java's dependencies are too many to download for each test.
	downloads := filepath.Join(filepath.SplitList(dirs)[0], "../downloads")
	if err := os.MkdirAll(downloads, 0o700); err != nil {
		r.t.Fatal(err)
	}
	r.Config.Work.Writable = append(r.Config.Work.Writable, downloads)
	r.Env = append(r.Env, "PATH="+dirs+":"+proc.Getenv(r.Env, "PATH"),
		// These halve the time of a JVM that lives for seconds.
		"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
		"MAVEN_OPTS=-Dmaven.repo.local="+filepath.Join(downloads, "maven"),
		"GRADLE_USER_HOME="+filepath.Join(downloads, "gradle"))
	if tape, err := proc.LookPath("tape", r.Env); err == nil {
		r.Env = append(r.Env, "NODE_PATH="+filepath.Join(tape, "../.."))
	}
}

// Deps returns the parts of a lab, as a new process would build them.
func (r *Rig) Deps() lab.Deps {
	r.t.Helper()
	repo, err := git.Open(r.t.Context(), r.Root, r.Env)
	if err != nil {
		r.t.Fatal(err)
	}
	trees := tree.NewSource(repo)
	r.t.Cleanup(func() { _ = trees.Close() })
	workspaces := workspace.NewManager(repo, r.state, app.Toolchains())
	return lab.Deps{Repo: repo, Trees: trees, Workspaces: workspaces, Toolchains: app.Toolchains(), Config: r.Config}
}

// Do carries out an order in a new lab.
func (r *Rig) Do(order lab.Order) lab.Run {
	r.t.Helper()
	run, err := lab.New(r.Deps()).Do(r.t.Context(), order)
	if err != nil {
		r.t.Fatal(err)
	}
	return run
}

// Try is [Rig.Do] for one command, in a checkout that has to be set up.
func (r *Rig) Try(order lab.Order) lab.Trial {
	r.t.Helper()
	run := r.Do(order)
	if run.Setup != nil {
		r.t.Fatal(run.Setup)
	}
	return run.Trials[0]
}

// Count returns the size of a file in Out, to which commands add a byte each time that they run.
func (r *Rig) Count(name string) int {
	content, _ := os.ReadFile(filepath.Join(r.Out, name)) // none has run
	return len(content)
}
