package cli

import (
	"strings"

	"github.com/dojo/dojo/internal/check"
)

// annotations prints a report as the workflow commands of GitHub Actions. They
// are ranked, because GitHub shows only the first few of each level.
func (p *printer) annotations(report check.Report) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	levels := map[check.Tier]string{check.Defect: "error", check.Question: "warning", check.Advice: "notice"}
	for _, g := range check.Rank(report.Findings) {
		for _, f := range g.Findings {
			message := f.Message
			if f.Fix != nil {
				message += "\nfix: " + f.Fix.Description
			}
			p.linef("::%s file=%s,line=%d,title=%s::%s",
				levels[f.Tier], property.Replace(f.Path), max(f.Line, 1), property.Replace(f.Type), data.Replace(message))
		}
	}
	for _, s := range byReason(report.Skipped) {
		p.linef("::notice title=%s::%s", property.Replace("Skipped by "+s.Check), data.Replace(s.Reason))
	}
}
