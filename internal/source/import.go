// Package source is where work comes from: saves, commits and schedules, git's hooks,
// issues, and other tools' task files. A source notices something and hands it to the queue.
// Running tasks and judging them do not belong here, and nor do the rules themselves.
package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/source/taskfile"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// A TaskFile is another tool's task file, as it was read.
type TaskFile struct {
	taskfile.File
	// name identifies the file from one import to the next.
	name string
	warn func(string)
}

// ReadTaskFile reads the file at a path that the user typed in the folder dir.
// warn is told of what the file has that cannot be imported.
func ReadTaskFile(repo *git.Repo, dir, typed string, now time.Time, warn func(string)) (TaskFile, error) {
	path := typed
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, typed)
	}
	content, err := os.Open(path)
	if err != nil {
		return TaskFile{}, fault.Input("import", "cannot import %s: %w", typed, err)
	}
	defer content.Close()
	file, err := taskfile.Read(typed, content, now)
	if err != nil {
		return TaskFile{}, err
	}
	for _, warning := range file.Warnings {
		warn(warning)
	}

	// A file in the repository keeps its name when the clone moves.
	if inside, err := repo.Relative(dir, path); err == nil {
		path = inside
	}
	if strings.Contains(path, "changes/archive/") {
		return TaskFile{}, fault.Input("import", "%s belongs to an OpenSpec change that is finished and archived", typed)
	}
	return TaskFile{File: file, name: path, warn: warn}, nil
}

// Import adds the file's items that are not tasks yet, and returns them. They wait until they are asked for.
func (f TaskFile) Import(ctx context.Context, queue *work.Queue) ([]task.Task, error) {
	tasks := make([]task.Task, len(f.Items))
	for i, item := range f.Items {
		t := queue.FromTemplate(task.Task{
			Type: task.Request, Title: strings.TrimSpace(item.Title),
			Origin: task.FromPerson, Held: true, Source: f.source(item.Key),
		})
		details := display.Fence(strings.TrimSpace("File: " + f.name + "\n\n" + item.Details))
		about := "This is one item of a " + f.Format + " task file, which says:\n\n" + details
		t.Spec.Instructions = strings.TrimSpace(t.Spec.Instructions + "\n\n" + about + "\n\n" + onlyChecks)
		for _, key := range item.After {
			t.DependsOn = append(t.DependsOn, f.source(key))
		}
		tasks[i] = t
	}
	added, err := queue.AddAll(ctx, tasks)
	if err != nil {
		return nil, err
	}
	return added, f.warnOfOutdated(ctx, queue)
}

// onlyChecks is for the many items that are steps of a plan, and no change to make.
const onlyChecks = "If the item only asks you to run or check something, do that and mend what you find. " +
	"If that leaves nothing to change, end with `NOTHING TO DO: reason`, so that the items after it can go on."

// warnOfOutdated names the tasks from an earlier import that still wait, though their items would now be left out.
func (f TaskFile) warnOfOutdated(ctx context.Context, queue *work.Queue) error {
	sources := make([]string, len(f.LeftOut))
	for i, key := range f.LeftOut {
		sources[i] = f.source(key)
	}
	ids, err := queue.PendingFrom(ctx, sources)
	if len(ids) > 0 {
		f.warn("the items of some tasks from an earlier import are now finished, deferred or left out. " +
			"To keep them from an agent, run `dojo task cancel " + strings.Join(ids, " ") + "`")
	}
	return err
}

// source returns the [task.Task.Source] of the item with a key.
func (f TaskFile) source(key string) string {
	if f.Global {
		return f.Format + " " + key
	}
	return f.Format + " " + f.name + " " + key
}
