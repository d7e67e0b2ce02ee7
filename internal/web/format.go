package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
	"github.com/dojo/dojo/internal/work/task"
)

// formats are the functions that templates write values with. Each returns plain text.
func formats(now func() time.Time) template.FuncMap {
	return template.FuncMap{
		"add":     func(a, b int) int { return a + b },
		"ago":     func(t time.Time) string { return ago(now(), t) },
		"clock":   func(t time.Time) string { return t.Local().Format("Mon 2 Jan 15:04") },
		"cost":    cost,
		"count":   display.GroupedCount,
		"first":   first,
		"join":    strings.Join,
		"lower":   func(mode packet.Mode) string { return strings.ToLower(string(mode)) },
		"number":  display.Grouped,
		"pull":    pullRequestOf,
		"recall":  think.Recall,
		"rest":    rest,
		"seconds": seconds,
		"short":   git.Short,
		"spans":   spans,
		"stamp":   packet.Time,
		"tokens":  func(s task.Spend) string { return display.Grouped(int(s.Tokens)) },
		"usd":     display.USD,
		"visible": display.Spell,
		"within":  within,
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
		return display.GroupedCount(int(d/(24*time.Hour)), "day") + " ago"
	}
}

func seconds(s float64) string {
	return time.Duration(s * float64(time.Second)).Round(time.Second).String()
}

func cost(agent string, usd *float64) string { return display.Cost(usd, agent == task.Builtin) }

// first is for text that has to fit a row.
func first(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return display.Spell(line)
}

// rest is the lines after the first.
func rest(text string) string {
	_, lines, _ := strings.Cut(text, "\n")
	return display.Spell(lines)
}

// A span is a run of a message: words, or code.
type span struct {
	Text string
	Code bool
}

// spans splits a message at its backticks, provided that they pair up.
func spans(text string) (all []span) {
	parts := strings.Split(display.Spell(text), "`")
	if len(parts)%2 == 0 {
		return []span{{Text: display.Spell(text)}}
	}
	for i, part := range parts {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

// within shortens the directory that an actor stands in to the part from its task's checkout on.
func within(a task.Actor) string {
	if at := strings.Index(a.Cwd, a.Task); at > 0 {
		return "…/" + display.Spell(a.Cwd[at:])
	}
	return display.Spell(a.Cwd)
}
