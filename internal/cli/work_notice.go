package cli

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/notify"
	"github.com/dojo/dojo/internal/work/task"
)

// endNotice words the end of a run for work.notify.
func endNotice(ctx context.Context, result work.Result, err error) notify.Notice {
	notice := notify.Notice{Event: notify.Ended, Tasks: result.Tasks, Held: result.Held, Spent: &result.Spent}
	counts := countByStatus(result.Tasks)
	var parts []string
	if len(counts) > 0 {
		parts = append(parts, tally(counts))
	}
	if result.Spent != (task.Spend{}) {
		parts = append(parts, "spent "+spend(result.Spent))
	}
	switch {
	case ctx.Err() != nil:
		notice.Error = "interrupted"
		parts = append(parts, notice.Error)
	case err != nil:
		notice.Error = err.Error()
		parts = append(parts, "stopped: "+notice.Error)
	case len(result.Held) > 0:
		parts = append(parts, "held: "+result.Held[0].Reason)
	case result.CutShort:
		parts = append(parts, cutShort)
	case len(parts) == 0:
		parts = append(parts, "nothing new to do")
	}
	notice.Summary = strings.Join(parts, "; ")
	return notice
}
