// Package work is dojo's main job: it queues tasks, has them tried, and lands them.
// The task store, attempts, replaying, landing and the fleet belong here. Where a
// task comes from does not, and nor does how a change is judged.
//
// A [Queue] makes tasks of findings and requests. A [Service] runs them: a [Claimer]
// leases each, and an [attempt.Runner] carries it to its end.
package work

import (
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/work/task"
)

// Options choose the work and bound it. The zero value runs every defect and every added task.
type Options struct {
	// IDs, if any, are the only tasks to run, with those they depend on.
	IDs []string
	// Types select problem types, advice included. Depth selects rules by their reach.
	Types []string
	Depth check.Depth
	// Path limits the work to a file or folder.
	Path string
	// Max is the most tasks to take on, and Parallel the most at once.
	Max, Parallel int
	// BudgetUSD caps the run's spend.
	BudgetUSD float64
	// Until makes the run wait out throttles and quotas, and stop at that time.
	Until time.Time

	// Started, if set, is told the id of each task as this process takes it on.
	Started func(id string)
}

// A Result is what a run did and what it left.
type Result struct {
	// Tasks are those that the run created, took on, retired or left pending.
	Tasks []task.Task `json:"tasks"`
	// Held says why work remains.
	Held    []task.Hold     `json:"held"`
	Skipped []check.Skipped `json:"skipped"`
	Spent   task.Spend      `json:"spent"`
	// SpentOnExams is a part of Spent.
	SpentOnExams task.Spend `json:"spent_on_exams"`

	// Attempted holds the ids of the tasks that the run took on.
	Attempted []string `json:"-"`
	// Counts covers all the repository's tasks.
	Counts map[task.Status]int `json:"-"`
	// CutShort means that the run stopped before it had once looked through all the work.
	CutShort bool `json:"-"`
	// Files counts the files examined.
	Files int `json:"-"`
	// Examined says what was examined besides files, and Hints holds hints on commands that could find more work.
	Examined []string `json:"-"`
	Hints    []string `json:"-"`

	// lackedAgent means that the run asked for an agent, and there was none to use.
	lackedAgent bool
}

// Refused reports whether a task that the run took on ended failed or blocked.
func (r Result) Refused() bool {
	return r.attemptedOne(func(s task.Status) bool { return s == task.Failed || s == task.Blocked })
}

// Progressed reports whether a task that the run took on has left the queue.
func (r Result) Progressed() bool {
	return r.attemptedOne(func(s task.Status) bool { return s != task.Pending })
}

func (r Result) attemptedOne(matches func(task.Status) bool) bool {
	return slices.ContainsFunc(r.Tasks, func(t task.Task) bool {
		return matches(t.Status) && slices.Contains(r.Attempted, t.ID)
	})
}

// task returns one of the result's tasks.
func (r Result) task(id string) (task.Task, bool) {
	at := slices.IndexFunc(r.Tasks, func(t task.Task) bool { return t.ID == id })
	if at < 0 {
		return task.Task{}, false
	}
	return r.Tasks[at], true
}
