package project

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// revise stages a change to a page that people edit too, starting from fresh if
// there is none. change works on normalized text, and the page keeps the form that it was saved in.
func (p *Project) revise(name, fresh string, change func(text string) string) error {
	saved, err := p.current(name)
	text := plaintext.Normalize(saved)
	if errors.Is(err, fs.ErrNotExist) {
		text = fresh
	} else if err != nil {
		return err
	}
	text = change(text)
	if text != plaintext.Normalize(saved) {
		p.staged = append(p.staged, file{name, plaintext.Restore(text, saved)})
	}
	return nil
}

// appendNew adds a line to the end of a text that lacks it.
func appendNew(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	if strings.Contains("\n"+text, "\n"+line+"\n") {
		return text
	}
	return text + line + "\n"
}

// logEntries returns the new lines for the log in PROJECT.md: a change of phase, and what skills did in the latest activity.
func (p *Project) logEntries(before Phase, latest []Activity) (lines string) {
	if p.Phase != before {
		lines = fmt.Sprintf("- %s — %s\n", Date(p.now()), phaseChange(p.Phase))
	}
	for _, a := range latest {
		if kind, _, _ := strings.Cut(a.Action, ":"); kind == "artifact" || kind == "skill" {
			lines += fmt.Sprintf("- %s — %s\n", Date(a.Timestamp), Line(a.Summary))
		}
	}
	return lines
}

const logHeading = "## Activity Log"

var (
	phaseLine = lazy.New(`(?m)^\*\*Phase:\*\*[ \t]*\S*`)
	logStart  = lazy.New(`(?m)^` + logHeading + `[ \t]*\n+`)
)

// stageOverview touches only the phase line of PROJECT.md and the top of its log, where the entries go.
func (p *Project) stageOverview(entries string) error {
	created, phase := Date(p.Meta.CreatedAt), "**Phase:** "+Line(string(p.Phase))
	intro := strings.TrimSpace("# " + p.ID + "\n\n" + plaintext.Normalize(p.Meta.Description))
	fresh := fmt.Sprintf("%s\n\n%s\n**Created:** %s\n\n---\n\n%s\n\n- %[3]s — Project created\n", intro, phase, created, logHeading)
	return p.revise("PROJECT.md", fresh, func(text string) string {
		// Skip the description, which may have lines that look like the phase or the log's heading.
		var head string
		if strings.HasPrefix(text, intro+"\n") {
			head, text = intro, text[len(intro):]
		}
		if at := phaseLine.FindStringIndex(text); at != nil {
			text = text[:at[0]] + phase + text[at[1]:]
		}
		if entries == "" {
			return head + text
		}
		if at := logStart.FindStringIndex(text); at != nil {
			return head + text[:at[1]] + entries + text[at[1]:]
		}
		return head + strings.TrimRight(text, "\n") + "\n\n" + logHeading + "\n\n" + entries
	})
}

// stageDecisions appends to decisions.md those that it has not been given yet.
func (p *Project) stageDecisions() error {
	unlogged := p.Decisions[min(max(p.DecisionsLogged, 0), len(p.Decisions)):]
	p.DecisionsLogged = len(p.Decisions)
	return p.revise("decisions.md", "# Decision Log: "+p.ID+"\n\n---\n\n", func(text string) string {
		for _, d := range unlogged {
			line := "- " + d.Date + " — " + d.Text()
			if d.File != "" {
				line += " (" + d.File + ")"
			}
			text = appendNew(text, Line(line))
		}
		return text
	})
}

// Text gives the decision and its reason on one line.
func (d Decision) Text() string {
	if d.Rationale == "" {
		return Line(d.Topic)
	}
	return Line(strings.TrimSuffix(d.Topic, ".") + ". Why: " + d.Rationale)
}
