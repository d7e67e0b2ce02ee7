package work

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// draft makes the task for a finding's group, in a scan of a commit. The store adds the findings that are new.
func (q *Queue) draft(scan check.Scan, f check.Finding, branch string) task.Task {
	rule, call := scan.Source(f)
	spec := task.Spec{Scope: referee.Scope{DocsOnly: rule.DocsOnly}, Instructions: rule.Instructions}
	spec.SetReporter(call)
	if rule.Scope != nil {
		spec.Scope.Paths = rule.Scope(f.Path)
	}
	return q.FromTemplate(task.Task{
		Type: f.Type, Path: f.Path, Title: fill(rule.Subject, f.Path),
		Base: scan.Tree.Commit, Target: branch, Spec: spec,
	})
}

// FromTemplate completes a task from the settings for its type.
func (q *Queue) FromTemplate(t task.Task) task.Task {
	template := q.config.Type(t.Type)
	t.Posture = cmp.Or(strings.ToLower(template.Posture), agent.PostureFor(t.Type))
	t.Spec.Instructions = strings.TrimSpace(fill(cmp.Or(template.Instructions, t.Spec.Instructions), t.Path))
	for _, doc := range template.DocsToRead {
		t.Spec.DocsToRead = append(t.Spec.DocsToRead, fill(doc, t.Path))
	}
	return t
}

// fill quotes a file name that could otherwise start a line of its own in a prompt or a commit message.
func fill(template, name string) string {
	if name == "" {
		name = "the repository"
	} else if strings.ContainsFunc(name, unicode.IsControl) {
		name = strconv.Quote(name)
	}
	return strings.ReplaceAll(template, "{path}", name)
}
