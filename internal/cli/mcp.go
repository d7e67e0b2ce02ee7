package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/mcp"
	"github.com/dojo/dojo/internal/sys/proc"
)

type mcpOptions struct{ agent, socket string }

func (s *session) newMCP() *cobra.Command {
	var opts mcpOptions
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve dojo's tools to an agent, over standard I/O",
		Long: `Speak the Model Context Protocol on standard input and output. A connected agent
can work on projects, think, check, verify, spawn an agent for a task, or claim
one and do it. Accepting, rejecting and trusting stay with you.

Register it once, with the line for your agent below.`,
		Example: "  claude mcp add --scope user dojo -- dojo mcp\n" +
			"  codex mcp add dojo -- dojo mcp\n" +
			"  gemini mcp add --scope user dojo dojo mcp",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.mcp(cmd.Context(), opts) },
	}
	cmd.Flags().StringVar(&opts.agent, "agent", "", "the `NAME` of the agent that agent_spawn starts (default: work.agent)")
	cmd.Flags().StringVar(&opts.socket, "socket", "", "relay to the dojo that listens at `PATH`, as the agents that it starts do")
	cmd.Flag("socket").Hidden = true
	return cmd
}

func (s *session) mcp(ctx context.Context, opts mcpOptions) error {
	s.json = false // standard output carries only the protocol
	if s.canAsk() {
		s.err.linef("This is a server for an agent to start: see `dojo mcp --help`. Interrupt to stop.")
	}
	if socket := cmp.Or(opts.socket, proc.Getenv(s.app.Env, agent.SocketVariable)); socket != "" {
		return mcp.Relay(ctx, socket, s.in, s.out.w)
	}
	if opts.agent != "" {
		if _, err := s.app.Chooser(ctx, app.AgentFlags{Agent: opts.agent}, nil); err != nil {
			return err
		}
	}
	return mcp.Serve(ctx, s.app, mcp.Options{
		Version: version(), Agent: opts.agent, Task: s.app.OwnTask(ctx), Actor: proc.Getenv(s.app.Env, "DOJO_ACTOR"),
	}, io.NopCloser(s.in), nopWriteCloser{s.out.w})
}

// serveAgent gives the agent of a task its tools.
func serveAgent(ctx context.Context, a *app.App, taskID, dir string) (agent.Tools, func(), error) {
	return mcp.Host(ctx, a, mcp.Options{Version: version(), Task: taskID}, dir)
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }
