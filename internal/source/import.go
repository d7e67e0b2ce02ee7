// Package source is where work comes from: saves, commits and schedules, git's hooks,
// and other tools' task files. A source notices something and hands it to the queue.
// Running tasks and judging them do not belong here, and nor do the rules themselves.
package source

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/source/taskfile"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// A TaskFile is another tool's task file, as it was read.
type TaskFile struct {
	taskfile.File
	// name identifies the file from one import to the next.
	name string
}

// ReadTaskFile reads the file at a path that the user typed in the folder dir.
// warn is told of what the file has that cannot be imported.
func ReadTaskFile(repo *git.Repo, dir, typed string, warn func(string)) (TaskFile, error) {
	path := typed
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, typed)
	}
	content, err := os.Open(path)
	if err != nil {
		return TaskFile{}, fault.Input("import", "cannot import %s: %w", typed, err)
	}
	defer content.Close()
	file, err := taskfile.Read(typed, content)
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
	return TaskFile{File: file, name: path}, nil
}

// Import adds the file's items that are not tasks yet, and returns them. They wait until they are asked for.
func (f TaskFile) Import(ctx context.Context, queue *work.Queue) ([]task.Task, error) {
	tasks := make([]task.Task, len(f.Items))
	for i, item := range f.Items {
		t := queue.FromTemplate(task.Task{
			Type: task.Request, Title: strings.TrimSpace(item.Title),
			Origin: task.FromPerson, Held: true, Source: f.source(item.Key),
		})
		details := agent.Quote(strings.TrimSpace("File: " + f.name + "\n\n" + item.Details))
		about := "This is one item of a " + f.Format + " task file, which says:\n\n" + details
		t.Spec.Instructions = strings.TrimSpace(t.Spec.Instructions + "\n\n" + about)
		for _, key := range item.After {
			t.DependsOn = append(t.DependsOn, f.source(key))
		}
		tasks[i] = t
	}
	return queue.AddAll(ctx, tasks)
}

// source returns the [task.Task.Source] of the item with a key.
func (f TaskFile) source(key string) string {
	if f.Global {
		return f.Format + " " + key
	}
	return f.Format + " " + f.name + " " + key
}
