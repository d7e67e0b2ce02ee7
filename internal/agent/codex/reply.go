package codex

import (
	"strings"

	"github.com/dojo/dojo/internal/agent"
)

// LaunchReply implements [agent.Responder]. No flag takes away Codex's tool for
// patches, so its read-only sandbox is what keeps that from writing.
func (adapter) LaunchReply(req agent.Request, rec *agent.Record) (agent.Launch, error) {
	system, err := req.Put("codex-system.md", []byte(req.System))
	args := []string{program, "exec", "--json", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only", "--ignore-rules"}
	for _, setting := range []string{
		"model_instructions_file=" + quote(system), `approval_policy="never"`, `web_search="disabled"`,
		"agents.enabled=false", "skills.include_instructions=false", "project_doc_max_bytes=0",
	} {
		args = append(args, "-c", setting)
	}
	for _, feature := range []string{
		"shell_tool", "view_image", "multi_agent", "goals", "sleep_tool", "apps", "plugins", "hooks",
		"daemon_auto_start", "unbounded_connection_retries",
	} {
		args = append(args, "--disable", feature)
	}
	args = append(args, req.ModelFlag()...)
	return agent.Launch{
		Args:   append(args, "-"),
		Env:    environment(req.Env),
		Stdin:  strings.NewReader(req.Message()),
		Stdout: agent.Events(newStream(req, rec).handle),
	}, err
}
