package exam

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// ForRequest has an exam written for `dojo verify`, whose change belongs to no task. It may take one task's budget.
// The person has asked for it by name, so an examiner that cannot run is an error.
func (w *Writer) ForRequest(ctx context.Context, examiner agent.Adapter, base *tree.Tree, request string) (task.Exam, error) {
	limits := w.config.Work
	order := Order{
		Examiner: examiner, Name: strings.ToLower(rand.Text()[:8]), Base: base.Commit, Brief: agent.Brief{Title: request},
		Budget: task.Spend{USD: limits.BudgetUSDPerTask, Tokens: limits.TokensPerTask},
	}
	obstacle, err := w.Obstacle(ctx, base.Commit)
	if obstacle == "" && !launch.Affords(examiner, order.Budget) {
		obstacle = "the settings leave no budget for an examiner"
	}
	if err != nil || obstacle != "" {
		return task.Exam{Exam: referee.NoExam(examiner.Name(), obstacle)}, err
	}
	if order.Brief.Guides, err = launch.Guides(ctx, base, ""); err != nil {
		return task.Exam{}, err
	}
	result, err := w.Write(ctx, order)
	if f := result.Run.Fault; f != nil {
		err = errors.Join(err, fault.Outside(string(f.Kind), "%s", f.Message))
	}
	written := task.Exam{Exam: result.Exam, CostUSD: result.Run.CostUSD, Tokens: result.Run.Tokens}
	return written, errors.Join(err, context.Cause(ctx))
}
