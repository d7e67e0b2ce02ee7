package link

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Finder lists a file's references that are plain paths, and not Markdown links.
type Finder func(ctx context.Context, t *tree.Tree, name string) ([]markdown.Link, error)

// referencePrefix sets the keys of references apart from those of a rule's other findings.
const referencePrefix = "reference "

// IsReference reports whether a [Finder] made a finding.
func IsReference(f check.Finding) bool { return strings.HasPrefix(f.Key, referencePrefix) }

// IsRST reports whether a path is written in reStructuredText.
func IsRST(name string) bool { return path.Ext(name) == ".rst" }

// RST is the [Finder] of what reStructuredText includes, shows and links to.
func RST(ctx context.Context, t *tree.Tree, name string) ([]markdown.Link, error) {
	if !IsRST(name) {
		return nil, nil
	}
	return tree.Derive(ctx, t, name, "rst", func(src []byte) ([]markdown.Link, error) {
		return markdown.FileReferences(string(src)), nil
	})
}

// A reference is a path, what it leads to, and the directory that it starts from.
type reference struct {
	markdown.Link
	target site.Target
	from   string
}

// kind counts a marker as a link to source whichever way it points, since it ties source to a document.
func (r reference) kind(file string) Kind {
	if !IsRST(file) || r.Text == "IMPL" {
		return ToSource
	}
	return kindOf(r.target)
}

func (find Finder) resolve(ctx context.Context, t *tree.Tree, name string) ([]reference, error) {
	links, err := find(ctx, t, name)
	if len(links) == 0 {
		return nil, err
	}
	sites, err := site.Of(ctx, t)
	if err != nil {
		return nil, err
	}
	refs := make([]reference, len(links))
	for i, l := range links {
		target, from, err := sites.ResolvePath(ctx, name, l)
		if err != nil {
			return nil, err
		}
		refs[i] = reference{l, target, from}
	}
	return refs, nil
}

// Report reports the dead references of one kind in the files that pass a filter.
func (find Finder) Report(ctx context.Context, pass *check.Pass, filter func(string) bool, kind Kind) error {
	return pass.Each(ctx, filter, func(ctx context.Context, name string) error {
		refs, err := find.resolve(ctx, pass.Tree, name)
		if err != nil {
			return err
		}
		for _, r := range refs {
			if r.target.State != site.Dead || r.kind(name) != kind {
				continue
			}
			message := fmt.Sprintf("dead reference %s: %s does not exist", r.Dest, r.target.Missing[0])
			f := check.Finding{Path: name, Line: r.Line, Key: referencePrefix + r.Dest, Message: message}
			if tree.IsDated(name) {
				f.Tier = check.Advice
			}
			if pass.Fixes {
				if f.Fix, err = r.fix(ctx, pass.Tree); err != nil {
					return err
				}
			}
			pass.Report(f)
		}
		return nil
	})
}

func (r reference) successor(ctx context.Context, t *tree.Tree) (tree.Move, error) {
	history, err := t.History(ctx)
	if tree.NoHistory(err) {
		return tree.Move{}, nil
	} else if err != nil {
		return tree.Move{}, err
	}
	return history.Successor(ctx, r.target.Missing[0])
}

// fix points a dead reference at the file that its target became, or returns nil.
func (r reference) fix(ctx context.Context, t *tree.Tree) (*check.Fix, error) {
	move, err := r.successor(ctx, t)
	if move.To == "" {
		return nil, err
	}
	dest, err := filepath.Rel(r.from, move.To)
	if err != nil || strings.ContainsAny(dest, " \t`<>") {
		return nil, err
	}
	if r.Text == "doc" {
		dest = strings.TrimSuffix(dest, path.Ext(dest))
	}
	if path.IsAbs(r.Dest) {
		dest = "/" + dest
	}
	if why, err := Hollow(ctx, t, t, move.To); why != "" || err != nil {
		return nil, err
	}
	return &check.Fix{
		Description: fmt.Sprintf("%s -> %s (%s)", r.Dest, dest, Renamed(move)),
		Edits:       []check.Edit{{Start: r.Start, End: r.End, Text: dest}},
	}, nil
}

// Judge extends a [check.Judge] to the findings that [Finder.Report] made.
func (find Finder) Judge(others check.Judge) check.Judge {
	return func(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
		reasons, err := others(ctx, base, head, findings)
		for i, f := range findings {
			if dest, ok := strings.CutPrefix(f.Key, referencePrefix); ok && err == nil {
				if reasons[i], err = find.judge(ctx, base, head, f, findings); reasons[i] != "" {
					reasons[i] = "the reference to " + dest + " " + reasons[i]
				}
			}
		}
		return reasons, err
	}
}

// judge wants a new live reference to real content for each dead one that was to be repaired.
func (find Finder) judge(ctx context.Context, base, head *tree.Tree, f check.Finding, all []check.Finding) (string, error) {
	before, err := find.resolve(ctx, base, f.Path)
	if err != nil {
		return "", err
	}
	after, err := find.resolve(ctx, head, f.Path)
	if err != nil {
		return "", err
	}
	gained := Without(liveFiles(after, f.Path), liveFiles(before, f.Path))
	if len(gained) < len(slices.DeleteFunc(slices.Clone(all), func(f check.Finding) bool { return !IsReference(f) })) {
		return "was deleted or hidden, or still leads nowhere: keep it and correct its path", nil
	}
	for _, name := range gained {
		if why, err := Hollow(ctx, base, head, name); why != "" || err != nil {
			return "now leads to " + why, err
		}
	}
	for _, r := range before {
		if referencePrefix+r.Dest != f.Key || r.target.State != site.Dead || head.Has(r.target.Missing[0]) {
			continue
		}
		if move, err := r.successor(ctx, base); err != nil || head.Has(move.To) && !slices.Contains(gained, move.To) {
			return fmt.Sprintf("passes over %s, which its target became (%s)", move.To, Renamed(move)), err
		}
	}
	return "", nil
}

// liveFiles returns the other files that a page's references lead to.
func liveFiles(refs []reference, page string) (files []string) {
	for _, r := range refs {
		if r.target.State == site.Live && r.target.File != page && r.target.File != "." {
			files = append(files, r.target.File)
		}
	}
	return files
}
