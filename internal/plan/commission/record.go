package commission

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

//go:embed record.md
var recordTemplate string

// Record returns, in Markdown, what happened to a project's tracks: attempts,
// refused gates, rejections and cost, and the assumptions that were challenged.
// store is nil for a project with no repository.
func Record(ctx context.Context, store *task.Store, p *project.Project) (string, error) {
	type track struct {
		task.Task
		History []task.Attempt
		Notes   []task.Note
	}
	var record struct {
		Tracks     []track
		CostUSD    float64
		Challenged []string
	}
	if p.Thinking != nil {
		record.Challenged = p.Thinking.Challenged
	}
	var tasks []task.Task
	var err error
	if store != nil {
		if tasks, err = store.OfProject(ctx, p.ID); err != nil {
			return "", err
		}
	}
	for _, t := range tasks {
		entry := track{Task: t}
		if entry.History, err = store.Attempts(ctx, t.ID); err != nil {
			return "", err
		}
		if entry.Notes, err = store.Notes(ctx, t); err != nil {
			return "", err
		}
		entry.Notes = slices.DeleteFunc(entry.Notes, func(n task.Note) bool { return n.Task != t.ID })
		record.Tracks = append(record.Tracks, entry)
		if t.CostUSD != nil {
			record.CostUSD += *t.CostUSD
		}
	}

	const maxEvidence = 400
	page, err := template.New("").Funcs(template.FuncMap{
		"line": func(text string) string { return project.Line(project.Clip(text, maxEvidence)) },
		"usd":  func(usd *float64) string { return display.USD(*usd) },
	}).Parse(recordTemplate)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = page.Execute(&text, record)
	return text.String(), err
}
