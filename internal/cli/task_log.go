package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTaskLog() *cobra.Command {
	var follow, examiner bool
	cmd := &cobra.Command{
		Use:   "log ID",
		Short: "Read the agents' conversation on a task",
		Long: `Read what the agents thought, said and did on a task. Long output is cut, and
the values of secret environment variables are masked.`,
		Args: needsOne("a task's id"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.taskLog(cmd.Context(), args[0], follow, examiner)
		},
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing for as long as the task runs")
	cmd.Flags().BoolVar(&examiner, "examiner", false, "read the examiner's conversation instead")
	return cmd
}

func (s *session) taskLog(ctx context.Context, id string, follow, examiner bool) error {
	repo, store, err := s.tasks(ctx)
	if err != nil {
		return err
	}
	maintenance, err := repo.Maintenance(ctx)
	if err != nil {
		return err
	}
	read := store.Log
	if examiner {
		read = store.ExamLog
	}
	shown := 0
	for {
		// The task is read first, so that the log read after it is complete if it has ended.
		t, err := store.Get(ctx, id)
		if err != nil {
			return err
		}
		moments, err := read(ctx, t.ID)
		if err != nil {
			return err
		}
		if !s.json {
			shown = s.out.moments(moments, shown)
		}
		if !follow || !t.Status.Leased() {
			s.show(map[string][]task.Moment{"moments": moments}, func(p *printer) {
				if len(moments) == 0 {
					p.linef("Task %s is %s, and nothing has been said about it.", t.ID, t.Status)
				}
				p.next(nextFor(t))
			})
			return nil
		}
		if err := maintenance.RecoverSoon(ctx); err != nil {
			return err
		}
	}
}

// moments prints the turns and endings after the first skip of them, and returns how many there are.
func (p *printer) moments(moments []task.Moment, skip int) (total int) {
	for _, m := range moments {
		if m.Conversation == nil {
			total++
			if total > skip {
				p.linef("%s (%s, %.1fs)",
					p.paint(strong, firstLine(m.Synthesis)), display.Count(m.TotalTurns, "turn"), m.DurationSeconds)
			}
			continue
		}
		for _, turn := range m.Turns {
			total++
			if total > skip {
				p.turn(turn)
			}
		}
	}
	return total
}

func (p *printer) turn(turn agent.Turn) {
	switch turn.Kind {
	case agent.Thinking:
		p.block("  ~ ", quiet, turn.Text)
	case agent.Text:
		p.block("  ", plain, turn.Text)
	case agent.ToolUse:
		p.block("  > ", caution, turn.Tool+": "+turn.Text)
	case agent.ToolResult:
		p.block("    ", quiet, turn.Text)
	}
}
