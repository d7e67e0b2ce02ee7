package claude

import (
	"cmp"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

// LaunchReply implements [agent.Responder].
func (adapter) LaunchReply(req agent.Request, rec *agent.Record) (agent.Launch, error) {
	system, err := req.Put("claude-system.md", []byte(req.System))
	// --bare would do much of this, but it ignores a subscription's login.
	args := []string{
		program, "--print", "--output-format", "stream-json", "--verbose", "--system-prompt-file", system,
		"--tools", "", "--safe-mode", "--strict-mcp-config", "--no-session-persistence",
	}
	return agent.Launch{
		Args: append(args, req.ModelFlag()...),
		Env: append(environment(req.Env),
			"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // Else "@path" sends that file, even with no tools.
			"CLAUDE_CODE_MAX_RETRIES="+cmp.Or(proc.Getenv(req.Env, "CLAUDE_CODE_MAX_RETRIES"), "2"),
			"CLAUDE_CODE_TMPDIR="+req.Scratch,
		),
		Stdin:  strings.NewReader(req.Message()),
		Stdout: agent.Events(newStream(req, rec).handle),
	}, err
}
