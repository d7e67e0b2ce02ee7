package work

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

// maxTitle is the size in bytes of the longest title.
const maxTitle = 16 << 10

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
func (q *Queue) Add(ctx context.Context, req Request) (task.Task, error) {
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
	head, err := q.trees.Head(ctx)
	if err != nil {
		return task.Task{}, err
	}

	added, err := q.addAtHead(ctx, task.Task{
		Type: task.Request, Title: title, Path: onlyFile(head, paths), DependsOn: req.After,
		Spec: task.Spec{
			Scope:            referee.Scope{Paths: paths},
			Acceptance:       strings.TrimSpace(req.Acceptance),
			AllowTestChanges: req.AllowTestChanges,
		},
	})
	if err != nil {
		return task.Task{}, err
	}
	return added, q.warnOfMistakes(ctx, head, added.Spec)
}

// onlyFile returns the one file that some patterns name, or "". A request for
// one file takes its turn with the other tasks on that file.
func onlyFile(head *tree.Tree, patterns []string) string {
	if len(patterns) != 1 || head.IsDir(patterns[0]) {
		return ""
	}
	if isGlob := strings.ContainsAny(patterns[0], "*?[{"); isGlob && !head.Has(patterns[0]) {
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
		if name := entry[3:]; tree.IsTest(name) || strings.Contains(spec.Acceptance, name) {
			q.warn(name + " is not committed as it is now, and the acceptance command sees only what is: " +
				"commit it before `dojo work`")
			break
		}
	}
	return err
}
