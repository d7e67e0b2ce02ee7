package gemini

import (
	_ "embed"
	"errors"

	"github.com/dojo/dojo/internal/agent"
)

//go:embed reply.toml
var noTools []byte

// LaunchReply implements [agent.Responder].
func (adapter) LaunchReply(req agent.Request, rec *agent.Record) (agent.Launch, error) {
	system, putErr := req.Put("gemini-system.md", []byte(req.System))
	l, err := launch(req, rec, noTools, req.Message())
	l.Env = append(l.Env, "GEMINI_SYSTEM_MD="+system)
	return l, errors.Join(putErr, err)
}
