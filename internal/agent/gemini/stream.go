package gemini

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An event is one line of `--output-format stream-json`.
type event struct {
	Type, Role, Content, Status, Output string
	Message                             string
	Session                             string `json:"session_id"`
	Tool                                string `json:"tool_name"`
	Call                                string `json:"tool_id"`
	Parameters                          json.RawMessage
	Error                               struct{ Message string }
	// Stats are the run's own, and the total includes what was cached.
	Stats struct {
		Total  int64 `json:"total_tokens"`
		Cached int64
	}
}

const (
	// exitNoLogin is the exit code when there is nothing to log in with.
	exitNoLogin = 41
	// longestMessage bounds the pieces that are joined into one turn.
	longestMessage = 1 << 20
)

var (
	// Google refuses a wrong key with 400. A refused connection and an unknown model give no status.
	noModel     = lazy.New(`(?i)API Error.* not found`)
	badKey      = lazy.New(`API_KEY_INVALID|API key (not valid|expired)`)
	unreachable = lazy.New(`fetch failed|ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN`)
)

// A stream follows the events of one run.
type stream struct {
	rec *agent.Record
	// tools names the tool of each call that awaits its result.
	tools map[string]string
	// message is the text that is still arriving.
	message strings.Builder
	// problem is the last error reported, and failed says that the run ended on one.
	problem string
	failed  bool
}

func (s *stream) handle(e event) {
	switch e.Type {
	case "init":
		s.rec.Session = e.Session
	case "message":
		if e.Role == "assistant" {
			s.message.WriteString(e.Content)
		}
		if s.message.Len() > longestMessage {
			s.flush()
		}
	case "tool_use":
		s.flush()
		s.tools[e.Call] = e.Tool
		s.rec.Add(agent.ToolUse, e.Tool, agent.ToolText(e.Parameters))
	case "tool_result":
		s.rec.Add(agent.ToolResult, s.tools[e.Call], cmp.Or(e.Output, e.Error.Message))
		delete(s.tools, e.Call)
	case "error":
		s.problem = e.Message
	case "result":
		s.flush()
		s.rec.Tokens(e.Stats.Total - e.Stats.Cached)
		s.failed = e.Status != "success"
		if s.failed {
			s.problem = cmp.Or(e.Error.Message, s.problem, e.Status)
			s.rec.End(agent.Crashed, "gemini failed: "+s.problem)
		} else {
			s.rec.Done("")
		}
	}
}

func (s *stream) flush() {
	if s.message.Len() > 0 {
		s.rec.Final = s.message.String()
		s.rec.Add(agent.Text, "", s.rec.Final)
		s.message.Reset()
	}
}

// exit finds a provider's fault in the exit code, which is the HTTP status modulo 256.
func (s *stream) exit(code int) {
	s.flush()
	switch status := 256 + code; {
	case code == exitNoLogin:
		s.rec.Fail(agent.LoginFault(program, "it has no usable login", loginFix))
	case !s.failed:
		// Without a final event, such a code means a signal.
	case status == http.StatusUnauthorized || status == http.StatusForbidden || badKey.MatchString(s.problem):
		s.rec.Fail(agent.LoginFault(program, s.problem, loginFix))
	case status == http.StatusTooManyRequests:
		s.rec.Fail(agent.QuotaFault(program, s.problem, time.Time{}))
	case noModel.MatchString(s.problem):
		s.rec.Fail(agent.ModelFault(program, s.problem))
	case status >= http.StatusInternalServerError || unreachable.MatchString(s.problem):
		s.rec.Fail(agent.OutageFault(program, s.problem))
	}
}
