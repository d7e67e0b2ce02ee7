package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/display"
)

// findings lists a report by group. Unless all is asked for, the groups share about a screen.
func (p *printer) findings(report check.Report, all bool) {
	const screen, fewest = 16, 3
	groups := check.Rank(report.Findings)
	for _, g := range groups {
		t, size := caution, display.Count(len(g.Findings), string(g.Tier))
		switch {
		case g.Tier == check.Advice:
			t, size = plain, "advice on "+display.Count(len(g.Findings), "place")
		case g.Tier == check.Defect && g.Signal == check.Critical:
			t, size = bad, display.Count(len(g.Findings), "critical defect")
		case g.Tier == check.Defect:
			t = bad
		}
		p.linef("%s: %s", p.paint(strong, g.Type), p.paint(t, size))
		listed, rest := capped(g.Findings, max(fewest, screen/len(groups)), all)
		for _, f := range listed {
			p.linef("  %s: %s", p.paint(strong, place(f)), firstLine(f.Message))
			if f.Fix != nil {
				p.linef("    %s %s", p.paint(good, "fix:"), firstLine(f.Fix.Description))
			}
		}
		if rest > 0 {
			p.linef("  %s", p.paint(quiet, fmt.Sprintf("and %d more, which --type %s lists", rest, g.Type)))
		}
		p.blank()
	}
	skipped, rest := capped(byReason(report.Skipped), fewest, all)
	p.skipped(skipped)
	if rest > 0 {
		p.linef("%s", p.paint(quiet, fmt.Sprintf("and %d more skipped, which --all lists", rest)))
	}
	if len(skipped) > 0 {
		p.blank()
	}
}

// capped cuts a list to a length. It keeps a single extra item, since "and 1 more" would take the same line.
func capped[T any](list []T, length int, all bool) (listed []T, rest int) {
	if all || len(list) <= length+1 {
		return list, 0
	}
	return list[:length], len(list) - length
}

func place(f check.Finding) string {
	if f.Line < 1 {
		return firstLine(f.Path)
	}
	return fmt.Sprintf("%s:%d", firstLine(f.Path), f.Line)
}

// byReason joins the checks that skipped something for the same reason.
func byReason(skipped []check.Skipped) (joined []check.Skipped) {
	at := map[string]int{}
	for _, s := range skipped {
		if i, ok := at[s.Reason]; ok {
			joined[i].Check += ", " + s.Check
		} else {
			at[s.Reason] = len(joined)
			joined = append(joined, check.Skipped{Check: s.Check, Reason: strings.ReplaceAll(s.Reason, "\n", " ")})
		}
	}
	return joined
}

// totals prints the sums of a check.
func (p *printer) totals(result checkResult, ran []check.Rule, opts checkOptions) {
	noun := "defect"
	if opts.Since != "" || opts.Staged {
		noun = "new defect"
	}
	p.linef("%s: %s.", examinedText(result.Files, ran), p.checkVerdict(result, noun))
	if result.hidesAdvice() {
		p.linef("There is also advice on %s, which --all lists.", display.Count(result.Advice, "place"))
	}
}

// examinedText says what a check looked at. It names the rules' types if there are few.
func examinedText(files int, ran []check.Rule) string {
	if len(ran) == 0 {
		return "No rule ran"
	}
	examined := "Examined " + display.Count(files, "file")
	if len(ran) > 3 {
		return examined + " with " + display.Count(len(ran), "rule")
	}
	var types []string
	for _, rule := range ran {
		if !slices.Contains(types, rule.Type) {
			types = append(types, rule.Type)
		}
	}
	return examined + " for " + strings.Join(types, ", ")
}

// checkVerdict counts what a check found. It never says "no defects" if some check gave no result.
func (p *printer) checkVerdict(result checkResult, noun string) painted {
	defects := result.Count(check.Defect)
	found := p.paint(bad, display.Count(defects, noun))
	faults := p.paint(bad, "no result from "+display.Count(result.faults, "check"))
	var verdict painted
	switch {
	case result.faults > 0 && defects > 0:
		verdict = faults + "; " + found
	case result.faults > 0:
		verdict = faults
	case defects > 0:
		verdict = found
	default:
		verdict = p.paint(good, "no "+noun+"s")
	}

	fixable := 0
	for _, f := range result.Findings {
		if f.Fix != nil && f.Tier == check.Defect {
			fixable++
		}
	}
	if fixable > 0 {
		verdict += painted(fmt.Sprintf(", %d with a built-in fix", fixable))
	}
	if questions := result.Count(check.Question); questions > 0 {
		verdict += "; " + p.paint(caution, display.Count(questions, "question"))
	}
	return verdict
}

// afterCheck returns the next useful command.
func afterCheck(result checkResult, opts checkOptions) string {
	defects, questions := result.Count(check.Defect), result.Count(check.Question)
	switch {
	case defects > 0 && opts.Staged: // `dojo work` cannot fix them, since it starts from HEAD
		return "dojo check --explain " + check.Rank(result.Findings)[0].Type
	case opts.Staged:
		return "git commit"
	case defects+questions > 0:
		return "dojo work"
	case result.faults > 0:
		return "dojo capabilities"
	case result.hidesAdvice():
		return "dojo check --all"
	}
	return `dojo task add "WHAT TO DO" --accept "A COMMAND THAT PROVES IT"`
}
