package mcp

import (
	"cmp"
	"context"
	"path"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// addRepositoryTools offers the tools that are read-only.
func (s *server) addRepositoryTools() {
	define(s, "dojo_check", reads, "List the problems in the working tree. Creates no task.", s.check)
	if s.Task == "" {
		define(s, "dojo_verify", reads,
			"Put a change before the referee: the working tree against HEAD, or a running task's worktree. Records nothing.",
			s.verify)
	} else {
		define(s, "dojo_verify", reads, "See what the referee would say of your work so far. Spends no retry.", s.verifyOwn)
	}
	define(s, "task_list", reads, "List tasks, newest first.", s.listTasks)
	define(s, "task_get", reads, "Get one task, with its status and receipt.", s.getTask)
}

type checkInput struct {
	Paths []string `json:"paths,omitempty"`
	Types []string `json:"types,omitempty"`
	All   bool     `json:"all,omitempty" jsonschema:"list advice too"`
	paging
}

type checkResult struct {
	Findings []check.Finding `json:"findings"`
	Skipped  []check.Skipped `json:"skipped"`
	Files    int             `json:"files"`
	page
}

func (s *server) check(ctx context.Context, _ *sdk.CallToolRequest, in checkInput) (out checkResult, err error) {
	report, err := inRepository(ctx, s, func(r *app.Repository) (check.Report, error) {
		if s.Task != "" {
			return checkWork(ctx, r, s.Task, in)
		}
		return checkWorkingTree(ctx, r, in)
	})
	// A check that gave no result is listed as skipped, so its error is dropped if there is a report.
	if report.Findings == nil {
		return out, err
	}
	if !in.All && len(in.Types) == 0 {
		report.Findings = check.WithoutAdvice(report.Findings)
	}
	out.Skipped = append([]check.Skipped{}, report.Skipped...)
	out.Files = report.Files
	out.Findings, out.page, err = pageOf(report.Findings, in.paging)
	return out, err
}

// checkWork checks the work so far on a running task. Its agent gives paths from the checkout's root.
func checkWork(ctx context.Context, r *app.Repository, taskID string, in checkInput) (check.Report, error) {
	preview, err := r.Preview(ctx, taskID)
	if err != nil {
		return check.Report{}, err
	}
	paths := make([]string, len(in.Paths))
	for i, name := range in.Paths {
		paths[i] = path.Clean(name)
	}
	return preview.Check(ctx, in.Types, paths)
}

func checkWorkingTree(ctx context.Context, r *app.Repository, in checkInput) (check.Report, error) {
	types, err := r.Types(ctx, in.Types)
	if err != nil {
		return check.Report{}, err
	}
	paths, err := r.Paths(in.Paths...)
	if err != nil {
		return check.Report{}, err
	}
	checker, err := r.Checker(ctx)
	if err != nil {
		return check.Report{}, err
	}
	scan, err := checker.Check(ctx, check.Request{Types: types, Paths: paths, Fixes: true})
	return scan.Report, err
}

type verifyInput struct {
	TaskID string `json:"task_id,omitempty"`
	Base   string `json:"base,omitempty" jsonschema:"a revision; default: HEAD"`
	Head   string `json:"head,omitempty" jsonschema:"a revision; default: the working tree"`
	Kind   string `json:"kind,omitempty" jsonschema:"change (default), refactor, test, flaky or upgrade"`
}

func (s *server) verify(ctx context.Context, _ *sdk.CallToolRequest, in verifyInput) (referee.Receipt, error) {
	return inRepository(ctx, s, func(r *app.Repository) (none referee.Receipt, _ error) {
		switch {
		case in.TaskID == "":
			kind, err := referee.ParseKind(in.Kind)
			if err != nil {
				return none, err
			}
			judge, base, err := r.RefereeAt(ctx, cmp.Or(in.Base, "HEAD"))
			if err != nil {
				return none, err
			}
			receipt, _, err := judge.Verify(ctx, base, in.Head, referee.Options{Kind: kind})
			return receipt, err
		case in.Base != "" || in.Head != "" || in.Kind != "":
			return none, fault.Input("usage", "a task has its own base and head: give either task_id, or base, head and kind")
		}
		preview, err := r.Preview(ctx, in.TaskID)
		if err != nil {
			return none, err
		}
		return preview.Judge(ctx)
	})
}

type ownInput struct {
	TaskID string `json:"task_id,omitempty"`
}

func (s *server) verifyOwn(ctx context.Context, req *sdk.CallToolRequest, in ownInput) (referee.Receipt, error) {
	if !strings.HasPrefix(s.Task, strings.ToLower(in.TaskID)) {
		return referee.Receipt{}, fault.Input("id", "you can verify only your own task, %s: leave task_id out", s.Task)
	}
	return s.verify(ctx, req, verifyInput{TaskID: s.Task})
}

type listInput struct {
	Status string `json:"status,omitempty" jsonschema:"pending, running, completed, failed, blocked..."`
	paging
}

type listResult struct {
	Tasks []shownTask `json:"tasks"`
	page
}

func (s *server) listTasks(ctx context.Context, _ *sdk.CallToolRequest, in listInput) (out listResult, err error) {
	filter, err := task.ParseFilter(strings.Fields(strings.ReplaceAll(in.Status, ",", " ")), nil)
	if err != nil {
		return out, err
	}
	window, err := in.window()
	if err != nil {
		return out, err
	}
	return inRepository(ctx, s, func(r *app.Repository) (listResult, error) {
		store, err := r.Tasks(ctx)
		if err != nil {
			return out, err
		}
		listed, err := store.Newest(ctx, filter, window)
		return listResult{showListed(listed.Items), pageAfter(window, listed.Total)}, err
	})
}

type idInput struct {
	TaskID string `json:"task_id"`
}

type taskResult struct {
	Task shownTask `json:"task"`
}

func (s *server) getTask(ctx context.Context, _ *sdk.CallToolRequest, in idInput) (taskResult, error) {
	return inRepository(ctx, s, func(r *app.Repository) (out taskResult, _ error) {
		store, err := r.Tasks(ctx)
		if err != nil {
			return out, err
		}
		t, err := store.Get(ctx, in.TaskID)
		return taskResult{show(t)}, err
	})
}
