package codex

import (
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Codex gives no error codes, so its wording is all there is to go by.
var (
	loginWords = lazy.New(`(?i)status:? 401|(sign|log) in again|missing environment variable`)
	quotaWords = lazy.New(`(?i)status:? 429|(usage|rate) limit|quota exceeded|out of credits|upgrade to plus`)
	// A 404 from a WebSocket's address only makes Codex fall back to HTTP.
	modelWords  = lazy.New(`(?is)status:? 404.*url: https?:|model.{0,80} (does not exist|is not supported)`)
	outageWords = lazy.New(`(?i)status:? 5\d\d|high demand|at capacity|stream disconnected|` +
		`error sending request|connection failed|timed out`)
	resetWords = lazy.New(`(?i)try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)`)
)

// classify recognises a provider's fault in one of Codex's error messages.
func classify(message, loginFix string, now time.Time) (agent.Fault, bool) {
	switch {
	case loginWords.MatchString(message):
		return agent.LoginFault(program, message, loginFix), true
	case quotaWords.MatchString(message):
		return agent.QuotaFault(program, message, resetTime(message, now)), true
	case modelWords.MatchString(message):
		return agent.ModelFault(program, message), true
	case outageWords.MatchString(message):
		return agent.OutageFault(program, message), true
	}
	return agent.Fault{}, false
}

// resetTime reads "try again at 3:04 PM", which is local time and has a date
// unless it is today. The seconds are left off, so the result is rounded up.
func resetTime(message string, now time.Time) time.Time {
	match := resetWords.FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	date := now.Format("Jan 2 2006")
	if match[1] != "" {
		date = match[1] + " " + match[2]
	}
	at, err := time.ParseInLocation("Jan 2 2006 3:04 PM", date+" "+match[3], now.Location())
	if err != nil {
		return time.Time{}
	}
	return at.Add(time.Minute)
}
