package work

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// The sizes in bytes of the longest title and the longest body.
const (
	maxTitle = 16 << 10
	MaxBody  = 64 << 10
)

// A Request is a task that a person asks for.
type Request struct {
	Title, Body string
	// Kind is the name of a [referee.Kind], or "" for a change.
	Kind string
	// Acceptance is a command that fails until the task is done.
	Acceptance string
	// Paths bound what may change, as patterns from the repository's root.
	Paths []string
	// After holds the ids of the tasks that it depends on.
	After            []string
	AllowTestChanges bool
	// Issue is the one that the title and the body come from, if any.
	Issue *task.Issue
	// TitleFromIssue means that the person gave no title, and Title is the issue's.
	TitleFromIssue bool
}

// Add queues a request. No limit on creation applies to it. If its issue has a task already, Add returns that.
func (q *Queue) Add(ctx context.Context, req Request) (task.Task, error) {
	head, err := q.trees.Head(ctx)
	if err != nil {
		return task.Task{}, err
	}
	t := task.Task{Type: task.Request}
	if err := req.applyTo(&t, head); err != nil {
		return task.Task{}, err
	}
	added, err := q.addAtHead(ctx, t)
	if err != nil {
		return task.Task{}, err
	}
	return added, q.warnOfMistakes(ctx, head, added.Spec)
}

// TaskFor returns the task that an issue has, or nil.
func (q *Queue) TaskFor(ctx context.Context, issue task.Issue) (*task.Task, error) {
	return q.store.From(ctx, issue.Source())
}

// Edit lets a person correct what a task asks for: see [task.Store.Edit].
func (q *Queue) Edit(ctx context.Context, id string, correct func(*Request)) (task.Task, error) {
	head, err := q.trees.Head(ctx)
	if err != nil {
		return task.Task{}, err
	}
	edited, err := q.store.Edit(ctx, id, func(t *task.Task) error {
		req := Request{
			Title: t.Title, Body: t.Body, Kind: string(t.Kind), Acceptance: t.Spec.Acceptance,
			Paths: t.Spec.Scope.Paths, After: t.DependsOn, AllowTestChanges: t.Spec.AllowTestChanges, Issue: t.Spec.Issue,
		}
		correct(&req)
		return req.applyTo(t, head)
	})
	if err != nil {
		return task.Task{}, err
	}
	return edited, q.warnOfMistakes(ctx, head, edited.Spec)
}

// applyTo checks the request, and makes a task ask for it.
func (req Request) applyTo(t *task.Task, head *tree.Tree) error {
	title := strings.TrimSpace(req.Title)
	// A body's first line may be indented on purpose, as code is.
	body := strings.ReplaceAll(req.Body, "\r\n", "\n")
	body = strings.TrimRight(strings.TrimLeft(body, "\n"), " \t\n")
	switch {
	case title == "" || len(title) > maxTitle:
		return fault.Input("usage", "a task needs a title that says what to do, of at most %d KiB", maxTitle>>10)
	case len(body) > MaxBody:
		return fault.Input("limit", "a task's body may have %d KiB: commit the rest in a file, and name that", MaxBody>>10)
	}
	kind, err := referee.ParseKind(req.Kind)
	if err != nil {
		return err
	}
	paths, err := cleanPatterns(req.Paths)
	if err != nil {
		return err
	}

	t.Title, t.DependsOn = title, req.After
	setIssue(t, req.Issue)
	if t.Type == task.Request {
		t.Path = onlyFile(head, paths)
	}
	if acceptance := strings.TrimSpace(req.Acceptance); acceptance != t.Spec.Acceptance {
		t.Spec.Acceptance, t.Spec.NeedsTrust = acceptance, false // the person has written it
	}
	t.Spec.Kind, t.Spec.Body = kind, body
	t.Spec.Scope.Paths, t.Spec.AllowTestChanges = paths, req.AllowTestChanges
	return nil
}

// requireTerms refuses a task that differs from the request in anything that the request gives.
// That is the task which the request's issue had already.
func (req Request) requireTerms(t task.Task) error {
	paths, err := cleanPatterns(req.Paths)
	if err != nil {
		return err
	}
	kind, err := referee.ParseKind(req.Kind)
	if err != nil {
		return err
	}
	acceptance := strings.TrimSpace(req.Acceptance)
	var differs string
	switch {
	case !req.TitleFromIssue && strings.TrimSpace(req.Title) != t.Title:
		differs = "another title"
	case req.Kind != "" && kind != t.Kind:
		differs = "another kind"
	case acceptance != "" && acceptance != t.Spec.Acceptance:
		differs = "another acceptance command, or none"
	case len(paths) > 0 && !slices.Equal(paths, t.Spec.Scope.Paths):
		differs = "other paths"
	case req.AllowTestChanges && !t.Spec.AllowTestChanges:
		differs = "no leave to change tests"
	default:
		return nil
	}
	return fault.Input("source", "that issue has the task %s already, with %s: change it with `dojo task edit %[1]s`, "+
		"or give only the issue", t.ID, differs)
}

func cleanPatterns(patterns []string) (cleaned []string, _ error) {
	for _, pattern := range patterns {
		if !filepath.IsLocal(pattern) || !doublestar.ValidatePattern(pattern) {
			return nil, fault.Input("usage", "%q is not a path or a glob inside the repository", pattern)
		}
		cleaned = append(cleaned, path.Clean(pattern))
	}
	return cleaned, nil
}

// setIssue replaces a task's issue, which is also its source. A track or an imported item keeps its own source.
func setIssue(t *task.Task, issue *task.Issue) {
	if old := t.Spec.Issue; old != nil && t.Source == old.Source() {
		t.Source = ""
	}
	t.Spec.Issue = issue
	if issue != nil && t.Source == "" {
		t.Source = issue.Source()
	}
}

// onlyFile returns the one file that some patterns name, or "". A request for
// one file takes its turn with the other tasks on that file.
func onlyFile(head *tree.Tree, patterns []string) string {
	if len(patterns) != 1 || head.IsDir(patterns[0]) {
		return ""
	}
	isGlob := strings.ContainsAny(patterns[0], "*?[{")
	if isGlob && !head.Has(patterns[0]) {
		return ""
	}
	return patterns[0]
}

// addAtHead queues a task that was asked for, and not found by a check.
func (q *Queue) addAtHead(ctx context.Context, t task.Task) (task.Task, error) {
	origin, err := attempt.Head(ctx, q.repo)
	if err != nil {
		return task.Task{}, err
	}
	t.Origin, t.Base, t.Target = task.FromPerson, origin.Commit, origin.Branch
	return q.store.Add(ctx, q.FromTemplate(t))
}

// warnOfMistakes warns of likely mistakes in a request, before an agent is paid to work on it.
func (q *Queue) warnOfMistakes(ctx context.Context, head *tree.Tree, spec task.Spec) error {
	for _, pattern := range spec.Scope.Paths {
		if head.Require(pattern) != nil {
			q.warn("--path " + pattern + " matches nothing at HEAD. That is right only if the task is to create it")
		}
	}
	if spec.Acceptance == "" {
		return nil
	}
	edited, err := q.repo.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for _, entry := range edited {
		name := entry[len("XY "):]
		if tree.IsTest(name) || strings.Contains(spec.Acceptance, name) {
			q.warn(name + " is not committed as it is now, and the acceptance command sees only what is: " +
				"commit it before `dojo work`")
			break
		}
	}
	return err
}
