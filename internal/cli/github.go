package cli

import (
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
)

// annotate prints a workflow command of GitHub Actions. With no path, it is about the whole run.
func (p *printer) annotate(level, path string, line int, title, message string) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	place := ""
	if path != "" {
		place = fmt.Sprintf("file=%s,line=%d,", property.Replace(path), max(line, 1))
	}
	p.linef("::%s %stitle=%s::%s", level, place, property.Replace(title), data.Replace(message))
}

// annotations prints a report's findings. They are ranked, because GitHub shows only the first few of each level.
func (p *printer) annotations(report check.Report) {
	levels := map[check.Tier]string{check.Defect: "error", check.Question: "warning", check.Advice: "notice"}
	for _, g := range check.Rank(report.Findings) {
		for _, f := range g.Findings {
			p.annotate(levels[f.Tier], f.Path, f.Line, f.Type, messageWithFix(f))
		}
	}
	for _, s := range byReason(report.Skipped) {
		p.annotate("notice", "", 0, "Skipped by "+s.Check, s.Reason)
	}
}

func messageWithFix(f check.Finding) string {
	if f.Fix == nil {
		return f.Message
	}
	return f.Message + "\nfix: " + f.Fix.Description
}

// annotateReceipt prints a receipt's grade, and each of its remarks under the id that waives it.
func (p *printer) annotateReceipt(r referee.Receipt) {
	p.annotate("notice", "", 0, "dojo: "+r.Headline(), r.Proof)
	list := func(level, what string, remarks []referee.Remark) {
		for _, each := range remarks {
			p.annotate(level, each.Path, each.Line, what+" "+each.ID, each.Message)
		}
	}
	list("error", "objection", r.Objections)
	list("warning", "concern", r.Concerns)
	list("notice", "note", r.Notes)
}
