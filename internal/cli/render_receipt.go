package cli

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

func (p *printer) grade(r *referee.Receipt) painted {
	headline := strings.ToUpper(r.Headline()[:1]) + r.Headline()[1:] + "."
	switch {
	case r.Clear():
		return p.paint(good, headline)
	case r.Passed:
		return p.paint(caution, headline)
	}
	return p.paint(bad, headline)
}

// evidence prints a task's receipt, and beside it what its agent said.
func (p *printer) evidence(t task.Task) {
	if t.Receipt != nil {
		p.blank()
		p.receipt(t.Receipt)
	}
	if t.Summary != "" {
		p.linef("\n%s", p.paint(strong, "In the agent's words, which prove nothing:"))
		p.block("  > ", plain, t.Summary)
	}
}

// exam prints the files of an exam, if there are any.
func (p *printer) exam(exam *task.Exam) {
	if exam == nil || len(exam.Files) == 0 {
		return
	}
	cost := display.Cost(exam.CostUSD, false)
	if exam.CostUSD == nil && exam.Tokens > 0 {
		cost = spend(task.Spend{Tokens: exam.Tokens})
	}
	p.linef("\n%s %s", p.paint(strong, "The exam, which is no part of the change."), p.paint(quiet, "By "+exam.Examiner+" · "+cost))
	p.block("  > ", plain, exam.Summary)
	for _, f := range exam.Files {
		p.linef("\n%s", p.paint(quiet, firstLine(f.Path)))
		p.block("  ", plain, f.Content)
	}
}

// receipt prints the grade first, then what needs a person, and the gates last.
func (p *printer) receipt(r *referee.Receipt) {
	const mostTests = 5
	p.linef("%s %s", p.grade(r), r.Proof)
	for _, t := range r.Tests[:min(len(r.Tests), mostTests)] {
		p.linef("  %s  %s", p.paint(quiet, t.Before+" → "+t.After), firstLine(t.ID))
	}
	if len(r.Tests) > mostTests {
		p.linef("  and %d more", len(r.Tests)-mostTests)
	}
	p.remarks(r)
	for _, warning := range r.Warnings {
		p.linef("  %s %s", p.paint(caution, "warning:"), warning)
	}
	p.blank()
	p.rulings(withoutRemarks(r))
	p.block("  ", quiet, r.Confinement)
}

func (p *printer) remarks(r *referee.Receipt) {
	const most = 30
	list := func(what string, t tone, remarks []referee.Remark) {
		for _, each := range remarks[:min(len(remarks), most)] {
			p.linef("  %s %s  %s", p.paint(t, what), p.paint(quiet, each.ID), firstLine(each.String()))
			p.block("    | ", quiet, each.Evidence)
		}
		if len(remarks) > most {
			p.linef("  and %d more, which --json lists", len(remarks)-most)
		}
	}
	list("objection", bad, r.Objections)
	list("concern", caution, r.Concerns)
	list("note", quiet, r.Notes)
}

// withoutRemarks returns a receipt's gates without the lines of detail that repeat one of its remarks. A first line always stays.
func withoutRemarks(r *referee.Receipt) []referee.Ruling {
	shown := map[string]bool{}
	for _, each := range slices.Concat(r.Objections, r.Concerns, r.Notes) {
		shown[each.String()] = true
	}
	gates := slices.Clone(r.Gates)
	for i, g := range gates {
		lines := strings.Split(g.Detail, "\n")
		rest := slices.DeleteFunc(lines[1:], func(line string) bool { return shown[line] })
		gates[i].Detail = strings.Join(slices.Concat(lines[:1], rest), "\n")
	}
	return gates
}

func (p *printer) rulings(rulings []referee.Ruling) {
	tones := map[referee.Result]tone{referee.Pass: good, referee.Fail: bad, referee.Skip: quiet}
	for _, g := range rulings {
		first, rest, _ := strings.Cut(g.Detail, "\n")
		p.linef("  %s  %-11s  %s", p.paint(tones[g.Result], string(g.Result)), g.Name, first)
		p.block(strings.Repeat(" ", 21), plain, rest)
	}
}
