package cli

import (
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/land"
)

func (s *session) newReject() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "reject ID...",
		Short: "Turn down verified changes",
		Long: `Turn changes down and delete their branches. Their findings are not offered
again unless you retry the task, and your reason is given to later agents.
A pull request stays open, for you to close.`,
		Example: `  dojo reject 3fa9 --why "link to the guide, not the FAQ"`,
		Args:    needs("the ids of the tasks to reject"),
		RunE: func(cmd *cobra.Command, ids []string) error {
			review, err := s.openReview(cmd.Context())
			if err != nil {
				return err
			}
			tasks, err := review.Reject(cmd.Context(), why, ids, land.Seen{})
			if fault.HasCode(err, "status") {
				return fault.Input("status", "%w. `dojo task cancel` calls off any open task", err)
			}
			return s.showTasks(tasks, "dojo review", err)
		},
	}
	cmd.Flags().StringVar(&why, "why", "", "your `REASON`, which later agents are told")
	return cmd
}
