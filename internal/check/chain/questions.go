package chain

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Question is a way of leaving something for a person to decide.
type Question struct {
	// Marker is the word after "@mind:", and Lead starts a finding's message.
	Marker, Lead string
	// Entry matches a line of a SYNC file, under a heading that Section matches. Its group is the title.
	Section, Entry *lazy.Regexp
}

var (
	question = lazy.New(`(?:^[\s>*#-]*(?:\d+\. |\[ \] )?|<!--\s*)@mind:(?:doctor:)?(\w+)(?:[\s:*]+(.*))?$`)
	urgent   = lazy.New(`(?i)\bpriority:\s*["']?(?:[7-9]|10|high|critical)\b`)
	field    = lazy.New(`^\s*(?:title|question|task_name):`)
)

// Run reports the open questions of this kind. Each is known by its own line
// alone, so that options can be written under it.
func (q Question) Run(ctx context.Context, pass *check.Pass) error {
	return pass.Each(ctx, MayMark, func(ctx context.Context, name string) error {
		isSync := Kind(name) == "SYNC"
		if m, err := marksOf(ctx, pass.Tree, name); !m.Question && !isSync || tree.IsDated(name) {
			return err
		}
		src, err := pass.Tree.Read(ctx, name)
		lines := proseLines(name, src)
		for i, l := range lines {
			if title, ok := q.title(l, isSync); ok {
				pass.Report(q.finding(name, title, q.paragraph(lines[i:], isSync)))
			}
		}
		return err
	})
}

// paragraph returns a question's line, which is the first, and those that follow it up to a gap or another question.
func (q Question) paragraph(lines []markdown.Line, isSync bool) []markdown.Line {
	for i := 1; i < len(lines); i++ {
		_, isAnother := q.title(lines[i], isSync)
		isGap := lines[i].Number != lines[0].Number+i || strings.TrimSpace(lines[i].Text) == ""
		if isAnother || isGap {
			return lines[:i]
		}
	}
	return lines
}

func (q Question) finding(name, title string, paragraph []markdown.Line) check.Finding {
	f := check.Finding{Tier: check.Question, Path: name, Line: paragraph[0].Number, Key: title}
	for i, l := range paragraph {
		if urgent.MatchString(l.Text) {
			f.Signal = check.Critical
		}
		if i > 0 && title == "" {
			title = strings.Trim(field.ReplaceAllString(l.Text, ""), " \t\"")
		}
	}
	f.Message = q.Lead + ": " + cmp.Or(title, "see the marker")
	return f
}

func (q Question) title(l markdown.Line, isSync bool) (string, bool) {
	if l.Fenced {
		return "", false
	}
	tidy := func(text string) string {
		text, _, _ = strings.Cut(text, "-->")
		return strings.TrimSpace(text)
	}
	if m := question.FindStringSubmatchIndex(l.Text); m != nil && l.Text[m[2]:m[3]] == q.Marker && strings.Count(l.Text[:m[2]], "`")%2 == 0 {
		return tidy(strings.TrimLeft(l.Text[m[3]:], " \t:*")), true
	}
	if isSync && slices.ContainsFunc(l.Headings[:], q.Section.MatchString) {
		// A title in braces is a template's blank.
		if m := q.Entry.FindStringSubmatch(l.Text); m != nil && !strings.HasPrefix(m[1], "{") {
			return tidy(m[1]), true
		}
	}
	return "", false
}
