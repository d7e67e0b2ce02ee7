package cli

import (
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// taskList is the JSON of the commands whose result is some tasks.
type taskList struct {
	Tasks []task.Task `json:"tasks"`
}

func (p *printer) status(s task.Status) painted {
	switch s {
	case task.Completed, task.Proposed, task.Accepted:
		return p.cell(good, string(s))
	case task.Failed:
		return p.cell(bad, string(s))
	case task.Blocked, task.Claimed, task.Running:
		return p.cell(caution, string(s))
	default:
		return p.cell(quiet, string(s))
	}
}

func (p *printer) tasks(tasks []task.Task) {
	briefs := make([]task.Brief, len(tasks))
	for i, t := range tasks {
		briefs[i] = t.Brief()
		if t.Status == task.Completed && t.Reason == "" && t.Receipt != nil {
			briefs[i].Reason = t.Receipt.Headline() + ": " + t.Receipt.Proof
		}
	}
	p.briefs(briefs)
}

// briefs prints a row for each task, and under it the reason for its status.
// There can be many thousands, so they go out in one write.
func (p *printer) briefs(briefs []task.Brief) {
	idWidth, statusWidth, size := 0, 0, 0
	for _, b := range briefs {
		idWidth = max(idWidth, len(b.ID))
		statusWidth = max(statusWidth, len(b.Status))
		size += len(b.Title) + len(b.Reason)
	}
	var text strings.Builder
	text.Grow(size + 2*len(briefs)*(idWidth+statusWidth))
	indent := painted(strings.Repeat(" ", idWidth+2+statusWidth+2))
	line := func(parts ...painted) {
		for _, part := range parts {
			text.WriteString(string(part))
		}
		text.WriteByte('\n')
	}
	for _, b := range briefs {
		afterID, afterStatus := indent[:idWidth-len(b.ID)+2], indent[:statusWidth-len(b.Status)+2]
		line(p.cell(strong, b.ID), afterID, p.status(b.Status), afterStatus, p.cell(plain, b.Title))
		if b.Reason != "" {
			line(indent, p.cell(quiet, b.Reason))
		}
	}
	p.redraw(text.String(), nil)
}

// cell paints text for a row. Nearly all is printable ASCII, which needs no cleaning and is quick to tell.
func (p *printer) cell(t tone, text string) painted {
	text = firstLine(text)
	asItIs := !p.colour || t == plain
	for i := 0; asItIs && i < len(text); i++ {
		asItIs = ' ' <= text[i] && text[i] <= '~'
	}
	if asItIs {
		return painted(text)
	}
	return p.paint(t, text)
}

// heading introduces one task.
func (p *printer) heading(t task.Task) {
	p.linef("%s  %s  %s", p.paint(strong, t.ID), p.status(t.Status), p.paint(strong, firstLine(t.Title)))
	facts := []string{t.Type}
	if t.Kind != referee.Change {
		facts = append(facts, string(t.Kind))
	}
	if t.Agent != "" {
		facts = append(facts, "by "+t.Agent, display.Count(t.Attempts, "attempt"), cost(t.Agent, t.CostUSD))
	}
	if t.ExamCostUSD != nil {
		facts = append(facts, "of which the exam "+display.USD(*t.ExamCostUSD))
	}
	if t.Branch != "" {
		facts = append(facts, "on "+t.Branch)
	}
	if len(t.DependsOn) > 0 {
		facts = append(facts, "after "+strings.Join(t.DependsOn, ", "))
	}
	p.linef("%s", p.paint(quiet, strings.Join(facts, " · ")))
	if strings.Contains(t.Title, "\n") {
		p.block("", plain, t.Title)
	}
	p.block("", caution, t.Reason)
	if t.Body != "" {
		p.blank()
		p.block("  ", plain, t.Body)
	}
	if len(t.Spec.Findings) > 0 {
		p.blank()
	}
	for _, f := range t.Spec.Findings {
		p.linef("  %s", f)
	}
}

func cost(agent string, usd *float64) string { return display.Cost(usd, agent == task.Builtin) }

// diff prints a patch as git wrote it. One that cannot be parsed loses only its colours.
func (p *printer) diff(text string) {
	files, err := patch.Parse(text)
	if err != nil {
		p.block("", plain, text)
		return
	}
	tones := map[patch.Kind]tone{patch.Hunk: quiet, patch.Added: good, patch.Removed: bad}
	for _, file := range files {
		p.block("", quiet, strings.Join(file.Header, "\n"))
		hideReturns := patch.AllEndInReturn(file.Lines)
		for _, line := range file.Lines {
			if hideReturns {
				line.Raw = strings.TrimSuffix(line.Raw, "\r")
			}
			p.linef("%s", p.paint(tones[line.Kind], line.Raw))
		}
	}
}

func (p *printer) skipped(skipped []check.Skipped) {
	for _, s := range skipped {
		p.linef("%s %s: %s", p.paint(caution, "skipped"), s.Check, s.Reason)
	}
}

func (p *printer) holds(holds []task.Hold) {
	for _, h := range holds {
		text := "Waiting: " + h.Reason
		if h.Findings > 0 {
			text = fmt.Sprintf("Held back, %s: %s", display.Count(h.Findings, "finding"), h.Reason)
		}
		if !h.Until.IsZero() {
			text += ", until " + h.Until.Local().Format("Mon 15:04")
		}
		p.block("", caution, text)
	}
}

func countByStatus(tasks []task.Task) map[task.Status]int {
	counts := map[task.Status]int{}
	for _, t := range tasks {
		counts[t.Status]++
	}
	return counts
}

// tally says how many tasks have each status.
func tally(counts map[task.Status]int) string {
	var parts []string
	for _, status := range task.Statuses() {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(parts, ", ")
}

func spend(s task.Spend) string {
	dollars, tokens := display.USD(s.USD), display.Count(int(s.Tokens), "token")
	switch {
	case s.Tokens == 0:
		return dollars
	case s.USD == 0:
		return tokens
	}
	return dollars + " and " + tokens
}
