package cli_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

const (
	slugReport = "Runs of spaces give runs of hyphens"
	// overfit mends pairs of spaces alone, and mendSlug any run.
	overfit = `echo 'def slug(t): return t.replace("  ", " ").replace(" ", "-")' >slug.py
printf 'import unittest, slug\nclass T(unittest.TestCase):\n    def test_two(self): assert slug.slug("a  b") == "a-b"\n' >test_runs.py`
	mendSlug = `echo 'def slug(t): return "-".join(t.split())' >slug.py`
	fairExam = `import unittest, slug
class Exam(unittest.TestCase):
    def test_exam_a_shown(self): assert slug.slug("a   b") == "a-b"
    def test_exam_b_hidden(self): assert slug.slug("x     y") == "x-y"
`
	wrongExam = `import unittest, slug
class Exam(unittest.TestCase):
    def test_exam_underscore(self): assert slug.slug("a  b") == "a_b"
`
)

func slugFiles() map[string]string {
	return map[string]string{
		"slug.py":           "def slug(t): return t.replace(' ', '-')\n",
		"test_slug.py":      "import unittest, slug\nclass T(unittest.TestCase):\n    def test_one(self): assert slug.slug('a b') == 'a-b'\n",
		".dojo/config.toml": "[verify]\ncommands = ['python3 -m unittest']\n",
	}
}

// twoVendors has the real Claude Code and the real Codex, each on a scripted model of its own.
func twoVendors(t *testing.T) (u *user, claude, codex *modeltest.Server) {
	t.Parallel()
	claude, codex = modeltest.New(t), modeltest.New(t)
	first, second := claude.Env(t, "claude"), codex.Env(t, "codex")
	u = newUser(t, "", slugFiles())
	u.sh("git config user.name Test && git config user.email test@example.com")
	u.env = append(append(append(u.env, first...), second...), "PATH="+proc.Getenv(first, "PATH")+":"+proc.Getenv(second, "PATH"))
	return u, claude, codex
}

func TestTwoRealCLIsPlayFixerAndExaminer(t *testing.T) {
	u, claude, codex := twoVendors(t)
	// With the user's consent to another vendor's CLI, that one examines unasked.
	u.sh(`mkdir -p "$DOJO_HOME/consent" && echo yes >"$DOJO_HOME/consent/codex"`)
	work := func() task.Task {
		u.dojo(0, "task", "add", slugReport)
		return u.dojo(0, "work", "--agent", "claude").Tasks[0]
	}

	claude.Play(modeltest.Shell(overfit), modeltest.Say("Fixed."), modeltest.Shell(mendSlug), modeltest.Say("Fixed the cause."))
	codex.Play(modeltest.Write("test_exam.py", fairExam), modeltest.Say("Longer runs."))
	got := work()
	if exam := got.Receipt.Exam(); got.Attempts != 2 || !got.Receipt.Clear() || exam.Result != referee.Pass || !strings.Contains(exam.Detail, "codex") {
		t.Fatalf("after an overfit: %+v", got.Receipt)
	}
	if !claude.Saw("test_exam_a_shown") || claude.Saw("test_exam_b_hidden") || !codex.Saw(slugReport) || codex.Saw("test_two") {
		t.Error("the fixer is to hear of one test, and the examiner of the request alone")
	}

	claude.Play(modeltest.Shell(overfit+"\n"+mendSlug), modeltest.Say("Fixed."), modeltest.Say("DISPUTE: hyphens were asked for"))
	codex.Play(modeltest.Write("test_exam.py", wrongExam), modeltest.Say("One test."))
	got = work()
	if concerns := got.Receipt.Concerns; got.Status != task.Completed || len(concerns) != 1 ||
		!strings.Contains(concerns[0].Message, "hyphens were asked for") || !strings.Contains(concerns[0].Evidence, `"a_b"`) {
		t.Fatalf("after a wrong exam: %+v", got.Receipt)
	}

	claude.Play(modeltest.Shell(overfit), modeltest.Say("Fixed."))
	codex.Play(modeltest.Say("ABSTAIN: it gives no example"))
	if exam := work().Receipt.Exam(); exam.Result != referee.Skip || exam.Detail != "not examined: codex abstained: it gives no example" {
		t.Fatalf("after an abstention: %+v", exam)
	}
}

func TestAnExamComesOutOfTheTasksBudget(t *testing.T) {
	u, claude, codex := twoVendors(t)
	codex.Play(modeltest.Shell(overfit+"\n"+mendSlug), modeltest.Say("Fixed."))
	var dither []modeltest.Step
	for range 20 {
		dither = append(dither, modeltest.Shell("echo more >>notes.md"))
	}
	claude.Play(append([]modeltest.Step{modeltest.Shell("cat >test_exam.py <<'END'\n" + fairExam + "END")}, dither...)...)
	u.set("budget_usd_per_task = 0.04")

	u.dojo(0, "task", "add", slugReport)
	got := u.dojo(0, "work", "--agent", "codex", "--examiner", "claude").Tasks[0]
	// The CLI looks at its quarter of the budget after each call, so it may pass that by one.
	if cost := got.ExamCostUSD; cost == nil || *cost < 0.01 || *cost >= 0.02 || *got.CostUSD != *cost {
		t.Fatalf("got %+v", got)
	}
	if got.Attempts != 1 || got.Receipt.Exam().Result != referee.Pass {
		t.Errorf("what it had written by then counts: %+v", got.Receipt)
	}
}

