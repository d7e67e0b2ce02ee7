// Package exam has a second agent write tests of a request, in a checkout that shows
// it nothing of the change. What the tests say of that change is the referee's business.
package exam

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/launch"
	"github.com/dojo/dojo/internal/work/task"
)

// maxBytes is the most that an exam's files may hold together.
const maxBytes = 256 << 10

// A Writer has exams written in one repository. It is safe for concurrent use.
type Writer struct {
	lab    *lab.Lab
	config config.Config
}

// NewWriter returns a writer.
func NewWriter(l *lab.Lab, cfg config.Config) *Writer { return &Writer{lab: l, config: cfg} }

// An Order asks for one exam.
type Order struct {
	Examiner agent.Adapter
	// Name tells its checkout from the others of the clone, and Base is the commit there.
	Name, Base string
	Brief      agent.Brief
	// Env is added to the examiner's environment.
	Env    []string
	Budget task.Spend
	OnTurn func(agent.Turn)
}

// A Result is an exam, and the run that it came of.
type Result struct {
	Exam referee.Exam
	Run  agent.Result
	// Final means that the examiner wrote an exam or abstained. Otherwise it failed, and another may be asked.
	Final bool
}

// Obstacle says why no exam could count on a commit, or returns "" if one could.
// Call it before paying for an examiner.
func (w *Writer) Obstacle(ctx context.Context, base string) (string, error) {
	commands := w.config.Verify.Commands
	if len(commands) == 0 {
		return "there are no verify commands to run an exam", nil
	}
	run, err := w.lab.Run(ctx, base, commands...)
	hasReports := func(t lab.Trial) bool { return len(t.Reports) > 0 }
	if err != nil || slices.ContainsFunc(run.Trials, hasReports) {
		return "", err
	}
	return "the verify commands give no result for each test on the old code", nil
}

// Write runs an examiner, and keeps the new test files that it leaves. They never enter git.
func (w *Writer) Write(ctx context.Context, o Order) (result Result, err error) {
	name := o.Examiner.Name()
	checkout, failed, err := w.lab.OpenForWork(ctx, "exam-"+o.Name, o.Base)
	if checkout != nil {
		defer func() { err = errors.Join(err, checkout.Remove(ctx)) }()
	}
	if err != nil || failed != nil {
		return Result{Exam: referee.NoExam(name, "the examiner's checkout cannot be set up")}, err
	}
	if err := checkout.Isolate(ctx); err != nil {
		return Result{}, fmt.Errorf("giving the examiner a repository of its own: %w", err)
	}

	req := launch.Request(o.Examiner, checkout, w.config.Work, o.Budget)
	req.Env = slices.Concat(req.Env, o.Env, []string{launch.RoleVariable + "=examiner"})
	req.OnTurn = o.OnTurn
	o.Brief.Commands = w.config.Verify.Commands
	if err := o.Brief.WriteForExaminer(&req); err != nil {
		return Result{}, err
	}
	run, err := agent.Run(ctx, o.Examiner, req)
	if err != nil {
		return Result{}, err
	}
	if run.Ending == agent.Interrupted || run.Ending == agent.Faulted {
		return Result{Exam: referee.NoExam(name, run.Detail), Run: run}, nil
	}
	exam, err := w.collect(context.WithoutCancel(ctx), checkout, name, run)
	exam.Blind = req.Policy != nil
	crashedWithNothing := run.Ending == agent.Crashed && len(exam.Files) == 0
	return Result{Exam: exam, Run: run, Final: err == nil && !crashedWithNothing}, err
}

// collect returns the exam that an examiner left in its checkout, or one with no files that says why there is none.
func (w *Writer) collect(ctx context.Context, checkout *workspace.Checkout, examiner string, run agent.Result) (referee.Exam, error) {
	said := agent.ReadAccount(run.Final)
	none := func(format string, args ...any) referee.Exam {
		exam := referee.NoExam(examiner, display.OneLine(examiner+" "+fmt.Sprintf(format, args...)))
		exam.Summary = said.Text
		return exam
	}
	if said.Claim != "" {
		return none("abstained: %s", said.Reason), nil
	}
	isTest := func(name string) bool { return diff.IsTestFile(w.lab.Toolchains(), name) }
	files, err := checkout.NewFiles(ctx, isTest, maxBytes)
	if errors.Is(err, workspace.ErrTooLarge) {
		return none("wrote more than the limit of %d KiB", maxBytes>>10), nil
	}
	if err != nil {
		return referee.Exam{}, err
	}

	exam := referee.Exam{Examiner: examiner, Summary: said.Text}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := string(files[name].Content)
		switch whole := name + "\n" + content; {
		case !utf8.ValidString(whole) || strings.Contains(whole, "\x00"):
			return none("wrote %q, which is not text", name), nil
		case checkout.Masker().Mask(whole) != whole:
			return none("wrote a secret into its tests"), nil
		}
		exam.Files = append(exam.Files, referee.ExamFile{Path: name, Content: content, Executable: files[name].Executable})
	}
	switch {
	case len(exam.Files) > 0:
		return exam, nil
	case run.Ending != agent.Finished:
		return none("did not finish: %s", run.Detail), nil
	}
	return none("abstained: it left no new file of tests"), nil
}
