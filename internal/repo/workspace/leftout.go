package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/limit"
)

// mostOmissions is how many are named one by one.
const mostOmissions = 20

// A Reason is why a commit leaves something out.
type Reason string

// The reasons.
const (
	Nested      Reason = "nested-repository"
	Ignored     Reason = "ignored"
	InSubmodule Reason = "in-submodule"
	TooLarge    Reason = "too-large"
	// Various stands for all the omissions beyond those that are named.
	Various Reason = "various"
)

// An Omission is a file or folder that looks like work, and that a commit leaves out.
type Omission struct {
	// Path ends in a slash for a folder.
	Path   string `json:"path"`
	Reason Reason `json:"reason"`
	// Rule is the pattern that ignores it, and where that is.
	Rule string `json:"rule,omitempty"`
	// Copy is the folder that has a copy of it, if one was kept.
	Copy string `json:"copy,omitempty"`

	files []string
}

func (o Omission) String() string {
	switch o.Reason {
	case Nested:
		return o.Path + " is left out of the commit, since it has a .git of its own"
	case Ignored:
		return o.Path + " is left out of the commit, since it is ignored by " + o.Rule
	case InSubmodule:
		return "the edits in " + o.Path + " are left out of the commit, since it is a submodule"
	case TooLarge:
		return o.Path + " is left out of the commit, since it made the change too large"
	default:
		return "more files are left out of the commit than are named here"
	}
}

// WithCopy is like [Omission.String], and also says where the files are now.
func (o Omission) WithCopy() string {
	if o.Copy == "" {
		return o.String() + ". No copy was kept"
	}
	return o.String() + ". A copy is in " + o.Copy
}

// LeftOut is the work that a commit lacks.
type LeftOut struct {
	// Checkout is the name of the checkout that Omissions and Excess were found in.
	Checkout  string     `json:"checkout,omitempty"`
	Omissions []Omission `json:"omissions,omitempty"`
	// Excess is nil unless the change was too large, and has been cut to fit.
	Excess *limit.Excess `json:"excess,omitempty"`
	// Earlier is what was left behind in the checkouts that the work went through before.
	Earlier []Omission `json:"earlier,omitempty"`
}

// All returns the omissions of this checkout and of earlier ones.
func (l LeftOut) All() []Omission { return slices.Concat(l.Omissions, l.Earlier) }

// Stranded returns all that a new checkout of the commit lacks, with what was cut from it.
func (l LeftOut) Stranded() []Omission {
	all := l.All()
	if l.Excess != nil {
		for _, part := range l.Excess.Parts {
			all = append(all, Omission{Path: part.Name, Reason: TooLarge})
		}
	}
	return all
}

// IsZero reports whether nothing was left out.
func (l LeftOut) IsZero() bool { return l.Excess == nil && len(l.All()) == 0 }

// LeftOut is like [Checkout.Collect], and stores nothing.
func (c *Checkout) LeftOut(ctx context.Context) (LeftOut, error) {
	found, err := c.inventory(ctx)
	if err != nil {
		return LeftOut{}, err
	}
	return c.leftOut(ctx, found)
}

func (c *Checkout) leftOut(ctx context.Context, found *inventory) (LeftOut, error) {
	committed := newLayout(slices.Concat(found.trackedPaths(), found.present))
	ignored, err := found.ignoredWork(ctx, committed)
	if err != nil {
		return LeftOut{}, err
	}
	all := slices.Concat(found.nestedWork(committed), found.submoduleWork(ctx, c.manager.repo), ignored)
	if len(all) > mostOmissions {
		rest := Omission{Reason: Various}
		for _, o := range all[mostOmissions:] {
			rest.files = append(rest.files, o.files...)
		}
		all = append(all[:mostOmissions], rest)
	}
	return LeftOut{Checkout: c.name(), Omissions: all, Excess: found.excess}, nil
}

// Since returns what the work leaves out, given what its last draft left out. What this checkout left out before is
// replaced. What stayed behind in another checkout is still missing, until the tree has something at its path.
func (w Work) Since(ctx context.Context, repo *git.Repo, last LeftOut) (LeftOut, error) {
	earlier := last.Earlier
	if last.Checkout != w.LeftOut.Checkout {
		earlier = last.Stranded()
	}
	left := w.LeftOut
	for _, o := range earlier {
		if o.Reason == Nested || o.Reason == Ignored {
			entry, err := repo.Run(ctx, "ls-tree", w.Tree, "--", strings.TrimSuffix(o.Path, "/"))
			if err != nil {
				return LeftOut{}, err
			}
			if len(entry) > 0 {
				continue
			}
		}
		if !slices.ContainsFunc(left.All(), func(known Omission) bool { return known.Path == o.Path }) {
			left.Earlier = append(left.Earlier, o)
		}
	}
	return left, nil
}