func TestTheNextAgentGoesOnWhenAQuotaIsSpent(t *testing.T) {
	u, claude, codex := twoVendors(t)
	u.env = append(u.env, "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy")
	claude.Play(modeltest.Shell(overfit), modeltest.Quota(time.Now().Add(time.Hour)))
	codex.Play(modeltest.Shell(mendSlug), modeltest.Say("Finished it."))
	u.set(`fallback = ["gemini", "codex"]`, `examiner = "none"`)

	u.dojo(0, "task", "add", slugReport)
	out := u.dojo(0, "work", "--agent", "claude", "--model", "claude-haiku-4-5")
	if got := out.Tasks[0]; got.Agent != "codex" || got.Attempts != 1 || !got.Receipt.Clear() {
		t.Fatalf("got %+v", got)
	}
	if !claude.Saw("claude-haiku-4-5") || codex.Saw("claude-haiku-4-5") || !strings.Contains(out.stderr, "the fallback gemini cannot run") {
		t.Errorf("the model is the first agent's alone, and a fallback that is missing is named:\n%s", out.stderr)
	}
}

// scriptedPair is an examiner, and an agent that waits on its second try for as long as out/hold exists.
const scriptedPair = `if [ "$DOJO_ROLE" = examiner ]; then
echo "$MACHINE-examined" >>"$WORK/out/exams"
cat >test_exam.py <<'END'
` + fairExam + `END
exit
fi
` + overfit + `
grep -q test_exam_a_shown || exit 0
echo shown >>"$WORK/out/shown"
while [ -e "$WORK/out/hold" ]; do sleep 0.05; done
. "$WORK/out/second-try"`

func TestAnExamAndTheChangeThatPassedSurviveACrash(t *testing.T) {
	t.Parallel()
	u := newUser(t, scriptedPair, slugFiles())
	u.sh(`touch ../out/hold && echo 'echo BLOCKED: it cannot be done' >../out/second-try`)
	u.dojo(0, "task", "add", slugReport)
	first := u.start("work", "--agent", "script", "--examiner", "script")
	if !eventually(func() bool { return len(u.outLines("shown")) > 0 }) {
		t.Fatal("the agent was never shown a test")
	}
	first.signal(syscall.SIGKILL)
	_ = first.Wait()

	u.sh("rm ../out/hold")
	got := u.dojo(0, "work", "--agent", "script", "--examiner", "script").Tasks[0]
	if got.Status != task.Completed || got.Receipt.Grade != referee.Proven || len(got.Receipt.Concerns) != 3 {
		t.Fatalf("got %+v\n%+v", got, got.Receipt)
	}
	if exams, shown := u.outLines("exams"), u.outLines("shown"); len(exams) != 1 || len(shown) != 2 {
		t.Errorf("the exam was written %d times, and its test shown %d times", len(exams), len(shown))
	}
}

func TestAnExamTravelsWithItsTask(t *testing.T) {
	m := newTeam(t, scriptedPair, slugFiles())
	write(t, m.dir+"/out/second-try", mendSlug)
	m.sh("touch ../out/hold")
	id := m.dojo(0, "task", "add", slugReport).Task.ID
	m.set(`heartbeat = "200ms"`)
	dying := m.worker(m.machine("one"), "--agent", "script")
	run := m.start("work", "--fleet", "--agent", "script", "--examiner", "script")
	m.await("the agent is shown a test", func() bool { return len(m.outLines("shown")) > 0 })
	dying.signal(syscall.SIGKILL)
	_ = dying.Wait()

	m.sh("rm ../out/hold")
	second := m.worker(m.machine("two"), "--agent", "script")
	run.exits(0)
	second.drain()
	if exam, exams := m.get(id).Receipt.Exam(), m.outLines("exams"); exam.Result != referee.Pass || strings.Join(exams, " ") != "one-examined" {
		t.Fatalf("got %+v from %q", exam, exams)
	}
	if review := m.sh("dojo review"); !strings.Contains(review, "test_exam_b_hidden") {
		t.Errorf("another clone does not show the exam:\n%s", review)
	}
}

func TestAConnectedAgentSeesOneTestOfTheExam(t *testing.T) {
	t.Parallel()
	u := newUser(t, scriptedPair, slugFiles())
	u.set(`examiner = "script"`)
	u.dojo(0, "task", "add", slugReport)
	c := u.connect()
	worktree := c.call("task_claim", `{}`).at("worktree")

	u.sh("cd " + worktree + "\n" + overfit)
	c.call("task_complete", `{}`).want("task.status", "running", "receipt.shown", ".*test_exam_a_shown.*", "receipt.concerns.#", "0", "receipt.doubt", "")
	u.sh("cd " + worktree + "\n" + mendSlug)
	c.call("task_complete", `{}`).want("task.status", "completed", "receipt.gates.8.detail", "it passes 2 tests.*no sandbox kept.*")
}
