package agenttest

import (
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
)

// Recordings gives the exit code of each recorded case. The output of the case
// "401" is testdata/401.jsonl. Every CLI has the cases of [Replay].
type Recordings map[string]int

// Request returns a request in whose environment the CLI prints a recording.
func (r Recordings) Request(t *testing.T, a agent.Adapter, name string) agent.Request {
	t.Helper()
	code, ok := r[name]
	if !ok {
		t.Fatalf("there is no recording %q", name)
	}
	return StandIn(t, a.Name(), fmt.Sprintf("cat %s; exit %d", recording(t, name), code))
}

// recording returns the path of a case's output, quoted for the shell.
func recording(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// Usage is what the recordings "success" and "resume" each used by themselves.
type Usage struct {
	Tokens, ResumeTokens int64
	USD, ResumeUSD       float64
}

// Replay checks what an adapter makes of its CLI's recorded output.
func Replay(t *testing.T, a agent.Adapter, recordings Recordings, usage Usage) {
	t.Helper()
	runAll(t, replay{a, recordings, usage}.cases())
}

// ReplayDialogue is [Replay] for an [agent.Program] that waits to be asked before it says more.
// forgetful is a script that plays $SUCCESS, unless it is asked to resume the session "forgotten".
func ReplayDialogue(t *testing.T, a agent.Adapter, recordings Recordings, usage Usage, forgetful string) {
	t.Helper()
	s := replay{a, recordings, usage}
	cases := s.cases()
	cases["starts afresh when resuming fails"] = func(t *testing.T) { s.startsAfresh(t, forgetful) }
	cases["says how to install a missing CLI"] = s.missingProgram
	runAll(t, cases)
}

func (s replay) cases() map[string]func(*testing.T) {
	return map[string]func(*testing.T){
		"captures the conversation":          s.conversation,
		"charges a resumed run only its own": s.resume,
		"recognises faults":                  s.faults,
		"sees through a false success":       s.falseSuccess,
		"survives strange output":            s.strangeOutput,
		"stops at a token budget":            s.tokenBudget,
		"stops a CLI that outlives its end":  s.lingering,
		"starts afresh when resuming fails":  s.lostSession,
		"says how to install a missing CLI":  s.missing,
	}
}

func runAll(t *testing.T, cases map[string]func(*testing.T)) {
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

type replay struct {
	agent.Adapter
	recordings Recordings
	usage      Usage
}

const recordedFinal = "Fixed the greeting and committed."

func (s replay) play(t *testing.T, name string) Outcome {
	return Run(t, s, s.recordings.Request(t, s, name))
}

// script runs a stand-in in which $SUCCESS is the path of that recording.
func (s replay) script(t *testing.T, script string) agent.Request {
	return StandIn(t, s.Name(), "SUCCESS="+recording(t, "success")+"\n"+script)
}

func (s replay) conversation(t *testing.T) {
	o := s.play(t, "success")
	o.Want(t, agent.Finished)
	if o.Final != recordedFinal || o.Session == "" || o.Detail != "" {
		t.Errorf("got %+v", o.Result)
	}
	if !o.Has(agent.Text, "Looking at the repo.") || !o.Has(agent.ToolUse, "cd sub && ls") ||
		!o.Has(agent.ToolUse, "new.txt") || !o.Has(agent.ToolResult, "oops") || o.Has(agent.Text, "and commit.") {
		t.Errorf("got the turns %q", o.texts())
	}
	for i, turn := range o.Turns[1:] {
		before := o.Turns[i]
		if turn.Tokens < before.Tokens || turn.Kind == agent.ToolResult && (turn.Tool == "" || turn.Tool != before.Tool) {
			t.Errorf("%+v follows %+v", turn, before)
		}
	}
}

func (s replay) resume(t *testing.T) {
	first := s.play(t, "success")
	req := s.recordings.Request(t, s, "resume")
	req.Previous = &first.Result
	second := Run(t, s, req)
	second.Want(t, agent.Finished)
	s.wantUsage(t, first, s.usage.Tokens, s.usage.USD)
	s.wantUsage(t, second, s.usage.ResumeTokens, s.usage.ResumeUSD)
}

func (s replay) wantUsage(t *testing.T, o Outcome, tokens int64, usd float64) {
	t.Helper()
	if o.Tokens != tokens || (o.CostUSD != nil) != s.ReportsCost() {
		t.Errorf("got %d tokens and the cost %v, want %d tokens", o.Tokens, o.CostUSD, tokens)
	}
	if o.CostUSD != nil && math.Abs(*o.CostUSD-usd) > 1e-9 {
		t.Errorf("got $%v, want $%v", *o.CostUSD, usd)
	}
}

func (s replay) faults(t *testing.T) {
	for name, kind := range map[string]agent.FaultKind{
		"401": agent.Login, "nologin": agent.Login, "429": agent.Quota, "quota": agent.Quota, "500": agent.Outage,
	} {
		o := s.play(t, name)
		if o.Ending != agent.Faulted || o.Fault.Kind != kind || !strings.HasPrefix(o.Fault.Message, s.Name()) || o.Final != "" {
			t.Errorf("%s: got %+v with %+v, want a %s fault", name, o.Result, o.Fault, kind)
		}
	}
}

func (s replay) falseSuccess(t *testing.T) {
	for name, o := range map[string]Outcome{
		"empty reply":    s.play(t, "empty"),
		"killed":         s.play(t, "sigterm"),
		"no final event": Run(t, s, s.script(t, `sed '$d' "$SUCCESS"`)),
		"bad exit":       Run(t, s, s.script(t, `cat "$SUCCESS"; exit 173`)),
	} {
		if o.Ending != agent.Crashed || o.Detail == "" {
			t.Errorf("%s: got %+v, want a crash", name, o.Result)
		}
	}
}

func (s replay) strangeOutput(t *testing.T) {
	// One line is too long to hold, one is merely long, and the last has no newline.
	req := s.script(t, `
		printf '%s\n' 'not json' '' 'null' '[1]' '{"type":"novel","message":7,"item":[],"error":1}' '{"type":'
		head -c 40000000 /dev/zero; echo
		printf %s "$(awk 'BEGIN { s = "x"; while (length(s) < 3000000) s = s s }
			{ sub(/oops\\n"|oops"/, "first " s " " ENVIRON["MY_TOKEN"] "\""); print }' "$SUCCESS")"`)
	req.Env = append(req.Env, "MY_TOKEN=very-secret-value")
	o := Run(t, s, req)
	o.Want(t, agent.Finished)
	if o.Final != recordedFinal || !o.Has(agent.ToolResult, "first xxx") || !o.Has(agent.ToolResult, "xxx [masked]") {
		t.Errorf("got the turns %.60q", o.texts())
	}
	for _, turn := range o.Turns {
		if len(turn.Text) > agent.MaxText {
			t.Errorf("a turn has %d bytes", len(turn.Text))
		}
	}
}

func (s replay) tokenBudget(t *testing.T) {
	req := s.script(t, `sed '$d' "$SUCCESS"; exec sleep 300`)
	req.BudgetTokens = 20
	o := Run(t, s, req)
	o.Want(t, agent.OverBudget)
	if o.Tokens <= req.BudgetTokens || o.Session == "" {
		t.Errorf("got %+v", o.Result)
	}
}

func (s replay) lingering(t *testing.T) {
	req := s.script(t, `cat "$SUCCESS"; exec sleep 3000`)
	req.Timeout = 0
	Run(t, s, req).Want(t, agent.Finished)
}

func (s replay) lostSession(t *testing.T) {
	s.startsAfresh(t, `case "$*" in *forgotten*) exit 1;; esac; grep -q 'Fix the greeting' && cat "$SUCCESS"`)
}

func (s replay) startsAfresh(t *testing.T, script string) {
	req := s.script(t, script)
	req.Previous, req.Followup = &agent.Result{Session: "forgotten", SessionUSD: 0.01, SessionTokens: 100}, "Try again."
	o := Run(t, s, req)
	o.Want(t, agent.Finished)
	s.wantUsage(t, o, s.usage.Tokens, s.usage.USD)
}

func (s replay) missing(t *testing.T) {
	req := request(t, t.TempDir(), []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()})
	p := s.Probe(t.Context(), req.Env)
	if p.Name != s.Name() || p.Found || p.LoggedIn || !strings.Contains(p.Fix, "install") {
		t.Errorf("got %+v", p)
	}
	if _, err := agent.Run(t.Context(), s, req); !errors.Is(err, exec.ErrNotFound) || !strings.HasSuffix(err.Error(), p.Fix) {
		t.Errorf("got %v, want an error that gives the fix", err)
	}
}

func (s replay) missingProgram(t *testing.T) {
	req := request(t, t.TempDir(), []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()})
	if p := s.Probe(t.Context(), req.Env); p.Name != s.Name() || p.Found || p.LoggedIn || !strings.Contains(p.Fix, "install") {
		t.Errorf("got %+v", p)
	}
	Run(t, s, req).WantFault(t, agent.Startup, "install")
}
