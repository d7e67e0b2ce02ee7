package land

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// withExams returns, by id, those of a batch's tasks that passed an exam, each with its files in the commit and in scope.
func (l *Lander) withExams(ctx context.Context, b batch, opts Options) (map[string]task.Task, error) {
	examined := map[string]task.Task{}
	for _, t := range b.tasks {
		exam, err := l.store.Exam(ctx, t)
		if err != nil {
			return nil, err
		}
		if t.Status != task.Completed || exam == nil || t.Receipt.Exam().Result != referee.Pass {
			continue
		}
		if examined[t.ID], err = l.withExam(ctx, t, exam.Files); err != nil {
			return nil, err
		}
	}
	if len(examined) == 0 && !opts.All {
		last := b.last()
		return nil, fault.Input("exam", "task %s has passed no exam, so there is none to commit (%s): accept it without --exam",
			last.ID, last.Receipt.Exam().Detail)
	}
	return examined, nil
}

func (l *Lander) withExam(ctx context.Context, t task.Task, files []referee.ExamFile) (task.Task, error) {
	var entries []git.Entry
	for _, f := range files {
		taken, err := l.repo.Run(ctx, "ls-tree", t.Commit, "--", f.Path)
		if err != nil {
			return t, err
		}
		if len(taken) > 0 {
			return t, fault.Refused("exam",
				"nothing landed, because task %s and its exam both have %s: accept it without --exam", t.ID, f.Path)
		}
		entry := git.Entry{Path: f.Path, Mode: git.ModeFile}
		if f.Executable {
			entry.Mode = git.ModeExecutable
		}
		if entry.Object, err = l.repo.WriteBlob(ctx, []byte(f.Content)); err != nil {
			return t, err
		}
		entries = append(entries, entry)
		if paths := t.Spec.Scope.Paths; len(paths) > 0 {
			t.Spec.Scope.Paths = append(slices.Clip(paths), f.Path)
		}
	}
	tree, err := l.repo.EditTree(ctx, t.Commit, entries)
	if err != nil {
		return t, err
	}
	message, err := l.repo.Run(ctx, "log", "-1", "--format=%B", t.Commit, "--")
	if err == nil {
		t.Commit, err = l.repo.Commit(ctx, tree, t.Commit+"^", strings.TrimRight(string(message), "\n")+"\n")
	}
	return t, err
}
