package referee

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/leak"
	"github.com/dojo/dojo/internal/sys/proc"
)

// Secrets returns a remark on each secret that the change holds.
func (c *Case) Secrets(ctx context.Context) ([]Remark, error) {
	return findSecrets(ctx, c.Repo, c.lab.Masker(), c.Base.Commit, c.Head.Commit)
}

// Secrets returns a remark on each secret that the commits from base to head hold. It runs nothing.
func (r *Referee) Secrets(ctx context.Context, base, head string) ([]Remark, error) {
	return findSecrets(ctx, r.repo, r.lab.Masker(), base, head)
}

func findSecrets(ctx context.Context, repo *git.Repo, secrets proc.Masker, base, head string) (remarks []Remark, err error) {
	const what = "the value of a secret from your environment or from verify.copy"
	leaks, err := leak.Find(ctx, repo, secrets, base, head)
	if err != nil {
		return nil, fmt.Errorf("looking for secrets: %w", err)
	}
	for _, l := range leaks {
		// The cause names no commit, so that the remark keeps its id when the change is replayed.
		remark := Remark{Kind: Secret, Path: l.Path, Line: l.Line, Message: "it holds " + what}
		remark.Cause = remark.Message
		switch {
		case l.Place == leak.Message:
			remark.Message = "the message of commit " + git.Short(l.Commit) + " holds " + what
		case l.Commit != "":
			remark.Message = "in commit " + git.Short(l.Commit) + ", " + remark.Message
		case l.Place == leak.Name:
			remark.Message = "its name holds " + what
		}
		remarks = append(remarks, remark.identified(""))
	}
	return remarks, nil
}

// mask hides the secrets in whatever a gate or the author has quoted.
func (r *Receipt) mask(secrets proc.Masker) {
	texts := []*string{&r.Proof, &r.Advice, &r.Shown}
	for _, remarks := range [][]Remark{r.Objections, r.Concerns, r.Notes} {
		for i := range remarks {
			texts = append(texts, &remarks[i].Path, &remarks[i].Message, &remarks[i].Evidence)
		}
	}
	for i := range r.Tests {
		texts = append(texts, &r.Tests[i].ID)
	}
	for i := range r.Gates {
		texts = append(texts, &r.Gates[i].Detail)
	}
	for i := range r.Warnings {
		texts = append(texts, &r.Warnings[i])
	}
	for _, text := range texts {
		*text = secrets.Mask(*text)
	}
}
