package attempt

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/work/task"
)

const messageWidth = 72

var conventional = lazy.New(`^(feat|fix|docs|chore|refactor|test|perf|build|ci|style|revert)(\(.+\))?!?: `)

// message writes a task's commit message, in the convention of the repository's recent subjects.
func message(t task.Task, recent []string) string {
	first, _, _ := strings.Cut(t.Title, "\n")
	subject := strings.TrimSuffix(strings.Join(words(first), " "), ".")
	following := 0
	for _, s := range recent {
		if conventional.MatchString(s) {
			following++
		}
	}
	if 2*following > len(recent) && !conventional.MatchString(subject) {
		kind := "fix"
		if t.Spec.Scope.DocsOnly {
			kind = "docs"
		}
		subject = kind + ": " + uncapitalize(subject)
	}

	var body []string
	// A long title is cut to one line and repeated in the body, except a finding's, whose path should stay whole.
	if short := wrap(subject, ""); len(t.Spec.Findings) == 0 && (len(short) > 1 || first != t.Title) {
		subject, body = short[0], []string{t.Title}
	}
	var items []string
	for _, f := range t.Spec.Findings {
		text := f.Message
		if t.Agent == task.Builtin && len(f.Fix.Edits) > 0 {
			text = f.Fix.Description
		}
		if f.Line > 0 {
			text = fmt.Sprintf("Line %d: %s", f.Line, text)
		} else {
			text, _, _ = strings.Cut(text, "\n") // the rest is a command's output
		}
		items = append(items, wrap("- "+text, "  ")...)
	}
	if len(items) > 0 {
		body = append(body, strings.Join(items, "\n"))
	}
	if t.Spec.Acceptance != "" {
		indented := strings.ReplaceAll(t.Spec.Acceptance, "\n", "\n    ")
		body = append(body, "This fails before the change and passes after it:\n\n    "+indented)
	}
	return strings.Join(append(append([]string{subject}, body...), task.Trailer+": "+t.ID), "\n\n") + "\n"
}

// uncapitalize leaves a word in capitals as it is.
func uncapitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if second, _ := utf8.DecodeRuneInString(s[size:]); !unicode.IsLower(second) {
		return s
	}
	return string(unicode.ToLower(first)) + s[size:]
}

// words splits text at spaces and control characters. Invisible characters stay, since
// a message may quote a path or a link that has one.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

func wrap(text, indent string) []string {
	lines := []string{""}
	for _, word := range words(text) {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = word
		case utf8.RuneCountInString(*last+" "+word) > messageWidth:
			lines = append(lines, indent+word)
		default:
			*last += " " + word
		}
	}
	return lines
}
