package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newAgents() *cobra.Command {
	var resume string
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "Show the agent CLIs here, and who is at work",
		Long: `Show each agent CLI, whether it is logged in and what it bills to, and each
actor's status, task, directory and energy. No request goes to a model.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.agents(cmd.Context(), resume) },
	}
	cmd.Flags().StringVar(&resume, "resume", "", "lift the pause on the agent with this `NAME`, whose quota was spent")
	return cmd
}

func (s *session) agents(ctx context.Context, resume string) error {
	if resume != "" {
		if err := s.resumeAgent(ctx, resume); err != nil {
			return err
		}
	}
	list, err := s.app.ListAgents(ctx)
	if err != nil {
		return err
	}
	s.show(list, func(p *printer) { p.agents(list) })
	return nil
}

func (s *session) resumeAgent(ctx context.Context, name string) error {
	_, store, err := s.tasks(ctx)
	if err != nil {
		return err
	}
	paused, err := store.Resume(ctx, name)
	if err == nil && !paused {
		return fault.Input("usage", "no agent named %q is paused", name)
	}
	return err
}

func (p *printer) agents(list app.AgentList) {
	next := "install and log in to one of them, then dojo work"
	var rows [][]painted
	for _, provider := range list.Providers {
		state, detail := p.paint(quiet, "not found"), provider.Fix
		if provider.LoggedIn {
			state = p.paint(good, "ready")
			detail = "bills to: " + provider.Billing
			next = "dojo work --agent NAME"
		} else if provider.Found {
			state = p.paint(caution, "not logged in")
		}
		rows = append(rows, []painted{p.paint(strong, provider.Name), state, p.paint(plain, detail)})
	}
	p.table(rows)
	p.pauses(list.Pauses)
	if len(list.Actors) > 0 {
		p.blank()
	}
	p.actors(list.Actors)
	p.next(next)
}

func (p *printer) actors(actors []task.Actor) {
	tones := map[task.ActorStatus]tone{
		task.ActorReady:   quiet,
		task.ActorRunning: good,
		task.ActorStuck:   caution,
		task.ActorDead:    bad,
	}
	var rows [][]painted
	for _, a := range actors {
		row := []painted{
			p.paint(strong, a.ID),
			p.paint(tones[a.Status], string(a.Status)),
			p.paint(quiet, fmt.Sprintf("energy %.2f", a.Energy)),
		}
		if a.Task != "" {
			row = append(row, p.paint(plain, "task "+a.Task), p.paint(plain, firstLine(a.Cwd)), p.paint(quiet, a.LastAction))
		}
		rows = append(rows, row)
	}
	p.table(rows)
}

func (p *printer) pauses(pauses []task.Pause) {
	for _, pause := range pauses {
		p.linef("%s %s", p.paint(caution, pause.Provider+" is paused:"), pause.Message)
	}
}
