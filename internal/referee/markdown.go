package referee

import (
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/sys/display"
)

// Markdown returns the receipt as a comment on a pull request: the grade first, then what needs a person, and the gates folded away.
func (r Receipt) Markdown() string {
	return r.VerdictMarkdown() + r.TestsMarkdown() + r.DetailsMarkdown()
}

// VerdictMarkdown is the first part of [Receipt.Markdown]: the grade, the objections and the concerns.
func (r Receipt) VerdictMarkdown() string {
	const mostEvidence = 8
	page := fmt.Sprintf("**%s.** %s\n", strings.TrimSuffix(sentence(r.Headline()), "."), prose(r.Proof))
	page += list("Objections", items(r.Objections)) + list("Concerns", items(r.Concerns))
	for _, concern := range r.Concerns[:min(len(r.Concerns), mostEvidence)] {
		if concern.Evidence != "" {
			page += fmt.Sprintf("\n<details><summary>The test of %s</summary>\n\n%s\n\n</details>\n", concern.ID, block(concern.Evidence))
		}
	}
	return page
}

// ReplayMarkdown is the verdict for commits that had their own receipts, and passed the gates again where they now lie.
func (r Receipt) ReplayMarkdown() string {
	page := "The files that are pushed differ from those that were graded, so the gates ran again, and none failed.\n"
	if r.Untested {
		page += "No test could vouch for them that time.\n"
	}
	return page + list("Concerns from that run", items(r.Concerns))
}

// TestsMarkdown is the second part: the tests that carry the proof.
func (r Receipt) TestsMarkdown() string {
	var tests []string
	for _, t := range r.Tests {
		tests = append(tests, display.Code(display.Cut(t.ID, mostInLine))+": "+t.Before+" before, "+t.After+" after")
	}
	return list("Tests", tests)
}

// DetailsMarkdown is the last part: the notes and the gates.
func (r Receipt) DetailsMarkdown() string {
	notes := items(r.Notes)
	for _, warning := range r.Warnings {
		notes = append(notes, prose(warning))
	}
	page := list("Notes", notes) + "\n<details><summary>Gates</summary>\n\n"
	for _, g := range r.Gates {
		page += fmt.Sprintf("**%s: %s**\n\n%s\n\n", g.Name, g.Result, block(g.Detail))
	}
	return page + "</details>\n"
}

func list(heading string, items []string) string {
	const most = 25
	if len(items) == 0 {
		return ""
	}
	if len(items) > most {
		items = append(items[:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return fmt.Sprintf("\n**%s**\n\n- %s\n", heading, strings.Join(items, "\n- "))
}

func items(remarks []Remark) (lines []string) {
	for _, each := range remarks {
		place := ""
		if each.Path != "" {
			place = display.Code(each.Place()) + ": "
		}
		lines = append(lines, place+prose(each.Message)+" (id "+display.Code(each.ID)+")")
	}
	return lines
}

// block returns the start of a text as a block of code.
func block(text string) string {
	const most = 2000
	return display.Fence(display.Drop(strings.ToValidUTF8(text[:min(len(text), most)], "")))
}

// mostInLine is the most characters of one message.
const mostInLine = 600

func prose(text string) string { return display.Prose(display.Cut(text, mostInLine)) }
