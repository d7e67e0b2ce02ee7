package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/agent"
)

// An event is one line of `--output-format stream-json`.
type event struct {
	Type, Subtype string
	Session       string `json:"session_id"`

	// Of "assistant" and "user". An Error means that the message is Claude Code's own.
	Message struct {
		ID      string
		Content []block
		Usage   usage
	}
	Error string

	// Of "system/api_retry".
	Attempt     int
	RetryStatus int `json:"error_status"`

	// Of "rate_limit_event".
	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// Of "result". The cost is the conversation's and the usage is the run's.
	Result  string
	Errors  []string
	IsError bool     `json:"is_error"`
	Status  int      `json:"api_error_status"`
	Cost    *float64 `json:"total_cost_usd"`
	Turns   int      `json:"num_turns"`
	Usage   usage
	Denials []struct {
		Tool string `json:"tool_name"`
	} `json:"permission_denials"`
}

type block struct {
	Type, Text, Thinking, ID, Name string
	Input, Content                 json.RawMessage
	Call                           string `json:"tool_use_id"`
	IsError                        bool   `json:"is_error"`
}

type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (u usage) tokens() int64 { return u.Input + u.CacheWrite + u.Output }

// A stream follows the events of one run.
type stream struct {
	req agent.Request
	rec *agent.Record
	// calls holds the tool uses that await their result.
	calls map[string]agent.Turn
	// message is the last one whose usage is counted in tokens.
	message string
	tokens  int64
	// apiError names the last failure of the API, and resets is the end of a spent quota.
	apiError string
	resets   time.Time
	// unreachable holds from a request that got no HTTP status until the model next answers.
	unreachable bool
}

func newStream(req agent.Request, rec *agent.Record) *stream {
	return &stream{req: req, rec: rec, calls: map[string]agent.Turn{}}
}

func (s *stream) handle(e event) {
	switch {
	case e.Type == "system" && e.Subtype == "init":
		s.rec.Session = e.Session
	case e.Subtype == "api_retry" && e.RetryStatus == http.StatusUnauthorized && e.Attempt > 1:
		// The first retry may be the one that carries a renewed token.
		s.rec.Fail(agent.LoginFault(program, "the API answers 401", loginFix))
	case e.Subtype == "api_retry":
		s.unreachable = e.RetryStatus == 0
	case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
		// This is not yet a fault: the plan may go on to paid extra usage.
		s.resets = time.Unix(e.RateLimit.ResetsAt, 0)
	case e.Type == "assistant" && e.Error != "":
		s.apiError = e.Error
	case e.Type == "assistant":
		s.assistant(e)
	case e.Type == "user":
		s.toolResults(e.Message.Content)
	case e.Type == "result":
		s.result(e)
	}
}

func (s *stream) assistant(e event) {
	s.apiError, s.unreachable = "", false
	// Each block of a message comes on its own line, which repeats the usage.
	if e.Message.ID != s.message {
		s.message = e.Message.ID
		s.tokens += e.Message.Usage.tokens()
		s.rec.Tokens(s.tokens)
	}
	for _, b := range e.Message.Content {
		switch b.Type {
		case "thinking":
			s.rec.Add(agent.Thinking, "", b.Thinking)
		case "text":
			s.rec.Final = b.Text
			s.rec.Add(agent.Text, "", b.Text)
		case "tool_use":
			call := agent.Turn{Tool: b.Name, Text: agent.ToolText(b.Input)}
			s.calls[b.ID] = call
			s.rec.Add(agent.ToolUse, call.Tool, call.Text)
		}
	}
}

func (s *stream) toolResults(blocks []block) {
	for _, b := range blocks {
		if b.Type != "tool_result" {
			continue
		}
		call := s.calls[b.Call]
		delete(s.calls, b.Call)
		if call.Tool == "Bash" && !b.IsError {
			s.rec.Cwd = follow(call.Text, s.rec.Cwd, s.req.Dir)
		}
		s.rec.Add(agent.ToolResult, call.Tool, resultText(b.Content))
	}
}

// resultText reads content that is either a string or a list of blocks.
func resultText(content json.RawMessage) (text string) {
	var blocks []block
	if json.Unmarshal(content, &text) != nil && json.Unmarshal(content, &blocks) == nil {
		for _, b := range blocks {
			text += cmp.Or(b.Text, "["+b.Type+"]") + "\n"
		}
	}
	return text
}

// result reads the final event, whose subtype is "success" even when the API failed.
func (s *stream) result(e event) {
	s.rec.Tokens(max(s.tokens, e.Usage.tokens()))
	if e.Cost != nil {
		s.rec.SessionCost(*e.Cost)
	}
	cause := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
	switch {
	case e.Subtype == "error_max_budget_usd":
		s.rec.End(agent.OverBudget, fmt.Sprintf("the agent spent its budget of $%.2f", s.req.BudgetUSD))
	case !e.IsError && e.Turns == 0:
		s.rec.End(agent.Crashed, "claude ended without asking the model")
	case !e.IsError:
		s.rec.Final = e.Result
		s.rec.Done(denials(e))
	case s.apiError == "authentication_failed" || e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		s.rec.Fail(agent.LoginFault(program, cause, loginFix))
	case s.apiError == "rate_limit" || s.apiError == "billing_error" || e.Status == http.StatusTooManyRequests:
		s.rec.Fail(agent.QuotaFault(program, cause, s.resets))
	case e.Status == http.StatusNotFound:
		s.rec.Fail(agent.ModelFault(program, cause))
	case s.apiError == "server_error" || e.Status >= http.StatusInternalServerError || s.unreachable:
		s.rec.Fail(agent.OutageFault(program, cause))
	default:
		s.rec.End(agent.Crashed, "claude failed: "+cause)
	}
}

func denials(e event) string {
	var tools []string
	for _, denial := range e.Denials {
		tools = append(tools, denial.Tool)
	}
	if len(tools) == 0 {
		return ""
	}
	slices.Sort(tools)
	return "claude denied the agent a use of " + strings.Join(slices.Compact(tools), ", ")
}
