package capability

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// A result is a check's findings or, if fault is set, why it gave none.
type result struct {
	findings []check.Finding
	fault    string
	// breakerOpen means that the check was not even run.
	breakerOpen bool
}

// result runs a check on a tree, at most once for the same files.
func (s *Set) result(ctx context.Context, c Check, t *tree.Tree, call check.Call) (result, error) {
	return tree.Once(t, fmt.Sprintf("capability %q", call), func() (result, error) {
		switch state := s.State(c); {
		case state.Open:
			why := fmt.Sprintf("its breaker is open after %d failures, until %s or `dojo capabilities reset %s`. The last: %s",
				maxFailures, state.OpenUntil.Local().Format("15:04"), c.Name, state.Detail)
			return result{fault: why, breakerOpen: true}, nil
		case c.broken != "":
			return result{fault: c.broken}, nil
		case t.Commit == "":
			return result{fault: "it needs a checkout, and there are no commits yet"}, nil
		}
		commit, err := s.commitOf(ctx, t)
		if err != nil {
			return result{}, err
		}
		return s.resultAt(ctx, c, commit, call)
	})
}

func (s *Set) resultAt(ctx context.Context, c Check, commit string, call check.Call) (result, error) {
	key := fmt.Sprintf("%s %q", commit, call)
	if known, ok := s.results.Load(key); ok {
		return known.(result), nil
	}
	var got result
	var err error
	got.fault, err = s.inCheckout(ctx, commit, c, func(checkout *workspace.Checkout) (fault string, err error) {
		got.findings, fault, err = c.run(ctx, checkout, call)
		return fault, err
	})
	if err == nil && got.fault == "" {
		s.results.Store(key, got)
	}
	return got, err
}

// commitOf returns a commit with a tree's files, which for a working tree or an index has to be made.
func (s *Set) commitOf(ctx context.Context, t *tree.Tree) (string, error) {
	return tree.Once(t, "capability commit", func() (string, error) {
		head, err := s.trees.Commit(ctx, t.Commit)
		if err != nil {
			return "", err
		}
		var edits []git.Entry
		for _, f := range head.Files() {
			if !t.Has(f.Path) {
				edits = append(edits, git.Entry{Path: f.Path, Mode: git.ModeAbsent, Object: f.Object})
			}
		}
		for _, f := range t.Files() {
			old, _ := head.Lookup(f.Path)
			if f == old || f.Mode == git.ModeSubmodule {
				continue
			}
			content, err := t.Read(ctx, f.Path)
			if tree.Unreadable(err) {
				continue
			}
			if err != nil {
				return "", err
			}
			if f.Object, err = s.repo.WriteBlob(ctx, content); err != nil {
				return "", err
			}
			if f.Regular() && old.Mode == git.ModeExecutable {
				f.Mode = old.Mode
			}
			edits = append(edits, f)
		}
		if len(edits) == 0 {
			return t.Commit, nil
		}
		edited, err := s.repo.EditTree(ctx, t.Commit, edits)
		if err != nil {
			return "", err
		}
		return s.repo.AsDojo().Commit(ctx, edited, t.Commit, "Uncommitted files, for a check")
	})
}

// inCheckout calls use in a checkout of commit that has the trusted files of a check's
// capability. fault says why the check itself failed, and err why dojo did.
func (s *Set) inCheckout(
	ctx context.Context, commit string, c Check, use func(*workspace.Checkout) (fault string, err error),
) (fault string, err error) {
	err = s.lab.WithOverlay(ctx, commit, c.owner.Files, func(checkout *workspace.Checkout) (err error) {
		fault, err = use(checkout)
		return err
	})
	if failed, ok := errors.AsType[*lab.SetupError](err); ok {
		return failed.Error(), nil
	}
	return fault, err
}

func (c Check) exec(
	ctx context.Context, checkout *workspace.Checkout, args []string, call check.Call,
) (workspace.Execution, error) {
	call.Files = append([]string{}, call.Files...)
	input, err := json.Marshal(call)
	if err != nil {
		return workspace.Execution{}, err
	}
	return checkout.Exec(ctx, args, bytes.NewReader(input), c.Timeout)
}

func (c Check) run(
	ctx context.Context, checkout *workspace.Checkout, call check.Call,
) (findings []check.Finding, fault string, err error) {
	ran, err := c.exec(ctx, checkout, c.argv, call)
	if err != nil {
		return nil, "", err
	}
	edited, err := checkout.Edited(ctx)
	if err != nil {
		return nil, "", err
	}
	problem := ran.Problem
	if problem == "" && len(edited) > 0 {
		problem = "it changed tracked files while checking: " + strings.Join(edited[:min(len(edited), 5)], ", ")
	}
	if problem == "" {
		findings, err = c.read(ran, checkout.Path)
		if err == nil {
			return findings, "", nil
		}
		problem = err.Error()
	}
	return nil, strings.TrimSpace(problem + "\n" + ran.Stderr), nil
}

// fix runs a check's fix command for one file on a commit, and returns the
// tree that it leaves, or else why it left none. Its exit code is ignored.
func (s *Set) fix(ctx context.Context, c Check, commit string, call check.Call, path string) (repair check.Repair, err error) {
	if len(c.Fix) == 0 {
		return check.Repair{WhyNot: "the check has no fix command any more"}, nil
	}
	// A file's name must not be taken for a flag.
	if path == "" || path[0] == '-' {
		path = "./" + path
	}
	args := slices.Clone(c.Fix)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "{path}", path)
	}
	repair.WhyNot, err = s.inCheckout(ctx, commit, c, func(checkout *workspace.Checkout) (string, error) {
		ran, err := c.exec(ctx, checkout, args, call)
		if err == nil && ran.Problem == "" {
			repair.Tree, err = checkout.Snapshot(ctx)
		}
		return ran.Problem, err
	})
	return repair, err
}
