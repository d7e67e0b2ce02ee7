package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/tool"
)

func (s *session) newTool() *cobra.Command {
	return &cobra.Command{
		Use:   "tool NAME [JSON]",
		Short: "Call a project tool, as an agent would",
		Long: `Call a project tool and print its result, which is always JSON. Without the JSON
argument, the input is read from standard input unless that is a terminal. A
refusal is {"error": "…"}, with exit code 2. With no NAME, print the definitions.`,
		Example: `  dojo tool dojo_get_context '{}'
  dojo tool dojo_update_state '{"addDecision": {"topic": "Bundle the constants"}}'
  dojo tool dojo_save_artifact < artifact.json`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			s.json = true
			result, err := s.callTool(cmd.Context(), args)
			if err != nil {
				s.show(map[string]string{"error": err.Error()}, nil)
			} else {
				s.show(result, nil)
			}
			return err
		},
	}
}

func (s *session) callTool(ctx context.Context, args []string) (json.RawMessage, error) {
	store, err := s.app.Projects(ctx)
	if err != nil {
		return nil, err
	}
	tools := tool.All(store)
	if len(args) == 0 {
		return json.Marshal(map[string][]tool.Tool{"tools": tools})
	}
	t, err := tool.Find(tools, args[0])
	if err != nil {
		return nil, err
	}
	input, err := s.argumentOrInput(ctx, args[1:], tool.MaxInput)
	if err != nil {
		return nil, err
	}
	return t.Call(ctx, input)
}
