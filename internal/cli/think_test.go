package cli_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/think/packet"
)

const reflection = `{"summary": "You want\u001b[2J both.", "pattern": "p", "assumptions": ["It will sell"], "tensions": [], "reframes": ["r"]}`

// newThinker returns a user who is in no repository.
func newThinker(t *testing.T, env ...string) *user {
	dir := t.TempDir()
	return &user{t, dir, dir, append(isolated(t, dir), env...)}
}

func (u *user) onlySession() packet.Session {
	u.t.Helper()
	sessions, err := packet.Store{Dir: filepath.Join(u.dir, "home/dojo/sessions")}.List(func(err error) { u.t.Error(err) })
	if err != nil || len(sessions) != 1 {
		u.t.Fatalf("%d sessions, %v", len(sessions), err)
	}
	return sessions[0]
}

func TestProcessesThinkingInOneSessionLoseNoTurn(t *testing.T) {
	t.Parallel()
	const processes = 12
	model := modeltest.New(t, slices.Repeat([]modeltest.Step{modeltest.Say(reflection)}, processes+1)...)
	u := newThinker(t, model.DeepSeekEnv()...)
	if out := u.sh("dojo think Start"); !strings.Contains(out, "You want[2J both.") {
		t.Errorf("the reply is %q", out)
	}
	var all sync.WaitGroup
	for i := range processes {
		all.Go(func() {
			if out, err := u.command("dojo", "think", "--continue", "--mode=mirror", fmt.Sprint("--perspective=idea ", i), fmt.Sprint("message ", i)).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	all.Wait()
	s := u.onlySession()
	answered := map[string]bool{}
	for _, turn := range s.Turns {
		if turn.Reply != "" {
			answered[turn.Message] = true
		}
	}
	if p := s.Packet; len(answered) != processes+1 || len(p.UserPerspectives()) != processes || len(p.Notes(packet.Mirror)) != processes+1 || p.TraceSummary.TokensTotal != 1250*(processes+1) {
		t.Errorf("answered %v in %+v", answered, p)
	}
}

func TestWhenEveryModelFailsTheWorksheetComesWithEachCause(t *testing.T) {
	t.Parallel()
	first, second := modeltest.New(t, modeltest.Fail(http.StatusPaymentRequired)), modeltest.New(t)
	u := newThinker(t, slices.Concat(first.DeepSeekEnv(), second.OpenAIEnv(), []string{"OPENAI_API_KEY=sk-not-the-right-key"})...)
	stderr := u.dojo(3, "think", "Help me focus").stderr
	s := u.onlySession()
	if !strings.Contains(stderr, "deepseek-flash: HTTP 402") || !strings.Contains(stderr, "gpt-6-luna: HTTP 401") || strings.Contains(fmt.Sprint(stderr, s), "sk-not") {
		t.Error(stderr)
	}
	if turn := s.Turns[0]; turn.Source != "offline" || turn.Mode != packet.Gardener || len(s.Packet.Perspectives) > 0 {
		t.Errorf("%+v", s)
	}
}

func TestClaudeThinksWhenNamedAndNotWhenMerelyFound(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say("```json\n"+reflection+"\n```"))
	env := model.Env(t, "claude")
	u := newThinker(t, env...)
	u.dojo(0, "think", "Hello")
	u.dojo(0, "think", "--continue", "--agent", "claude", "Hello again")
	if s := u.onlySession(); s.Turns[0].Source != "offline" || s.Turns[1].Source != "claude" || s.Packet.TraceSummary.CostTotal == 0 || len(s.Packet.Assumptions) != 1 {
		t.Errorf("%+v", s)
	}
}
