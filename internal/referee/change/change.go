// Package change is the gate that refuses a diff which is empty or too large, and points
// at the secrets that it holds and the work that it leaves out.
package change

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
)

// Gate returns the gate. A secret in the change is a concern.
func Gate() referee.Gate { return referee.Gate{Name: referee.ChangeGate, Judge: judge} }

// PushingGate is like [Gate], and objects to a secret.
// It is for changes that are pushed as soon as they pass, before any person has seen them.
func PushingGate() referee.Gate {
	return referee.Gate{Name: referee.ChangeGate, Judge: func(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
		verdict, err := judge(ctx, c)
		for _, r := range verdict.Concerns {
			if r.Kind == referee.Secret {
				r.Evidence = "This change would be pushed. Remove the value, and have the code read it from the environment."
				verdict.Objections = append(verdict.Objections, r)
			}
		}
		return verdict, err
	}}
}

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	verdict, err := judgeSize(ctx, c)
	if err != nil {
		return verdict, err
	}
	for _, o := range c.Options.Author.LeftOut.All() {
		// The concern has no place, since its path is in neither commit.
		concern := referee.Remark{Kind: referee.LeftOut, Message: o.WithCopy(), Cause: "left out: " + o.Path}
		verdict.Concerns = append(verdict.Concerns, concern)
	}
	if c.Unread() {
		return verdict, nil
	}
	secrets, err := c.Secrets(ctx)
	verdict.Concerns = append(verdict.Concerns, secrets...)
	return verdict, err
}

func judgeSize(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	switch {
	case c.Excess != nil && (c.Unread() || len(c.Files) > 0):
		return referee.Oversize(c.Excess), nil
	case len(c.Files) == 0:
		return referee.Failf(referee.NoChange, "nothing changed (ignored files do not count)"), nil
	case len(c.Files) == 1:
		return referee.Passf("%s changed", c.Files[0].Path), nil
	}
	if !slices.ContainsFunc(c.Files, func(f diff.File) bool { return !f.New.Exists() }) {
		return referee.Passf("%d files changed", len(c.Files)), nil
	}
	// A file that was renamed is in the list under both of its names.
	renames, err := c.Repo.Renames(ctx, c.Base.Commit, c.Head.Commit)
	if err != nil {
		return referee.Verdict{}, err
	}
	if len(c.Files) == 2 {
		for from, to := range renames {
			return referee.Passf("%s was renamed to %s", from, to), nil
		}
	}
	return referee.Passf("%d files changed", len(c.Files)-len(renames)), nil
}
