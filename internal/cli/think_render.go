package cli

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// widestProse keeps lines readable on a wide terminal.
const widestProse = 92

// prose prints text after a lead, with later lines hanging below its start. On a terminal it wraps.
func (p *printer) prose(lead string, t tone, text string) {
	text = display.Drop(strings.TrimSpace(text))
	hanging := strings.Repeat(" ", lipgloss.Width(lead))
	if p.terminal != nil {
		if width, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && width > 2*len(hanging) {
			text = lipgloss.Wrap(text, min(width-1, widestProse)-len(hanging), "")
		}
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.linef("%s%s", lead, p.paint(t, line))
		lead = hanging
	}
}

func (p *printer) section(section think.Section) {
	for i, item := range section.Items {
		if i == 0 {
			p.linef("\n%s", p.paint(strong, section.Title))
		}
		lead := "  " + section.Marker(i)
		p.prose(lead, plain, item.Head)
		for _, more := range item.More {
			p.prose(strings.Repeat(" ", lipgloss.Width(lead)), quiet, more)
		}
	}
}

func (p *printer) nextMove(move packet.NextMove) {
	if move.Action == "" {
		return
	}
	p.linef("\n%s", p.paint(strong, "Next move"))
	p.prose("  → ", good, move.Action)
	p.prose("    ", quiet, move.Why)
	if test := move.SmallestTest; test != nil && *test != move.Action {
		p.prose("    ", quiet, "Smallest test: "+*test)
	}
}

func (p *printer) reply(r think.Reply) {
	p.linef("%s %s\n", p.paint(strong, string(r.Mode)), p.paint(quiet, "· "+r.ModeReason+" · "+r.Source))
	p.prose("", plain, r.Summary)
	for _, section := range r.Detail.Sections() {
		p.section(section)
	}
	p.nextMove(r.NextMove)
	if r.Hint != "" {
		p.blank()
		p.prose("", caution, r.Hint)
	}
}

// onlyReply prints a reply that no prompt follows.
func (p *printer) onlyReply(r think.Reply, saved bool) {
	p.reply(r)
	again := "dojo think --session " + shellWord(r.SessionID)
	switch {
	case !saved:
		p.linef("\nThis turn was not saved.")
	case r.Stated == nil:
		p.next(again)
	default:
		again += " --decide " + shellWord(r.Stated.Text)
		if r.Stated.Rationale != "" {
			again += " --because " + shellWord(r.Stated.Rationale)
		}
		p.linef("\nThat sounds like a decision, which the next command records.")
		p.next(again)
	}
}

// shellWord quotes text for a command that the user may paste.
func shellWord(text string) string {
	const needNoQuotes = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	switch {
	case strings.Trim(text, needNoQuotes) == "":
		return text
	case !strings.ContainsAny(text, "\"$`\\!"):
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (p *printer) packet(pk packet.Packet) {
	p.prose("", strong, pk.Session.Title)
	facts := fmt.Sprintf("%s · %s · updated %s", pk.Session.ID, pk.Session.Mode, localTime(pk.Session.UpdatedAt))
	p.linef("%s", p.paint(quiet, facts))
	if pk.Situation != pk.Session.Title {
		p.blank()
		p.prose("", plain, pk.Situation)
	}
	if pk.Stake != nil {
		p.blank()
		p.prose("At stake: ", plain, *pk.Stake)
	}
	perspectives := think.Section{Title: "Perspectives"}
	decisions := think.Section{Title: "Decisions", Numbered: true}
	artifacts := think.Section{Title: "Artifacts"}
	for _, perspective := range pk.Perspectives {
		if perspective.Source == packet.FromUser {
			perspective.Text = "You: " + perspective.Text
		}
		perspectives.Items = append(perspectives.Items, think.Item{Head: perspective.Text})
	}
	for _, d := range pk.Decisions {
		if d.Rationale != "" {
			d.Text += "\nBecause " + d.Rationale
		}
		decisions.Items = append(decisions.Items, think.Item{Head: d.Text})
	}
	for _, a := range pk.Artifacts {
		artifacts.Items = append(artifacts.Items, think.Item{Head: a.Name + " (" + a.Type + ")"})
	}
	p.section(perspectives)
	p.assumptions(pk)
	p.section(decisions)
	p.section(artifacts)
	p.nextMove(pk.NextMove)
}

func (p *printer) assumptions(pk packet.Packet) {
	section := think.Section{Title: "Assumptions", Numbered: true}
	for _, a := range pk.Assumptions {
		if a.Challenged {
			a.Text += " (challenged)"
		}
		section.Items = append(section.Items, think.Item{Head: a.Text})
	}
	p.section(section)
}

func localTime(stamp string) string {
	if t := packet.Time(stamp); !t.IsZero() {
		return t.Local().Format("2006-01-02 15:04")
	}
	return firstLine(stamp)
}
