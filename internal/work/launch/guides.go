package launch

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// maxPassage is the most of any one quoted text that goes into a prompt, in bytes.
const maxPassage = 48 << 10

// Passage returns a text as a prompt quotes it.
func Passage(source, text string) agent.Passage {
	if len(text) > maxPassage {
		text = text[:maxPassage] + "\n[the rest is cut]"
	}
	return agent.Passage{Source: source, Text: strings.ToValidUTF8(text, "")}
}

// Guides reads the instruction files at the root and in the folders above a
// file. Agent CLIs run with the repository's settings off, so they do not read these themselves.
func Guides(ctx context.Context, base *tree.Tree, file string) ([]agent.Passage, error) {
	names := []string{
		"AGENTS.md", "CLAUDE.md", "GEMINI.md",
		".claude/CLAUDE.md", ".github/copilot-instructions.md", ".cursorrules",
	}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		names = append(names, dir+"/AGENTS.md", dir+"/CLAUDE.md", dir+"/GEMINI.md")
	}
	var found []agent.Passage
	for _, name := range names {
		content, err := base.Read(ctx, name)
		// One such file is often a link to another. Only a target within the tree can be found.
		if f, _ := base.Lookup(name); err == nil && f.Mode == git.ModeSymlink {
			content, err = base.Read(ctx, path.Join(path.Dir(name), string(content)))
		}
		if tree.Unreadable(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		guide := Passage(name, string(content))
		if !slices.ContainsFunc(found, func(p agent.Passage) bool { return p.Text == guide.Text }) {
			found = append(found, guide)
		}
	}
	return found, nil
}
