package attempt

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/work/task"
)

// maxPassage is the most of any one quoted text that goes into a prompt, in bytes.
const maxPassage = 48 << 10

func passage(source, text string) agent.Passage {
	if len(text) > maxPassage {
		text = text[:maxPassage] + "\n[the rest is cut]"
	}
	return agent.Passage{Source: source, Text: strings.ToValidUTF8(text, "")}
}

func (r *Runner) brief(ctx context.Context, t task.Task, base *tree.Tree) (agent.Brief, error) {
	b := agent.Brief{
		Posture: t.Posture, Title: t.Title, Instructions: t.Spec.Instructions, DocsToRead: t.Spec.DocsToRead,
		DocsOnly: t.Spec.Scope.DocsOnly, Paths: t.Spec.Scope.Paths,
		Acceptance: t.Spec.Acceptance, AllowTestChanges: t.Spec.AllowTestChanges,
		Commands: slices.Concat(r.config.Verify.Commands, r.config.Verify.DocsCommands),
	}
	for _, f := range t.Spec.Findings {
		b.Findings = append(b.Findings, f.Type+" at "+f.String())
	}
	if len(b.DocsToRead) == 0 {
		usual := []string{"CONTRIBUTING.md", ".github/CONTRIBUTING.md"}
		b.DocsToRead = slices.DeleteFunc(usual, func(name string) bool { return !base.Has(name) })
	}

	if lessons, err := r.lessons(); err != nil {
		r.report(Event{Warning, t, "the lessons of earlier projects are left out: " + err.Error()})
	} else if lessons != "" {
		b.Notes = append(b.Notes, passage("Lessons from earlier projects in this repository", lessons))
	}
	notes, err := r.store.Notes(ctx, t)
	if err != nil {
		return b, err
	}
	for _, note := range notes {
		b.Notes = append(b.Notes, describe(t, note))
	}
	attempts, err := r.store.Attempts(ctx, t.ID)
	if err != nil {
		return b, err
	}
	for _, earlier := range attempts {
		switch earlier.Outcome {
		case task.Refused:
			b.Feedback = earlier.Receipt.Feedback()
		case task.GaveUp:
			b.Notes = append(b.Notes, passage("Why an earlier agent stopped", earlier.Detail))
		case task.Passed:
			b.Feedback = ""
		default:
		}
	}
	b.Guides, err = guides(ctx, base, t.Path)
	return b, err
}

func describe(t task.Task, note task.Note) agent.Passage {
	switch {
	case note.Task != t.ID:
		text := fmt.Sprintf("Change: %s\nReason: %s", note.Title, note.Text)
		return passage("Why the maintainer rejected a similar change", text)
	case note.Kind == task.Rejection:
		return passage("Why the maintainer rejected an earlier change for this task", note.Text)
	case note.Kind == task.Conflict:
		return passage("Why an earlier change for this task could not land", note.Text)
	default:
		return passage("A note from the maintainer", note.Text)
	}
}

// guides reads the instruction files at the root and in the folders above a
// file. Agent CLIs run with the repository's settings off, so they do not read these themselves.
func guides(ctx context.Context, base *tree.Tree, file string) ([]agent.Passage, error) {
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
		guide := passage(name, string(content))
		if !slices.ContainsFunc(found, func(p agent.Passage) bool { return p.Text == guide.Text }) {
			found = append(found, guide)
		}
	}
	return found, nil
}
