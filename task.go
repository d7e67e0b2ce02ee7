package dojo

import (
	"context"
	"path"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/land"
	"github.com/dojo/dojo/internal/work/task"
)

// A Request is a task in the caller's own words.
type Request struct {
	// Title says what to do.
	Title string
	// Body says more, such as a bug report.
	Body string
	// Kind decides what proves it: "change", which is the default, "refactor", "test", "flaky" or "upgrade".
	Kind string
	// Acceptance is a shell command that fails until it is done. It runs as given, with no need of `dojo trust`.
	Acceptance string
	// Paths are globs, from the repository's root, of what may change. With none, anything unprotected may.
	Paths []string
	// AllowTestChanges lets the task change what existing tests expect.
	AllowTestChanges bool
	// Issue is the number or the URL of an issue, whose text and discussion take the place of Body, and of an empty Title.
	Issue string
}

// A Task is one unit of work, which ends in at most one commit.
type Task struct {
	ID, Title string
	// Status is "completed" once the change is verified. Otherwise it is
	// one such as "failed", "blocked" or "pending", and Reason says why.
	Status, Reason string
	// Agent is who did the work: "builtin" if no agent was needed.
	Agent string
	// Kind and Body are as they were asked for, and Summary is the agent's own account of its work.
	Kind, Body, Summary string
	// Branch and Commit hold a verified change until it is accepted.
	Branch, Commit string
	// PullRequest is the address of its pull request, if it has one.
	PullRequest string
	// CostUSD is nil if the agent reports none.
	CostUSD *float64
	// ExamCostUSD is the part of that which its exam took.
	ExamCostUSD *float64
	// Receipt is the latest verdict, or nil before the first.
	Receipt *Receipt
}

// A Receipt is the referee's record of what it saw.
type Receipt struct {
	// Passed means that no gate failed.
	Passed bool
	// Base and Head are the commits that were compared.
	Base, Head string
	Gates      []Gate
	// Doubts are the reasons for a person to read even a change that passed, such as code that no command tested.
	Doubts []string

	// Grade is "proven", "unproven" or "refused", and Proof is one sentence that says why.
	Grade, Proof string
	// Tests are those that carry the proof.
	Tests []TestResult
	// Objections are why gates failed, Concerns are for a person to judge, and Notes stop nothing.
	Objections, Concerns, Notes []Remark
}

// A TestResult is how a test came out on the old code and on the new.
type TestResult struct {
	ID string
	// Before is "fail", "error", "pass" or "absent", and After is "pass" or "fail".
	Before, After string
}

// A Remark is an objection, a concern or a note.
type Remark struct {
	// ID does not depend on line numbers.
	ID, Kind string
	// Path is empty for a remark about the change as a whole.
	Path    string
	Line    int
	Message string
	// Evidence is the source and the output of a test of the exam that the change does not pass.
	Evidence string
}

// A Gate is one test in a receipt.
type Gate struct {
	Name string
	// Result is "pass", "fail" or "skip", and Detail the evidence. A skipped gate proved nothing.
	Result, Detail string
}

// Fix runs the task of a finding from the commit at HEAD, and returns when it has ended.
// The task also covers that file's other findings of the same type. f may come from [Repository.Check],
// or be only a Type and a Path. If its change already waits, Fix returns that task
// again, and if another call or process is running it, Fix waits for that.
//
// The error is nil only if the change is verified. It then waits on its own
// branch, and the working tree is as it was. A task that ended otherwise comes
// beside an [ErrRefused]. One whose context ends goes back to the queue.
func (r *Repository) Fix(ctx context.Context, f Finding) (Task, error) {
	if f.Path != "" {
		f.Path = path.Clean(f.Path)
	}
	return r.task(ctx, func(service *work.Service, agents *agent.Chooser) (task.Task, error) {
		return service.Fix(ctx, check.Finding{ID: f.ID, Type: f.Type, Path: f.Path}, agents)
	})
}

// Run adds a task and has the agent do it. Its results are as for [Repository.Fix].
//
// An issue gets only one task. If it has one, Run goes on with that, on its own terms.
// If the request gives a term that differs from those, nothing runs, and the task comes beside an [ErrInput].
func (r *Repository) Run(ctx context.Context, req Request) (Task, error) {
	asked := work.Request{
		Title: req.Title, Body: req.Body, Kind: req.Kind,
		Acceptance: req.Acceptance, Paths: req.Paths, AllowTestChanges: req.AllowTestChanges,
	}
	if req.Issue != "" {
		err := r.use(ctx, func(repo *app.Repository, _ *agent.Chooser) error {
			issues, err := repo.Issues(ctx)
			if err != nil {
				return err
			}
			return issues.Fill(ctx, &asked, req.Issue)
		})
		if err != nil {
			return Task{}, err
		}
	}
	return r.task(ctx, func(service *work.Service, agents *agent.Chooser) (task.Task, error) {
		return service.Do(ctx, asked, agents)
	})
}

// Accept lands a completed task on the current branch, after any that it depends on.
// If the result differs from what was judged, the referee judges it first.
// Landing changes the working tree, and keeps uncommitted edits.
//
// The revision of a task that has an open pull request is pushed there instead, and the task is "proposed" again.
// Either way the user's git hooks run, and one that refuses gives an [ErrRefused] with the code "hook".
// [AcceptOptions] can pass over them.
func (r *Repository) Accept(ctx context.Context, taskID string) error { return r.Waive(ctx, taskID) }

