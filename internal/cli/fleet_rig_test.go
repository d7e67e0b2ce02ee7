package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

// A team is a user whose repository has a bare remote, and whose tasks are on PostgreSQL.
type team struct {
	*user
	server *dbtest.Server
	remote string
	shared *task.Shared
	store  *task.Store
}

// maker is an agent that adds a file. While out/hold-MACHINE exists, it says so in out/held-MACHINE and waits.
const maker = `out=$WORK/out
echo "+$DOJO_TASK" >>"$out/log"
[ -e "$out/hold-$MACHINE" ] && echo "$DOJO_TASK" >>"$out/held-$MACHINE"
while [ -e "$out/hold-$MACHINE" ]; do sleep 0.05; done
echo "Made on $MACHINE." >"$DOJO_TASK.md"
echo "-$DOJO_TASK" >>"$out/log"`

func newTeam(t *testing.T, agent string, files map[string]string) *team {
	t.Parallel()
	m := &team{user: newUser(t, agent, files), server: dbtest.Start(t, "fsync = off")}
	m.remote = filepath.Join(m.dir, "remote.git")
	m.sh("git init -q --bare ../remote.git && git remote add origin ../remote.git && git push -q -u origin main")
	m.env = append(m.env, "DOJO_DATABASE_URL="+m.server.URL)
	shared, err := task.Connect(t.Context(), m.server.URL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = shared.Close() })
	_, key := git.Locate(m.remote, "")
	m.shared, m.store = shared, shared.Store(key)
	return m
}

// machine returns a user with a home of their own, whose settings begin as the team's.
func (m *team) machine(name string, env ...string) *user {
	home := filepath.Join(m.dir, name)
	m.sh("cp -R ../home ../" + name)
	return &user{m.t, m.dir, home, slices.Concat(m.env, []string{"HOME=" + home, "DOJO_HOME=" + home + "/dojo", "MACHINE=" + name}, env)}
}

// clone returns a user on another machine, in a clone of their own.
func (m *team) clone(name string, env ...string) *user {
	u := m.machine(name, env...)
	u.sh("git clone -q file://" + m.remote + " repo")
	u.repo += "/repo"
	return u
}

// A process is a dojo in the background.
type process struct {
	*exec.Cmd
	t   *testing.T
	log string
}

func (u *user) start(args ...string) *process {
	log, err := os.CreateTemp(u.dir, "log")
	if err != nil {
		u.t.Fatal(err)
	}
	defer log.Close()
	p := &process{u.command("dojo", args...), u.t, log.Name()}
	p.Stdout, p.Stderr = log, log
	if err := p.Start(); err != nil {
		u.t.Fatal(err)
	}
	u.t.Cleanup(func() {
		if _ = p.Wait(); u.t.Failed() {
			u.t.Logf("dojo %q said:\n%s", args, p.output())
		}
	})
	return p
}

// worker starts one for the team's remote, and waits until it takes tasks.
func (m *team) worker(on *user, args ...string) *process {
	p := on.start(append([]string{"worker", "--repo", "file://" + m.remote}, args...)...)
	p.await("Taking tasks")
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

func (p *process) await(text string) {
	p.t.Helper()
	if !eventually(func() bool { return strings.Contains(p.output(), text) }) {
		p.t.Fatalf("%q never said %q", p.Args, text)
	}
}

func (p *process) signal(sig syscall.Signal) {
	if err := p.Process.Signal(sig); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) exits(code int) {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%q ended with %v, want exit code %d", p.Args, err, code)
	}
}

func (p *process) drain() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	p.exits(0)
}

func (m *team) add(n int) (ids []string) {
	for i := range n {
		added, err := m.store.Add(m.t.Context(), task.Task{Type: task.Request, Title: fmt.Sprint("Write page ", i), Posture: "fixer", Origin: task.FromPerson})
		if err != nil {
			m.t.Fatal(err)
		}
		ids = append(ids, added.ID)
	}
	return ids
}

func (m *team) get(id string) task.Task {
	t, err := m.store.Get(m.t.Context(), id)
	if err != nil {
		m.t.Fatal(err)
	}
	return t
}

func (m *team) await(what string, done func() bool) {
	m.t.Helper()
	if !eventually(done) {
		m.t.Fatal("it never came to pass that " + what)
	}
}

func (m *team) awaitStatus(id string, status task.Status) {
	m.t.Helper()
	m.await(id+" is "+string(status), func() bool { return m.get(id).Status == status })
}

// hold makes the agents on a machine wait until release is called. held returns the first task that one waits in.
func (m *team) hold(machine string) (held func() string, release func()) {
	file := filepath.Join(m.dir, "out", "hold-"+machine)
	write(m.t, file, "")
	return func() string {
		m.await("an agent waits on "+machine, func() bool { return len(m.outLines("held-"+machine)) > 0 })
		return m.outLines("held-" + machine)[0]
	}, func() { _ = os.Remove(file) }
}

// branches maps the remote's branches of dojo's to their commits.
func (m *team) branches() map[string]string {
	branches := map[string]string{}
	for line := range strings.Lines(m.sh("git -C " + m.remote + " for-each-ref --format='%(refname:short) %(objectname)' refs/heads/dojo")) {
		name, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		branches[name] = commit
	}
	return branches
}
