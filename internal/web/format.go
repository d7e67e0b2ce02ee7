package web

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
	"github.com/dojo/dojo/internal/work/task"
)

// formats are the functions that templates write values with. Each returns plain text.
func formats(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"ago":    func(t time.Time) string { return ago(now(), t) },
		"clock":  func(t time.Time) string { return t.Local().Format("Mon 2 Jan 15:04") },
		"add":    func(a, b int) int { return a + b },
		"rest":   func(text string) string { _, rest, _ := strings.Cut(text, "\n"); return visible(rest) },
		"tokens": func(s task.Spend) string { return number(int(s.Tokens)) },
		"lower":  func(mode packet.Mode) string { return strings.ToLower(string(mode)) },

		"cost": cost, "count": count, "first": first, "join": strings.Join, "number": number, "recall": think.Recall,
		"seconds": seconds, "spans": spans, "short": git.Short, "stamp": packet.Time, "usd": usd, "visible": visible, "within": within,
	}
}

func ago(now, t time.Time) string {
	switch d := now.Sub(t); {
	case t.IsZero():
		return ""
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	default:
		return count(int(d/(24*time.Hour)), "day") + " ago"
	}
}

func seconds(s float64) string {
	return time.Duration(s * float64(time.Second)).Round(time.Second).String()
}

// number groups the digits of a count in threes.
func number(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// count writes a number with its noun, whose plural takes an s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func usd(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

func cost(agent string, amount *float64) string {
	switch {
	case agent == task.Builtin:
		return "no cost"
	case amount == nil:
		return "cost not reported"
	}
	return usd(*amount)
}

// first is for text that has to fit a row.
func first(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return visible(line)
}

// visible spells out the characters that draw nothing or that reorder text, which can disguise a change.
func visible(text string) string {
	hidden := func(r rune) bool {
		return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && (unicode.Is(unicode.Bidi_Control, r) ||
			r == '\u200b' || r == '\u2060' || r == '\ufeff' || r == '\u2028' || r == '\u2029' || r >= 0xe0000 && r <= 0xe007f))
	}
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\r\n", "\n"), "\ufffd")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&shown, "⟨U+%04X⟩", r)
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// A span is a run of a message: words, or code.
type span struct {
	Text string
	Code bool
}

// spans splits a message at its backticks, provided that they pair up.
func spans(text string) (all []span) {
	parts := strings.Split(visible(text), "`")
	if len(parts)%2 == 0 {
		return []span{{Text: visible(text)}}
	}
	for i, part := range parts {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

// within shortens the directory that an actor stands in to the part from its task's checkout on.
func within(a task.Actor) string {
	if at := strings.Index(a.Cwd, a.Task); at > 0 {
		return "…/" + visible(a.Cwd[at:])
	}
	return visible(a.Cwd)
}
