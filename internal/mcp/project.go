package mcp

import (
	"context"
	"encoding/json"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/tool"
)

// addProjectTools offers the tools that the CLI and the chat plugin also have. They check their own input.
func (s *server) addProjectTools() {
	for i, t := range tool.All(project.Store{}) {
		if !t.ReadOnly && s.Task != "" {
			continue
		}
		definition := &sdk.Tool{
			Name: t.Name, Description: t.Description, Annotations: effect(t.ReadOnly).hints(),
			InputSchema: t.Input, OutputSchema: t.Output,
		}
		s.mcp.AddTool(definition, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			out, err := withApp(ctx, s, func(a *app.App) (json.RawMessage, error) {
				store, err := a.Projects(ctx)
				if err != nil {
					return nil, err
				}
				return tool.All(store)[i].Call(ctx, req.Params.Arguments)
			})
			result := &sdk.CallToolResult{}
			if err != nil {
				result.SetError(err)
			} else {
				result.StructuredContent = out
				result.Content = []sdk.Content{&sdk.TextContent{Text: string(out)}}
			}
			return result, nil
		})
	}
}
