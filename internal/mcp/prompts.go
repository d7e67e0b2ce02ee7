package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/sys/display"
)

// addPrompts offers the skills.
func (s *server) addPrompts() {
	for _, sk := range skill.All() {
		summary := sk.Purpose()
		prompt := &sdk.Prompt{Name: sk.Name, Description: summary, Arguments: []*sdk.PromptArgument{{Name: "request"}}}
		s.mcp.AddPrompt(prompt, func(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			text, err := sk.Guide()
			if request := strings.TrimSpace(req.Params.Arguments["request"]); request != "" {
				text += "\n\n## The request\n\n" + display.Fence(request)
			}
			message := &sdk.PromptMessage{Role: "user", Content: &sdk.TextContent{Text: text}}
			return &sdk.GetPromptResult{Description: summary, Messages: []*sdk.PromptMessage{message}}, err
		})
	}
}
