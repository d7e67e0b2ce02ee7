package attempt

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/work/task"
)

const messageWidth = 72

var conventional = lazy.New(`^(feat|fix|docs|chore|refactor|test|perf|build|ci|style|revert)(\(.+\))?!?: `)

// message writes a task's commit message, in the convention of the repository's recent subjects.
func message(t task.Task, recent []string) string {
	if t.Spec.Issue != nil {
		t.Title = defuse(t.Title)
	}
	agentsSubject, account := readAccount(t.Account.Summary)
	subject := cmp.Or(agentsSubject, firstLine(t.Title))
	subject = strings.TrimSuffix(strings.Join(words(subject), " "), ".")
	if mostAreConventional(recent) && !conventional.MatchString(subject) {
		subject = conventionalType(t) + ": " + uncapitalize(subject)
	}

	paragraphs := []string{subject}
	// A long title is cut to one line and repeated in the body, except a finding's, whose path should stay whole.
	if agentsSubject == "" && len(t.Spec.Findings) == 0 {
		if lines := wrap(subject, ""); len(lines) > 1 {
			paragraphs = []string{lines[0] + "…", t.Title}
		} else if strings.Contains(t.Title, "\n") {
			paragraphs = []string{lines[0], t.Title}
		}
	}
	if account != "" {
		paragraphs = append(paragraphs, account)
	}
	if len(t.Spec.Findings) > 0 {
		paragraphs = append(paragraphs, listFindings(t))
	}
	if t.Spec.Acceptance != "" && t.Kind == referee.Change {
		indented := strings.ReplaceAll(t.Spec.Acceptance, "\n", "\n    ")
		paragraphs = append(paragraphs, "This fails before the change and passes after it:\n\n    "+indented)
	}
	if issue := t.Spec.Issue; issue != nil {
		paragraphs = append(paragraphs, "Closes "+issue.Reference())
	}
	paragraphs = append(paragraphs, task.Trailer+": "+t.ID)
	return strings.Join(paragraphs, "\n\n") + "\n"
}

// mostAreConventional reports whether more than half of some subjects follow Conventional Commits.
func mostAreConventional(subjects []string) bool {
	following := 0
	for _, subject := range subjects {
		if conventional.MatchString(subject) {
			following++
		}
	}
	return 2*following > len(subjects)
}

// conventionalType returns the type that Conventional Commits gives a task's change.
func conventionalType(t task.Task) string {
	switch {
	case t.Spec.Scope.DocsOnly:
		return "docs"
	case t.Kind == referee.Refactor:
		return "refactor"
	case t.Kind == referee.Test, t.Kind == referee.Flaky:
		return "test"
	case t.Kind == referee.Upgrade:
		return "build"
	}
	return "fix"
}

// listFindings returns a list with an item for each of a task's findings.
func listFindings(t task.Task) string {
	var lines []string
	for _, f := range t.Spec.Findings {
		text := f.Message
		if t.Agent == task.Builtin && f.Fix != nil && len(f.Fix.Edits) > 0 {
			text = f.Fix.Description
		}
		switch {
		case t.Spec.FromSuite():
			text = firstLine(text)
		case t.Spec.Batch && f.Path != t.Path:
			text = fmt.Sprintf("%s:%d: %s", f.Path, f.Line, firstLine(text))
		case f.Line > 0:
			text = fmt.Sprintf("Line %d: %s", f.Line, text)
		default:
			text = firstLine(text) // the rest is a command's output
		}
		lines = append(lines, wrap("- "+text, "  ")...)
	}
	return strings.Join(lines, "\n")
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

var (
	// label matches what a model puts before a subject, or before a part of its account.
	label   = lazy.New(`(?i)^[#*\s]*(?:subject:)?[*\s]*`)
	section = lazy.New(`(?i)^(?:cause|change|unsure|summary)\b[^:]{0,5}:|:$`)
	// These match what git, a forge or dojo would act on in a commit message: a trailer, a skip of CI, the closing of an issue.
	trailer = lazy.New(`(?i)^(dojo-task|[a-z-]+-by|skip-checks):`)
	skipsCI = lazy.New(`(?i)\[((?:skip|no)[ -]\w+|\w+[ -]skip)\]`)
	closing = lazy.New(`(?i)\b((?:close|fix|resolve)(?:e?[sd])?):? +((?:[\w.-]+/[\w.-]+)?#\d+|https?://\S+/issues/\d+)`)
)

// defuse returns outside text with nothing in it that git, a forge or dojo would act on in a commit message.
func defuse(text string) string {
	text = skipsCI.ReplaceAllString(display.Drop(text), "($1)")
	return trailer.ReplaceAllString(closing.ReplaceAllString(text, "$1 (see $2)"), "$1")
}

// readAccount returns the subject and the body that an agent's account gives a commit.
// The subject is "" unless the account begins as a commit message does: with one line, and then an empty one.
func readAccount(account string) (subject, body string) {
	const most = 4 << 10
	account = strings.ToValidUTF8(account[:min(len(account), most)], "")
	account = defuse(account)
	var lines []string
	for line := range strings.SplitSeq(account, "\n") {
		line = strings.TrimRight(line, " \t")
		indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
		switch {
		case strings.HasPrefix(line, "```"):
			// Git shows no Markdown, so fences are dropped.
		case utf8.RuneCountInString(line) > messageWidth && !indented:
			lines = append(lines, wrap(line, "")...)
		default:
			lines = append(lines, line)
		}
	}
	for i, line := range lines { // wrapping may have put a trailer at the start of a line
		lines[i] = trailer.ReplaceAllString(line, "$1")
	}
	body = strings.TrimSpace(strings.Join(lines, "\n"))
	first, rest, _ := strings.Cut(body, "\n\n")
	first = strings.TrimRight(label.ReplaceAllString(first, ""), "* ")
	isOneLine := rest != "" && !strings.Contains(first, "\n")
	isHeading := len(words(first)) < 2 || section.MatchString(first)
	if !isOneLine || isHeading {
		return "", body
	}
	return first, strings.TrimLeft(rest, "\n")
}

// underSubjectOf returns an account with the subject of an earlier one, unless it has its own.
func underSubjectOf(earlier, account string) string {
	subject, _ := readAccount(earlier)
	if own, _ := readAccount(account); own != "" || subject == "" {
		return account
	}
	return subject + "\n\n" + account
}

// uncapitalize makes the first letter small, unless it begins a word in capitals.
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
