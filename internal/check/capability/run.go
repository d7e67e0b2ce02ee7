package capability

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// An outcome is a check's findings or, if fault is set, why it gave none.
type outcome struct {
	findings []check.Finding
	fault    string
	// tripped means that the check did not run, because its breaker is open.
	tripped bool
}

// outcome runs a check on a tree, at most once for the same files.
func (s *Set) outcome(ctx context.Context, t *tree.Tree, call Call) (outcome, error) {
	c, ok := s.find(call.Check)
	if !ok {
		return outcome{fault: "there is no such check any more"}, nil
	}
	return tree.Once(t, fmt.Sprintf("capability %q", call), func() (outcome, error) {
		if state := s.State(c); state.Open {
			return outcome{tripped: true, fault: fmt.Sprintf("its breaker is open after %d failures, until %s or `dojo capabilities reset %s`. The last: %s",
				maxFailures, state.OpenUntil.Local().Format("15:04"), c.Name, state.Detail)}, nil
		}
		if c.broken != "" || t.Commit == "" {
			return outcome{fault: cmp.Or(c.broken, "it needs a checkout, and there are no commits yet")}, nil
		}
		commit, err := s.commitOf(ctx, t)
		if err != nil {
			return outcome{}, err
		}
		key := fmt.Sprintf("%s %q", commit, call)
		if known, ok := s.outcomes.Load(key); ok {
			return known.(outcome), nil
		}
		var o outcome
		o.fault, err = s.inCheckout(ctx, commit, c.owner, func(checkout *workspace.Checkout) (fault string, err error) {
			o.findings, fault, err = c.run(ctx, checkout, call)
			return fault, err
		})
		if err == nil && o.fault == "" {
			s.outcomes.Store(key, o)
		}
		return o, err
	})
}

// commitOf returns a commit with a tree's files, which for a working tree or an index has to be made.
func (s *Set) commitOf(ctx context.Context, t *tree.Tree) (string, error) {
	return tree.Once(t, "capability commit", func() (string, error) {
		head, err := s.Trees.Commit(ctx, t.Commit)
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
			} else if err != nil {
				return "", err
			}
			if f.Object, err = s.Repo.WriteBlob(ctx, content); err != nil {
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
		edited, err := s.Repo.EditTree(ctx, t.Commit, edits)
		if err != nil {
			return "", err
		}
		return s.Repo.AsDojo().Commit(ctx, edited, t.Commit, "Uncommitted files, for a check")
	})
}

// inCheckout calls do in a prepared checkout of commit that has the capability's trusted files.
// Such checkouts are used one at a time in a clone. A fault is the check's, and an error dojo's.
func (s *Set) inCheckout(ctx context.Context, commit string, c *Capability, do func(*workspace.Checkout) (string, error)) (fault string, err error) {
	lock, err := s.Workspaces.Lock(ctx, "checks")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	recipe := s.Recipe
	recipe.Overlay = maps.Clone(c.Files)
	checkout, err := s.Workspaces.Open(ctx, "check", commit, recipe)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, checkout.Close()) }()
	if failed, err := checkout.Prepare(ctx); err != nil {
		return "", err
	} else if failed != nil {
		return "its checkout cannot be set up: " + failed.String(), nil
	}
	return do(checkout)
}

func (c Check) exec(ctx context.Context, checkout *workspace.Checkout, args []string, call Call) (workspace.Execution, error) {
	call.Files = append([]string{}, call.Files...)
	input, err := json.Marshal(call)
	if err != nil {
		return workspace.Execution{}, err
	}
	return checkout.Exec(ctx, args, bytes.NewReader(input), c.Timeout)
}

func (c Check) run(ctx context.Context, checkout *workspace.Checkout, call Call) (findings []check.Finding, fault string, err error) {
	ran, err := c.exec(ctx, checkout, c.argv(), call)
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
		if findings, err = c.read(ran, checkout.Path); err == nil {
			return findings, "", nil
		}
		problem = err.Error()
	}
	return nil, strings.TrimSpace(problem + "\n" + ran.Stderr), nil
}

// Fix runs a check's fix command for one file on a commit, and returns the
// tree that it leaves, or else why it left none. Its exit code counts for nothing.
func (s *Set) Fix(ctx context.Context, commit string, call Call, path string) (fixed, fault string, err error) {
	c, ok := s.find(call.Check)
	if !ok || len(c.Fix) == 0 {
		return "", "the check has no fix command any more", nil
	}
	// A file's name must not be taken for a flag.
	if path == "" || path[0] == '-' {
		path = "./" + path
	}
	args := slices.Clone(c.Fix)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "{path}", path)
	}
	fault, err = s.inCheckout(ctx, commit, c.owner, func(checkout *workspace.Checkout) (string, error) {
		ran, err := c.exec(ctx, checkout, args, call)
		if err == nil && ran.Problem == "" {
			fixed, err = checkout.Snapshot(ctx)
		}
		return ran.Problem, err
	})
	return fixed, fault, err
}
