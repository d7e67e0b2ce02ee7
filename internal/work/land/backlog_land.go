package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// CodeWithdrawn is the code of the error for an accept whose changes were all turned down while it waited.
const CodeWithdrawn = "withdrawn"

// An Outcome is what came of an accept in a backlog.
type Outcome struct {
	// Landed counts the tasks that are accepted or proposed now, and Empty those of them that added no commit.
	Landed int `json:"landed"`
	Empty  int `json:"empty"`
	// Proposed means that they went to a pull request, and Failed that some or all could not land.
	Proposed bool `json:"proposed"`
	Failed   bool `json:"failed"`
	// Details are what the person should read: why, what became of each task, and any warnings.
	Details []string `json:"details"`
}

// A Landing carries out an accept as [Lander.Accept] does, and also returns its warnings.
type Landing func(context.Context, Options) (Result, []string, error)

// A Report is the whole answer to an accept that was carried out.
type Report struct {
	Result
	Warnings []string
	// Err is why it did not land.
	Err error
	// Outcome is nil if the accept still waits, or if another process has carried it out.
	Outcome *Outcome
}

// CarryOut lands an accept that waits. If ctx ends first, it goes on waiting for another call.
func (b *Backlog) CarryOut(ctx context.Context, id string, land Landing) Report {
	lock, err := b.workspaces.Lock(ctx, "accepting", "an earlier accept")
	if err != nil {
		return Report{Err: err}
	}
	defer lock.Close()
	all, err := b.read()
	if err != nil {
		return Report{Err: err}
	}
	meant := func(a Accept) bool { return a.ID == id && a.Outcome == nil }
	at := slices.IndexFunc(all, meant)
	if at < 0 {
		return Report{Err: fault.Refused("status", "another dojo has carried out this accept: look at its tasks")}
	}

	report := b.land(ctx, all[at], land)
	if ctx.Err() != nil && isFailure(report.Err) {
		return report
	}
	report.Outcome = report.outcome()
	err = b.update(context.WithoutCancel(ctx), func(all []Accept) ([]Accept, error) {
		// Keep the accept only if its outcome has something to tell.
		at := slices.IndexFunc(all, meant)
		if at >= 0 && len(report.Outcome.Details) > 0 {
			all[at].Outcome = report.Outcome
		}
		return slices.DeleteFunc(all, meant), nil
	})
	if err != nil {
		report.Warnings = append(report.Warnings, err.Error())
	}
	return report
}

// land lands what an accept still applies to. A change that is turned down meanwhile does not keep the others back.
func (b *Backlog) land(ctx context.Context, a Accept, land Landing) (report Report) {
	seen, err := ParseSeen(a.Commits...)
	if err != nil {
		return Report{Err: err}
	}
	// A failure may be due to a change that was turned down meanwhile, so try again for as long as fewer stand.
	tried := 0
	for {
		standing, others, err := b.standing(ctx, a)
		switch {
		case err != nil:
			return Report{Err: err}
		case len(standing) == 0:
			return reportNothingLeft(others)
		case len(standing) == tried:
			return report
		}
		tried = len(standing)
		opts := Options{All: a.Unread, Waive: a.Waive, Exam: a.Exam, NoVerify: a.NoVerify, Seen: seen, Branch: a.Branch}
		for _, c := range standing {
			opts.IDs = append(opts.IDs, c.Task)
		}
		report.Result, report.Warnings, report.Err = land(ctx, opts)
		if report.Err == nil || len(report.Tasks) > 0 {
			return report
		}
	}
}

// reportNothingLeft reports on an accept that has nothing left to do, since its tasks have landed with others or were turned down.
func reportNothingLeft(tasks []task.Task) Report {
	landed := slices.DeleteFunc(slices.Clone(tasks), func(t task.Task) bool { return !t.Status.Delivered() })
	switch {
	case len(landed) > 0:
		return Report{Result: Result{Tasks: landed}}
	case len(tasks) == 0:
		return Report{Err: fault.Refused("id", "nothing landed, because its tasks are no longer in the database")}
	}
	return Report{Err: fault.Refused(CodeWithdrawn,
		"the accept was withdrawn while it waited: task %s has moved on, and is now %s", tasks[0].ID, tasks[0].Status)}
}

func (r Report) outcome() *Outcome {
	if fault.HasCode(r.Err, CodeWithdrawn) {
		return &Outcome{} // the person knows
	}
	o := &Outcome{Failed: r.Err != nil}
	if r.Err != nil {
		o.Details = append(o.Details, r.Err.Error())
	}
	for _, t := range r.Tasks {
		if !t.Status.Delivered() {
			o.Failed = true
			o.Details = append(o.Details, strings.TrimSuffix(fmt.Sprintf("%s is %s: %s", t.ID, t.Status, t.Reason), ": "))
			continue
		}
		o.Landed++
		o.Proposed = o.Proposed || t.Status == task.Proposed
		if t.Reason == alreadyThere {
			o.Empty++
			o.Details = append(o.Details, t.ID+" added no commit: "+t.Reason)
		}
	}
	o.Details = append(o.Details, r.Warnings...)
	return o
}
