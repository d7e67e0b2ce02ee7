package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/web"
)

func (s *session) newServe() *cobra.Command {
	var opts web.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Review changes and watch the work in a browser",
		Long: `Serve the dashboard and the HTTP API, and print the address to open. It runs tasks
only when you start them there, and first lands any accepts that an earlier server left.

The dashboard can land code, so every request needs the token in that address.
The token is random unless DOJO_TOKEN sets it. Scripts send it as a bearer token.`,
		Example: `  dojo serve
  DOJO_TOKEN=$(cat token) dojo serve --addr 127.0.0.1:8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.serve(cmd.Context(), opts) },
	}
	cmd.Flags().StringVar(&opts.Addr, "addr", "",
		"listen on `HOST:PORT` (default "+web.DefaultAddr+", or a free port if that is taken)")
	cmd.Flags().StringSliceVar(&opts.Hosts, "host", nil, "also answer to the host `NAME`, such as a proxy's (repeatable)")
	cmd.Flags().StringVar(&opts.Agent, "agent", "", "use the agent CLI `NAME` as the model for thinking, and offer it first for tasks")
	return cmd
}

func (s *session) serve(ctx context.Context, opts web.Options) error {
	if err := s.app.Connect(ctx); err != nil {
		return err
	}
	server, err := web.Listen(ctx, s.app, opts)
	if err != nil {
		return err
	}
	s.show(map[string]string{"url": server.URL(), "token": server.Token()}, func(p *printer) {
		p.linef("The dashboard is at %s", p.paint(strong, server.URL()))
		p.linef("Anyone with that address can land code. Interrupt to stop.")
	})
	return server.Serve(ctx)
}
