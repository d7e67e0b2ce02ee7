package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/trace"
	"github.com/dojo/dojo/internal/think/packet"
)

func (s *session) sessionTrace(found packet.Session) error {
	id := found.Packet.Session.ID
	spans := found.Spans()
	sum := found.Packet.TraceSummary
	s.show(struct {
		sessionRef
		Spans   []trace.Span        `json:"spans"`
		Summary packet.TraceSummary `json:"trace_summary"`
	}{sessionRef{id}, spans, sum}, func(p *printer) {
		for i, turn := range found.Turns {
			heading := fmt.Sprintf("%s  %.60s", localTime(turn.At), firstLine(turn.Message))
			p.linef("%s %s", p.paint(strong, fmt.Sprint("Turn ", i+1)), p.paint(quiet, heading))
			p.spans(turn.Spans, "", "")
			p.blank()
		}
		cost := fmt.Sprintf("$%.4f", sum.CostTotal)
		if unpriced := trace.Total(spans).Unpriced; unpriced > 0 && sum.CostTotal == 0 {
			cost = "cost unknown"
		} else if unpriced > 0 {
			cost += fmt.Sprintf(" and an unknown cost for %d of the tokens", unpriced)
		}
		p.linef("In all: %s, %s, %s.",
			display.Count(int(sum.TotalEvents), "event"), display.Count(int(sum.TokensTotal), "token"), cost)
		p.next("dojo session show " + shellWord(id))
	})
	return nil
}

// spans draws the children of a span, and theirs.
func (p *printer) spans(all []trace.Span, parent, indent string) {
	children := slices.DeleteFunc(slices.Clone(all), func(span trace.Span) bool { return span.Parent != parent })
	for i, span := range children {
		branch, below := "├─ ", "│  "
		if i == len(children)-1 {
			branch, below = "└─ ", "   "
		}
		name := p.paint(plain, string(span.Kind))
		if span.Kind == trace.Error {
			name = p.paint(bad, string(span.Kind))
		}
		p.linef("%s%s%s  %s", indent, branch, name, p.paint(quiet, spanFacts(span)))
		p.spans(all, span.ID, indent+below)
	}
}

func spanFacts(span trace.Span) string {
	facts := []string{cmp.Or(span.Mode, span.Model, span.Agent), firstLine(span.Reason), firstLine(span.Error)}
	if summary := []rune(firstLine(span.Summary)); len(summary) > 40 {
		facts = append(facts, string(summary[:40])+"…")
	} else {
		facts = append(facts, string(summary))
	}
	if span.Confidence > 0 {
		facts = append(facts, fmt.Sprintf("confidence %.2g", span.Confidence))
	}
	if span.CostUSD != nil {
		facts = append(facts, display.Count(int(span.Tokens), "token"), fmt.Sprintf("$%.4f", *span.CostUSD))
	} else if span.Tokens > 0 {
		facts = append(facts, display.Count(int(span.Tokens), "token"), "cost unknown")
	}
	if span.DurationMS > 0 {
		facts = append(facts, (time.Duration(span.DurationMS) * time.Millisecond).String())
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}
