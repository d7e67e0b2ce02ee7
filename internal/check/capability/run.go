package capability

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/repo/workspace"
)

// A result is a check's findings or, if fault is set, why it gave none.
type result struct {
	findings []check.Finding
	fault    string
	// breakerOpen means that the check was not even run.
	breakerOpen bool
	// lasting means that another process may use it for the same files.
	lasting bool
}

// A query is something to learn by running a check.
type query struct {
	check Check
	call  check.Call
	// about is "" for the check's findings.
	about string
	// recall is [check.Pass.Recall].
	recall bool
}

// result runs a check on a tree, at most once for the same files.
func (s *Set) result(ctx context.Context, t *tree.Tree, q query) (result, error) {
	return s.answer(ctx, t, q, func(ctx context.Context, commit string) (result, error) {
		return s.resultAt(ctx, q.check, commit, q.call)
	})
}

// answer calls find with a commit of a tree's files, unless the answer to a query is known or the check may not run.
func (s *Set) answer(ctx context.Context, t *tree.Tree, q query, find func(context.Context, string) (result, error)) (result, error) {
	return tree.Once(t, fmt.Sprintf("capability %q %q %t", q.call, q.about, q.recall), func() (result, error) {
		if refusal := s.refusal(q.check, t); refusal.fault != "" {
			return refusal, nil
		}
		commit, err := s.lab.CommitOf(ctx, t)
		if err != nil {
			return result{}, err
		}
		var file string
		if q.cacheable() {
			if file, err = s.cacheFile(ctx, q, commit); err != nil {
				return result{}, err
			}
			if known, found := readCached(file); found {
				return known, nil
			}
		}
		if commit != t.Commit {
			// What the user has not committed is their own work too.
			own, end, err := s.lab.Inquire(ctx, commit, commit)
			if err != nil {
				return result{}, err
			}
			defer end()
			ctx = own
		}
		got, err := find(ctx, commit)
		if err == nil && got.lasting && file != "" {
			writeCached(file, got)
		}
		return got, err
	})
}

// refusal returns a fault if a check is not to run on a tree.
func (s *Set) refusal(c Check, t *tree.Tree) result {
	switch state := s.State(c); {
	case state.Open:
		why := fmt.Sprintf("its breaker is open after %d failures, until %s or `dojo capabilities reset %s`. The last: %s",
			maxFailures, state.OpenUntil.Local().Format("15:04"), c.Name, state.Detail)
		return result{fault: why, breakerOpen: true}
	case t.Commit == "" && c.broken == "":
		return result{fault: "it needs a checkout, and there are no commits yet"}
	}
	return result{fault: c.broken}
}

// resultAt runs a check on a commit, unless this process has done so.
func (s *Set) resultAt(ctx context.Context, c Check, commit string, call check.Call) (got result, err error) {
	subject := commit
	if c.cache {
		if subject, err = s.repo.Tree(ctx, commit); err != nil {
			return result{}, err
		}
	}
	// Tasks that start together ask at once, and wait for one run.
	entry, _ := s.results.LoadOrStore(fmt.Sprintf("%s %q %s", subject, call, c.owner.digest()), &sharedResult{})
	shared := entry.(*sharedResult)
	shared.Lock()
	defer shared.Unlock()
	if shared.known {
		return shared.result, nil
	}

	files, err := s.trees.Commit(ctx, commit)
	if err != nil {
		return result{}, err
	}
	fault, err := s.inCheckout(ctx, commit, c, "running "+c.Name, func(checkout *workspace.Checkout) (fault string, err error) {
		got, err = s.run(ctx, c, checkout, files, call)
		return got.fault, err
	})
	got.fault = fault
	shared.result, shared.known = got, err == nil && fault == ""
	return got, err
}

type sharedResult struct {
	sync.Mutex
	result result
	known  bool
}

// inCheckout calls use in a checkout of commit that has the trusted files of the
// capabilities. fault says why the check itself failed, and err why dojo did.
func (s *Set) inCheckout(
	ctx context.Context, commit string, c Check, doing string, use func(*workspace.Checkout) (fault string, err error),
) (fault string, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	stop := c.announce(ctx, doing)
	defer stop()
	err = s.lab.WithOverlay(ctx, commit, s.overlay, func(checkout *workspace.Checkout) (err error) {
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
	return checkout.Exec(ctx, c.launch(args), bytes.NewReader(input), c.Timeout)
}

// launch returns the arguments that run a command in the check's folder, with its linter's variables.
// Lines are read from both streams, since compilers print theirs on standard error.
func (c Check) launch(args []string) []string {
	if c.Dir == "." && c.Format != Lines && len(c.linter.Variables) == 0 {
		return args
	}
	script := `cd "./$1" || exit 127; shift; `
	for _, assignment := range c.linter.Variables {
		script += "export " + assignment + "; "
	}
	script += `exec "$@"`
	if c.Format == Lines {
		script += " 2>&1"
	}
	return slices.Concat([]string{"/bin/sh", "-c", script, "sh", c.Dir}, args)
}

// run runs a check in a checkout that holds some files.
func (s *Set) run(ctx context.Context, c Check, checkout *workspace.Checkout, files *tree.Tree, call check.Call) (result, error) {
	reached := len(checkout.Standing.Reached)
	ran, err := c.exec(ctx, checkout, c.argv, call)
	if err != nil {
		return result{}, err
	}
	edited, err := checkout.Edited(ctx)
	if err != nil {
		return result{}, err
	}
	problem := ran.Problem
	if problem == "" && len(edited) > 0 {
		problem = "it changed tracked files while checking: " + strings.Join(edited[:min(len(edited), 5)], ", ")
	}
	if problem == "" {
		findings, err := c.read(ran, site{root: checkout.Path, files: files, dir: c.Dir})
		if err == nil {
			// A tool that asks a server, as an audit does, may find more tomorrow.
			offline := checkout.Policy() != nil && len(checkout.Standing.Reached) == reached
			return result{findings: findings, lasting: (offline || c.Linter != "") && !checkout.CanWrite(s.cacheDir())}, nil
		}
		problem = ran.Mask(strings.ReplaceAll(err.Error(), checkout.Path+"/", ""))
	}
	if c.Format == Lines {
		problem += "\n" + strings.TrimSpace(agent.Tail(toolchain.Plain(ran.Mask(string(ran.Stdout))), maxMessage/4))
	}
	return result{fault: strings.TrimSpace(problem + "\n" + ran.Stderr)}, nil
}
