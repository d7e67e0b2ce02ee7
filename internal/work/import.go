package work

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/source/taskfile"
	"github.com/dojo/dojo/internal/work/task"
)

// Import adds the items of another tool's task file that are not tasks yet, and
// returns them. They wait until they are asked for. name identifies the file
// from one import to the next.
func (s *Service) Import(ctx context.Context, name string, file taskfile.File) ([]task.Task, error) {
	source := func(key string) string { return file.Format + " " + name + " " + key }
	if file.Global {
		source = func(key string) string { return file.Format + " " + key }
	}
	tasks := make([]task.Task, len(file.Items))
	for i, item := range file.Items {
		t := s.FromTemplate(task.Task{Type: task.Request, Title: strings.TrimSpace(item.Title), Origin: task.FromPerson, Held: true, Source: source(item.Key)})
		t.Spec.Instructions = strings.TrimSpace(t.Spec.Instructions + "\n\nThis is one item of a " + file.Format + " task file, which says:\n\n" +
			agent.Quote(strings.TrimSpace("File: "+name+"\n\n"+item.Details)))
		for _, key := range item.After {
			t.DependsOn = append(t.DependsOn, source(key))
		}
		tasks[i] = t
	}
	return s.Store.AddAll(ctx, tasks)
}
