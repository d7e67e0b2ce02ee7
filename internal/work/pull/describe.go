package pull

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// markerStart begins every marker. A marker is a comment of HTML, by which dojo knows its own text.
const markerStart = "<!-- dojo:"

func marker(name string) string { return markerStart + name + " -->" }

// A section is a part of a pull request's text that dojo writes, and may write again.
type section struct {
	name, text string
}

// The most characters of each section. With a template's share, they stay within [forge.MaxBody].
const (
	mostVerdict  = 18_000
	mostAccount  = 9_000
	mostTests    = 7_000
	mostDetails  = 14_000
	mostTemplate = 16_000
)

func (s section) String() string {
	return marker(s.name) + "\n" + s.text + "\n" + marker("end "+s.name)
}

// A description is what dojo says of a change. In a text, the verdict comes first and the details last.
type description struct {
	verdict, account, tests, details section
}

// describe writes the description of some steps, in which all that an agent or a stranger wrote is only text.
func describe(
	steps []replay.Step, pushed string, recheck *referee.Receipt, repository forge.Address, masker proc.Masker,
) description {
	var verdicts, accounts, tests, details, closes []string
	for _, step := range steps {
		t, heading := step.Task, ""
		if len(steps) > 1 {
			heading = "#### " + display.Prose(display.Cut(t.Title, 200)) + "\n\n"
		}
		accounts = append(accounts, heading+accountOf(t))
		if t.Spec.Issue != nil {
			closes = append(closes, closing(*t.Spec.Issue, repository))
		}
		if t.Receipt == nil { // a dependency that was merged while it was being revised
			continue
		}
		verdicts = append(verdicts, heading+t.Receipt.VerdictMarkdown())
		details = append(details, heading+t.Receipt.DetailsMarkdown())
		if proving := t.Receipt.TestsMarkdown(); proving != "" {
			tests = append(tests, heading+proving)
		}
	}
	if recheck != nil {
		verdicts = append(verdicts, recheck.ReplayMarkdown())
	}
	write := func(name string, most int, parts []string) section {
		text := masker.Mask(strings.TrimSpace(strings.Join(parts, "\n")))
		text = strings.ReplaceAll(text, markerStart, "<!-- ") // so that quoted text cannot pass for a marker
		return section{name, fit(text, most)}
	}
	d := description{
		verdict: write("verdict", mostVerdict, verdicts), account: write("account", mostAccount, accounts),
		tests: write("tests", mostTests, tests), details: write("details", mostDetails, details),
	}
	d.verdict.text += fmt.Sprintf("\n\nThis verdict is for commit %.10s, and for no later one.", pushed)
	if len(closes) > 0 {
		d.account.text += "\n\n" + strings.Join(closes[:min(len(closes), 10)], "\n")
	}
	return d
}

// closing returns the words that close an issue on a merge.
func closing(issue task.Issue, repository forge.Address) string {
	switch {
	case issue.Host != repository.Host:
		return "For " + display.Code(issue.URL)
	case strings.EqualFold(issue.Repository, repository.Repository):
		return fmt.Sprintf("Closes #%d", issue.Number)
	}
	return "Closes " + issue.Reference()
}

// accountOf returns a task's account as a quotation, and says whose it is.
func accountOf(t task.Task) string {
	const mostFindings = 25
	if t.Agent == task.Builtin || t.Summary == "" {
		lines := []string{display.Prose(display.Cut(t.Title, 600)) + "\n"}
		for _, f := range t.Spec.Findings[:min(len(t.Spec.Findings), mostFindings)] {
			lines = append(lines, "- "+display.Prose(display.Cut(f.String(), 300)))
		}
		author := display.Code(t.Agent)
		if t.Agent == task.Builtin {
			author = "its built-in fixer, with no model"
		}
		return strings.Join(lines, "\n") + fmt.Sprintf("\n\ndojo had this done by %s, and judged it (task %s).\n", author, t.ID)
	}
	var quoted strings.Builder
	for line := range strings.Lines(strings.TrimSpace(t.Summary)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "```") {
			quoted.WriteString(strings.TrimSpace("> "+display.Prose(line)) + "\n")
		}
	}
	const format = "The agent %s did this work, and dojo judged it (task %s). In the agent's words:\n\n%s"
	return fmt.Sprintf(format, display.Code(t.Agent), t.ID, &quoted)
}

func (d description) sections() []section { return []section{d.verdict, d.account, d.tests, d.details} }

// replaceIn returns a pull request's text with dojo's sections in it replaced, and reports whether it has them.
func (d description) replaceIn(body string) (_ string, ours bool) {
	// People may have added so much that only the verdict still fits.
	verdictOnly := []section{d.verdict, {name: d.account.name}, {name: d.tests.name}, {name: d.details.name}}
	for _, sections := range [][]section{d.sections(), verdictOnly} {
		text := body
		for _, s := range sections {
			before, rest, begins := strings.Cut(text, marker(s.name))
			_, after, ends := strings.Cut(rest, marker("end "+s.name))
			if begins && ends {
				text = before + s.String() + after
				ours = ours || s.name == d.verdict.name
			}
		}
		if utf8.RuneCountInString(text) <= forge.MaxBody {
			return text, ours
		}
	}
	return body, false
}

// comment returns the description as a comment. Unless it is whole, it leaves out what the pull request's text has.
func (d description) comment(whole bool) string {
	parts := []string{d.verdict.text, d.account.text}
	if whole {
		parts = append(parts, d.tests.text, d.details.text)
	}
	return strings.Join(parts, "\n\n")
}
