package work

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// maxTitle is the size in bytes of the longest title.
const maxTitle = 16 << 10

// draft makes the task for some findings of one type in one file.
func (s *Service) draft(scan capability.Scan, findings []check.Finding) task.Task {
	first := findings[0]
	rule, call := scan.Source(first)
	scope := referee.Scope{DocsOnly: rule.DocsOnly}
	if rule.Scope != nil {
		scope.Paths = rule.Scope(first.Path)
	}
	if first.Tier == check.Question {
		scope = referee.Scope{AddOnly: true, DocsOnly: true, Paths: []string{first.Path}}
	}
	return s.FromTemplate(task.Task{
		Type: first.Type, Path: first.Path, Title: fill(rule.Subject, first.Path),
		Spec: task.Spec{Findings: findings, Call: call, Scope: scope, Instructions: rule.Instructions},
	})
}

// FromTemplate completes a task from the settings for its type.
func (s *Service) FromTemplate(t task.Task) task.Task {
	template := s.Config.Type(t.Type)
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

// A Request is a task that a person asks for.
type Request struct {
	Title string
	// Acceptance is a command that fails until the task is done.
	Acceptance string
	// Paths bound what may change, as patterns from the repository's root.
	Paths []string
	// After holds the ids of the tasks that it depends on.
	After            []string
	AllowTestChanges bool
}

// Add queues a request. No limit on creation applies to it.
func (s *Service) Add(ctx context.Context, req Request) (task.Task, error) {
	title := strings.TrimSpace(req.Title)
	if title == "" || len(title) > maxTitle {
		return task.Task{}, fault.Input("usage", "a task needs a title that says what to do, of at most %d KiB", maxTitle>>10)
	}
	var paths []string
	for _, pattern := range req.Paths {
		if !filepath.IsLocal(pattern) || !doublestar.ValidatePattern(pattern) {
			return task.Task{}, fault.Input("usage", "%q is not a path or a glob inside the repository", pattern)
		}
		paths = append(paths, path.Clean(pattern))
	}
	head, err := s.Repo.Head(ctx)
	if err != nil {
		return task.Task{}, err
	}
	base, err := s.Trees.Commit(ctx, head)
	if err != nil {
		return task.Task{}, err
	}
	t := task.Task{
		Type: task.Request, Title: title, DependsOn: req.After,
		Spec: task.Spec{Scope: referee.Scope{Paths: paths}, Acceptance: strings.TrimSpace(req.Acceptance), AllowTestChanges: req.AllowTestChanges},
	}
	// A request for one file takes its turn with the other tasks on that file.
	if len(paths) == 1 && !base.IsDir(paths[0]) && (base.Has(paths[0]) || !strings.ContainsAny(paths[0], "*?[{")) {
		t.Path = paths[0]
	}
	return s.add(ctx, t)
}

// add queues a task that was asked for, and not found by a check.
func (s *Service) add(ctx context.Context, t task.Task) (task.Task, error) {
	origin, err := s.Origin(ctx)
	if err != nil {
		return task.Task{}, err
	}
	t.Origin, t.Base, t.Target = task.FromPerson, origin.Commit, origin.Branch
	return s.Store.Add(ctx, s.FromTemplate(t))
}
