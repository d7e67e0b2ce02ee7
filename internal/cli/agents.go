package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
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

type roster struct {
	Providers []agent.Provider `json:"providers"`
	Actors    []task.Actor     `json:"actors"`
	Pauses    []task.Pause     `json:"pauses"`
}

func (s *session) agents(ctx context.Context, resume string) (err error) {
	r := roster{Actors: []task.Actor{}, Pauses: []task.Pause{}}
	if r.Providers, err = s.app.Providers(ctx); err != nil {
		return err
	}
	_, store, err := s.tasks(ctx)
	if err == nil {
		err = r.fill(ctx, store, resume)
	}
	if err != nil && (resume != "" || !app.NotARepository(err)) {
		return err
	}
	s.show(r, func(p *printer) { p.roster(r) })
	return nil
}

func (r *roster) fill(ctx context.Context, store *task.Store, resume string) (err error) {
	if resume != "" {
		paused, err := store.Resume(ctx, resume)
		if err != nil {
			return err
		}
		if !paused {
			return fault.Input("usage", "no agent named %q is paused", resume)
		}
	}
	if r.Actors, err = store.Actors(ctx); err != nil {
		return err
	}
	r.Pauses, err = store.Pauses(ctx)
	return err
}

func (p *printer) roster(r roster) {
	next := "install and log in to one of them, then dojo work"
	var rows [][]painted
	for _, provider := range r.Providers {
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
	p.pauses(r.Pauses)
	if len(r.Actors) > 0 {
		p.blank()
	}
	p.actors(r.Actors)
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
