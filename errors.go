package dojo

import (
	"context"
	"errors"
	"fmt"

	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work"
)

// Every error matches one of these with [errors.Is], or else the error of a context that has ended.
var (
	// ErrInput means that an argument, an id or a setting is wrong.
	ErrInput = errors.New("dojo: bad input")
	// ErrOutside means that something dojo relies on failed: git, an agent's login, a model, a check.
	ErrOutside = errors.New("dojo: something outside failed")
	// ErrRefused means that the answer is no: a task was not verified, or a change cannot land.
	ErrRefused = errors.New("dojo: refused")
)

// Some errors match one of these as well.
var (
	// ErrUntrusted means that the repository has commands for which nobody has run `dojo trust`.
	ErrUntrusted = errors.New("dojo: untrusted commands")
	// ErrNoAgent means that a task needs an agent, and [Options] and the settings give none.
	ErrNoAgent = errors.New("dojo: no agent")
)

// An Error is the type of every error that this package returns, other than a context's.
type Error struct {
	// Code is one word for the cause, as in the command's JSON: "repository",
	// "config", "agent", "conflict" and so on. For a task that is not verified it is the task's status.
	Code string
	// Err says what happened and what to do. It wraps any error of a [Rule]'s.
	Err error

	kind error
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

// Is reports whether target is one of the package's Err values, and describes e.
func (e *Error) Is(target error) bool {
	return target == e.kind ||
		target == ErrUntrusted && e.Code == trust.CodeUntrusted ||
		target == ErrNoAgent && e.Code == work.CodeNoAgent
}

// public converts an internal error to an [Error], or to the context's error if that has ended.
func public(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// Once the context has ended, err is only a side effect of that, so the context's error is returned.
	if ended := ctx.Err(); ended != nil {
		if cause := context.Cause(ctx); !errors.Is(cause, ended) {
			return fmt.Errorf("%w: %w", ended, cause)
		}
		return ended
	}
	class, code := fault.Of(err)
	kinds := map[fault.Class]error{fault.ClassInput: ErrInput, fault.ClassOutside: ErrOutside, fault.ClassRefused: ErrRefused}
	return &Error{Code: code, Err: err, kind: kinds[class]}
}
