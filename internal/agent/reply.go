package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Responder is an adapter whose CLI can also stand in for a model.
type Responder interface {
	Adapter
	// LaunchReply prepares a run that answers req.Prompt once, with req.System in
	// place of the CLI's own instructions, no tools and no saved conversation.
	LaunchReply(req Request, rec *Record) (Launch, error)
}

// Reply asks a CLI for one answer, in an empty directory that it then removes.
// The result's Final is the whole answer, neither cut nor masked. Any ending but
// [Finished] is also an error.
func Reply(ctx context.Context, a Responder, req Request) (Result, error) {
	temp, err := os.MkdirTemp("", "dojo-reply-")
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = sandbox.RemoveAll(temp) }()
	req.Dir, req.Scratch, req.Mark = filepath.Join(temp, "empty"), filepath.Join(temp, "scratch"), filepath.Base(temp)
	if err := os.Mkdir(req.Dir, 0o700); err != nil {
		return Result{}, err
	}
	if req.Policy != nil {
		policy := *req.Policy
		policy.Stores, policy.TempStore = []string{filepath.Join(temp, "store")}, filepath.Join(temp, "temp")
		req.Policy = &policy
		req.Env = append(slices.Clip(req.Env), "TMPDIR="+req.Scratch)
	}
	result, err := Run(ctx, Replying(a), req)
	if err != nil {
		return result, err
	}
	if result.Ending != Finished {
		return result, errors.New(result.Detail)
	}
	result.Final = result.Whole()
	return result, nil
}

// Replying returns an adapter whose runs are replies, under the same supervision as any other run.
func Replying(a Responder) Adapter { return replying{a} }

type replying struct{ Responder }

func (r replying) Launch(_ context.Context, req Request, rec *Record) (Launch, error) {
	return r.LaunchReply(req, rec)
}
