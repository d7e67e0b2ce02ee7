package mcp

import (
	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// listedBody is how many characters of an issue's text a list gives.
const listedBody = 200

// A shownTask is a task as a client's model may read it. Results hold this type, so that none can leave out [show].
type shownTask task.Task

// show quotes the words of a task that came from an issue, as dojo's own prompts do.
func show(t task.Task) shownTask {
	if t.Spec.Issue != nil {
		t.Title = display.Fence(t.Title)
		t.Body = display.Fence(t.Body) + "\n\n" + agent.IssueCaution
	}
	return shownTask(t)
}

// showListed is like [show], and keeps only the start of an issue, which may come with a long discussion.
func showListed(tasks []task.Task) []shownTask {
	shown := make([]shownTask, len(tasks))
	for i, t := range tasks {
		if start := display.Cut(t.Body, listedBody); t.Spec.Issue != nil && start != t.Body {
			t.Body = start + " [task_get has the rest]"
		}
		shown[i] = show(t)
	}
	return shown
}
