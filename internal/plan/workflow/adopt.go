package workflow

import (
	"strings"
	"time"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/think/packet"
)

// Adopt carries a thinking session into a project. The whole packet becomes an
// artifact, so nothing is lost where a prompt has room for only a part.
func Adopt(p *project.Project, from packet.Packet) error {
	var page strings.Builder
	if err := from.Markdown(&page); err != nil {
		return err
	}
	path, err := p.Save(project.Other, "thinking.md", project.Clip(page.String(), project.MaxArtifact), "think")
	if err != nil {
		return err
	}
	for _, d := range from.Decisions {
		decision := project.Decision{
			Topic:     project.Clip(d.Text, project.MaxText),
			Rationale: project.Clip(d.Rationale, project.MaxText),
			File:      path,
		}
		if at := packet.Time(d.Timestamp); !at.IsZero() {
			decision.Date = at.UTC().Format(time.DateOnly)
		}
		if decision.Text() == "" {
			continue
		}
		if err := p.Decide(decision); err != nil {
			return err
		}
	}
	p.Thinking = thinkingOf(from)
	return nil
}

func thinkingOf(from packet.Packet) *project.Thinking {
	t := &project.Thinking{
		Session:   from.Session.ID,
		Situation: from.Situation,
		Routes:    from.Notes(packet.Scout),
		Plan:      from.Notes(packet.Implementation),
		NextMove:  from.NextMove.Action,
	}
	if from.Stake != nil {
		t.Stake = *from.Stake
	}
	for _, a := range from.Assumptions {
		if a.Challenged {
			t.Challenged = append(t.Challenged, a.Text)
		} else {
			t.Assumptions = append(t.Assumptions, a.Text)
		}
	}
	if why := from.NextMove.Why; why != "" {
		t.NextMove += "\nWhy: " + why
	}
	if test := from.NextMove.SmallestTest; test != nil && *test != "" {
		t.NextMove += "\nSmallest test: " + *test
	}
	return t
}
