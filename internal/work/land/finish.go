package land

import (
	"context"
	"errors"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/githook"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// withHooks runs do with the user's git hooks for a plan.
func (l *Lander) withHooks(ctx context.Context, p *plan, do func(*githook.Runner) error) error {
	deps := githook.Deps{Repo: l.repo, Lab: l.lab, Timeout: l.config.Verify.Timeout.Duration, Warn: l.warn}
	hooks, err := githook.New(ctx, deps, p.stack.Base, p.stack.Tip(), p.batch.noVerify)
	if err != nil {
		return err
	}
	err = do(hooks)
	return errors.Join(err, hooks.Close(ctx))
}

// finish makes a plan's commits as the user's git would: signed off, passed by their hooks, and signed.
// A hook may change files, so the gates come after this.
func (l *Lander) finish(ctx context.Context, p *plan, hooks *githook.Runner) error {
	sign, signErr := l.repo.Signs(ctx)
	signOff, signOffErr := l.repo.Enabled(ctx, "format.signOff")
	if err := errors.Join(signErr, signOffErr); err != nil {
		return err
	}
	if !sign && !signOff && !hooks.OnCommit() {
		return nil
	}
	finished := replay.Onto(l.repo, p.stack.Base)
	for _, step := range p.stack.Steps {
		result, err := finished.Add(ctx, step.Task, step.Commit)
		if err != nil {
			return err
		}
		if result.Status != replay.Applied {
			return fault.Refused("hook",
				"nothing landed, because your hooks changed an earlier commit so that task %s no longer applies: "+
					"accept the tasks one at a time", step.Task.ID)
		}
		c, err := l.repo.ReadCommit(ctx, finished.Tip())
		if err == nil && signOff {
			c.Message, err = l.repo.SignOff(ctx, c.Message)
		}
		if err != nil {
			return err
		}
		if c, err = hooks.Commit(ctx, c); err != nil {
			return refusedByHook(err, step.Task)
		}
		commit, err := l.repo.WriteCommit(ctx, c, sign)
		if err != nil {
			return err
		}
		finished.Amend(commit)
		for i := range p.present {
			if p.present[i].Commit == step.Commit {
				p.present[i].Commit = commit
			}
		}
	}
	p.stack = finished
	return nil
}

// refusedByHook adds to a hook's refusal what the person can do about it.
func refusedByHook(err error, t task.Task) error {
	if !fault.HasCode(err, "hook") {
		return err
	}
	return fault.Refused("hook", "task %s still waits, because %w\n"+
		"Say what has to change with `dojo task send-back %[1]s --note`, or accept it with --no-verify", t.ID, err)
}
