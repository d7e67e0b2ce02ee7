package acp

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// authRequired is the protocol's one code for a fault of the provider. For the rest, agents pass on the provider's words.
const authRequired = -32000

// status goes before an HTTP status, to tell it from any other number.
const status = `(?:status|code|error|http)\W{0,4}`

var (
	quotaWords = lazy.New(`(?i)` + status + `(?:402|429)\b|too many requests|payment required|(?:usage|rate|key).?limit|quota|` +
		`resource.exhausted|credit balance|(?:insufficient|more|out of) (?:credits|balance|funds)`)
	loginWords = lazy.New(`(?i)` + status + `40[13]\b|unauthori[sz]ed|unauthenticated|authentication|not logged in|` +
		`(?:invalid|incorrect|missing|no) (?:x-)?(?:api.?key|bearer token|auth credentials)|user not found|` +
		`(?:api.?key|token) (?:is |has )?(?:missing|invalid|not valid|expired)`)
	outageWords = lazy.New(`(?i)` + status + `5\d\d\b|internal server error|bad gateway|service unavailable|gateway time|overloaded|` +
		`at capacity|(?:cannot|unable to|failed to) connect|fetch failed|connection (?:error|refused|reset|closed)|` +
		`ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN`)
)

// classify recognises a provider's fault in an error.
func (s *session) classify(e *protocol.RequestError) (agent.Fault, bool) {
	name, cause := s.program.Agent, describe(e)
	// Some agents give the HTTP status as the code.
	switch words := fmt.Sprintf("code %d: %s", e.Code, cause); {
	case quotaWords.MatchString(words):
		return agent.QuotaFault(name, cause, time.Time{}), true
	case e.Code == authRequired || loginWords.MatchString(words):
		return agent.LoginFault(name, cause, s.loginFix()), true
	case outageWords.MatchString(words):
		return agent.OutageFault(name, cause), true
	}
	return agent.Fault{}, false
}

// loginFix passes on how the agent says to log in. dojo tries none of those ways, since any may open a browser.
func (s *session) loginFix() string {
	var ways []string
	for _, method := range s.logins {
		if way := method.Agent; way != nil {
			ways = append(ways, *cmp.Or(way.Description, &way.Name))
		}
	}
	fix := fmt.Sprintf("name a valid key in `env` under [agents.%s], or log in with the program itself", s.program.Agent)
	if len(ways) == 0 {
		return fix
	}
	return fix + " (" + strings.Join(ways, "; ") + ")"
}

func describe(e *protocol.RequestError) string {
	if len(e.Data) == 0 || string(e.Data) == "null" {
		return e.Message
	}
	return e.Message + " " + string(e.Data)
}
