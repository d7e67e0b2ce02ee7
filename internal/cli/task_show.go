package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTaskShow() *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show a task, its attempts and its latest receipt",
		Args:  needsOne("a task's id"),
		RunE:  func(cmd *cobra.Command, args []string) error { return s.taskShow(cmd.Context(), args[0]) },
	}
}

func (s *session) taskShow(ctx context.Context, id string) error {
	_, store, err := s.tasks(ctx)
	if err != nil {
		return err
	}
	t, err := store.Get(ctx, id)
	if err != nil {
		return err
	}
	attempts, err := store.Attempts(ctx, t.ID)
	if err != nil {
		return err
	}
	s.show(struct {
		Task     task.Task       `json:"task"`
		Findings []check.Finding `json:"findings"`
		Attempts []task.Attempt  `json:"attempts"`
	}{t, append([]check.Finding{}, t.Spec.Findings...), attempts}, func(p *printer) { p.taskDetail(t, attempts) })
	return nil
}

func (p *printer) taskDetail(t task.Task, attempts []task.Attempt) {
	p.spells = true
	p.heading(t)
	if t.PullRequest != "" {
		p.linef("Pull request: %s", t.PullRequest)
	}
	if t.Spec.Acceptance != "" {
		p.linef("Acceptance: %s", t.Spec.Acceptance)
	}
	if len(t.Spec.Scope.Paths) > 0 {
		p.linef("Paths: %s", strings.Join(t.Spec.Scope.Paths, ", "))
	}
	var rows [][]painted
	for _, a := range attempts {
		rows = append(rows, []painted{
			p.paint(quiet, fmt.Sprintf("  attempt %d", a.Number)),
			p.paint(plain, a.Agent), p.paint(quiet, cost(a.Agent, a.CostUSD)),
			p.paint(plain, string(a.Outcome)), p.paint(plain, firstLine(a.Detail)),
		})
	}
	if len(rows) > 0 {
		p.blank()
	}
	p.table(rows)
	p.evidence(t)
	p.next(nextFor(t))
}

// nextFor returns the command that takes a task further.
func nextFor(t task.Task) string {
	switch t.Status {
	case task.Pending:
		return "dojo work " + t.ID
	case task.Claimed, task.Running:
		return "dojo task log " + t.ID + " --follow"
	case task.Completed:
		return "dojo review " + t.ID
	case task.Proposed:
		return "dojo work, which follows its pull request"
	case task.Failed, task.Blocked, task.Rejected, task.Cancelled:
		if t.Status == task.Failed && t.Receipt != nil && t.Receipt.Disputable() {
			return "dojo task retry " + t.ID + ` --note "...", or dojo accept ` + t.ID + " --waive " + t.Receipt.Objections[0].ID
		}
		return "dojo task retry " + t.ID + ` --note "..."`
	default:
		return "dojo status"
	}
}