// Waive is like [Repository.Accept] for a failed task, whose change lands in spite of the objections with the given ids.
// The other gates still have to pass.
func (r *Repository) Waive(ctx context.Context, taskID string, objections ...string) error {
	_, err := r.AcceptWith(ctx, taskID, AcceptOptions{Waive: objections})
	return err
}

// AcceptWithExam is like [Repository.Accept], and commits with the change the exam that it passed.
func (r *Repository) AcceptWithExam(ctx context.Context, taskID string) error {
	_, err := r.AcceptWith(ctx, taskID, AcceptOptions{Exam: true})
	return err
}

// Propose pushes a completed task and opens its pull request, or gives that a revision. The task is then "proposed".
func (r *Repository) Propose(ctx context.Context, taskID string) (Task, error) {
	return r.AcceptWith(ctx, taskID, AcceptOptions{PullRequest: true})
}

// AcceptOptions are the flags of `dojo accept`.
type AcceptOptions struct {
	// Waive holds the ids of objections, as for [Repository.Waive].
	Waive []string
	// Exam is as for [Repository.AcceptWithExam], and PullRequest as for [Repository.Propose].
	Exam, PullRequest bool
	// NoVerify passes over the user's pre-commit, commit-msg and pre-push hooks. The referee's gates still apply.
	NoVerify bool
}

// AcceptWith is like [Repository.Accept], with options. It returns the task as it then stands, if it got as far as that.
func (r *Repository) AcceptWith(ctx context.Context, taskID string, opts AcceptOptions) (Task, error) {
	var t Task
	err := r.use(ctx, func(repo *app.Repository, _ *agent.Chooser) error {
		lander, err := repo.Lander(ctx)
		if err != nil {
			return err
		}
		result, err := lander.Accept(ctx, land.Options{
			IDs: []string{taskID}, Waive: opts.Waive, Exam: opts.Exam, PullRequest: opts.PullRequest, NoVerify: opts.NoVerify,
		})
		if len(result.Tasks) > 0 {
			t = taskOf(result.Tasks[len(result.Tasks)-1])
		}
		return err
	})
	return t, err
}

// Follow looks at the open pull requests, and returns the tasks that they have made "accepted" or "rejected",
// or sent back as "pending". [Repository.Resume] has one of those revised.
func (r *Repository) Follow(ctx context.Context) ([]Task, error) {
	var changed []Task
	err := r.use(ctx, func(repo *app.Repository, _ *agent.Chooser) error {
		pulls, err := repo.Pulls(ctx)
		if err != nil {
			return err
		}
		tasks, err := pulls.Follow(ctx)
		for _, t := range tasks {
			changed = append(changed, taskOf(t))
		}
		return err
	})
	return changed, err
}

// Resume runs a pending task. Its results are as for [Repository.Fix].
func (r *Repository) Resume(ctx context.Context, taskID string) (Task, error) {
	return r.task(ctx, func(service *work.Service, agents *agent.Chooser) (task.Task, error) {
		return service.Resume(ctx, taskID, agents)
	})
}

func (r *Repository) task(ctx context.Context, run func(*work.Service, *agent.Chooser) (task.Task, error)) (Task, error) {
	var t task.Task
	err := r.use(ctx, func(repo *app.Repository, agents *agent.Chooser) error {
		service, err := repo.Work(ctx, attempt.Warnings(r.template.Warn))
		if err != nil {
			return err
		}
		t, err = run(service, agents)
		return err
	})
	return taskOf(t), err
}

func taskOf(t task.Task) Task {
	result := Task{
		ID: t.ID, Title: t.Title, Status: string(t.Status), Reason: t.Reason,
		Agent: t.Agent, Branch: t.Branch, Commit: t.Commit, CostUSD: t.CostUSD, ExamCostUSD: t.ExamCostUSD,
		Kind: string(t.Kind), Body: t.Body, Summary: t.Summary, PullRequest: t.PullRequest,
	}
	if t.Receipt != nil {
		result.Receipt = receiptOf(*t.Receipt)
	}
	return result
}

func receiptOf(own referee.Receipt) *Receipt {
	r := &Receipt{
		Passed: own.Passed, Base: own.Base, Head: own.Head, Doubts: own.Warnings, Grade: string(own.Grade), Proof: own.Proof,
		Objections: remarksOf(own.Objections), Concerns: remarksOf(own.Concerns), Notes: remarksOf(own.Notes),
	}
	for _, g := range own.Gates {
		r.Gates = append(r.Gates, Gate{Name: g.Name, Result: string(g.Result), Detail: g.Detail})
	}
	for _, t := range own.Tests {
		r.Tests = append(r.Tests, TestResult(t))
	}
	for _, concern := range own.Concerns {
		r.Doubts = append(r.Doubts, concern.String())
	}
	if own.Grade == referee.Unproven {
		r.Doubts = append(r.Doubts, own.Proof)
	}
	return r
}

func remarksOf(own []referee.Remark) (remarks []Remark) {
	for _, r := range own {
		remarks = append(remarks, Remark{
			ID: r.ID, Kind: string(r.Kind), Path: r.Path, Line: r.Line, Message: r.Message, Evidence: r.Evidence,
		})
	}
	return remarks
}
