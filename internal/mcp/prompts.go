package mcp

import (
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/skill"
)

// addPrompts offers the skills.
func (s *server) addPrompts() {
	for _, sk := range skill.All() {
		// A person picks a prompt, so the sentence that tells a model when to is left out.
		summary, _, _ := strings.Cut(sk.Description, " Use ")
		prompt := &sdk.Prompt{Name: sk.Name, Description: summary, Arguments: []*sdk.PromptArgument{{Name: "request"}}}
		s.mcp.AddPrompt(prompt, func(_ context.Context, req *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
			file, err := sk.File()
			_, text, _ := strings.Cut(file, "\n---\n")
			if request := strings.TrimSpace(req.Params.Arguments["request"]); request != "" {
				text += "\n## The request\n\n" + agent.Quote(request) + "\n"
			}
			message := &sdk.PromptMessage{Role: "user", Content: &sdk.TextContent{Text: strings.TrimSpace(text)}}
			return &sdk.GetPromptResult{Description: summary, Messages: []*sdk.PromptMessage{message}}, err
		})
	}
}
