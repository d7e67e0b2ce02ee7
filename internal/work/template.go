package work

import (
	"cmp"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/suite"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work/task"
)

// draft makes the task for some findings of one rule, in a scan of a commit. The store adds those that are new.
func (q *Queue) draft(scan check.Scan, findings []check.Finding, branch string) task.Task {
	rule, call := scan.Source(findings[0])
	files := check.Paths(findings)
	spec := task.Spec{
		Scope:        referee.Scope{DocsOnly: rule.DocsOnly, Paths: rule.ScopeOf(files)},
		Instructions: rule.Instructions,
	}
	spec.SetReporter(call)
	if rule.Suite != nil {
		spec.Kind = referee.Kind(rule.Suite.Kind)
		// A failing test may be what is out of date, and only a person can tell.
		spec.AllowTestChanges = rule.Type == suite.FailingTest
	}
	return q.FromTemplate(task.Task{
		Type: rule.Type, Path: commonPath(files), Title: rule.Title(findings),
		Base: scan.Tree.Commit, Target: branch, Spec: spec,
	})
}

// FromTemplate completes a task from the settings for its type.
func (q *Queue) FromTemplate(t task.Task) task.Task {
	template := q.config.Type(t.Type)
	t.Posture = cmp.Or(strings.ToLower(template.Posture), agent.PostureFor(t.Type))
	t.Spec.Instructions = strings.TrimSpace(check.Fill(cmp.Or(template.Instructions, t.Spec.Instructions), t.Path))
	for _, doc := range template.DocsToRead {
		t.Spec.DocsToRead = append(t.Spec.DocsToRead, check.Fill(doc, t.Path))
	}
	return t
}
