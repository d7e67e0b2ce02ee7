// Package link finds, fixes and judges the repair of dead links, for the rule
// about documents and the rule about source files. It also holds what all the
// rules about documents ask of a text: which identifiers it mentions, whether
// it has substance, and how much of it a rewrite kept.
package link

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Kind says which of the two rules reports a dead link.
type Kind int

const (
	// ToDoc links ask for a document, an image, a folder or an anchor.
	ToDoc Kind = iota
	// ToSource links ask for a source file.
	ToSource
)

func kindOf(target site.Target) Kind {
	if target.File != "" || target.Meant != "" {
		return ToDoc
	}
	name := target.Missing[0]
	otherSources := []string{
		".json", ".xml", ".sql", ".css", ".scss", ".vue", ".svelte", ".php", ".pl", ".lua", ".ex", ".exs", ".erl", ".hs", ".ml",
		".clj", ".zig", ".r", ".jl", ".tf", ".ps1", ".bat", ".cmake", ".nix", ".ini", ".cfg", ".mod",
	}
	if syntax.Known(name) || slices.Contains(otherSources, path.Ext(name)) {
		return ToSource
	}
	return ToDoc
}

// keyPrefix sets the keys of links apart from those of a rule's other findings.
const keyPrefix = "link "

// Owns reports whether [Report] made a finding.
func Owns(f check.Finding) bool { return strings.HasPrefix(f.Key, keyPrefix) }

// A dead link, with the page that it is on.
type dead struct {
	markdown.Link
	page   string
	target site.Target
}

// wanted returns the file that the link asks for.
func (d dead) wanted() string {
	if d.target.File != "" {
		return d.target.File
	}
	return d.target.Missing[0]
}

// lostAnchor describes an id that the link asks of a file.
func (d dead) lostAnchor(file, id string) lostAnchor {
	return lostAnchor{file, id, strings.HasPrefix(d.Dest, "#") || d.target.File == ""}
}

// A view is a tree together with the way its pages are published.
type view struct {
	tree  *tree.Tree
	sites *site.Map
}

func viewOf(ctx context.Context, t *tree.Tree) (view, error) {
	sites, err := site.Of(ctx, t)
	return view{t, sites}, err
}

// Report reports the dead links of one kind in the pass's documents.
func Report(ctx context.Context, pass *check.Pass, kind Kind) error {
	v, err := viewOf(ctx, pass.Tree)
	if err != nil {
		return err
	}
	// With all the pages parsed first, no core waits for the target of an anchor that another is parsing.
	err = pass.Each(ctx, tree.IsMarkdown, func(ctx context.Context, page string) error {
		_, err := v.sites.Page(ctx, page)
		return err
	})
	if err != nil {
		return err
	}
	return pass.Each(ctx, tree.IsMarkdown, func(ctx context.Context, page string) error {
		links, err := v.deadLinks(ctx, page)
		if err != nil {
			return err
		}
		for _, d := range links {
			if kindOf(d.target) != kind {
				continue
			}
			f := check.Finding{Path: page, Line: d.Line, Key: keyPrefix + d.Dest, Message: d.message()}
			if tree.IsDated(page) {
				f.Tier = check.Advice
			}
			doubt, err := v.misread(ctx, d)
			if err != nil {
				return err
			}
			if doubt != "" {
				f.Doubted = f.Tier != check.Advice
				f.Tier, f.Message = check.Advice, f.Message+" ("+doubt+")"
			} else if pass.Fixes {
				if f.Fix, err = v.fix(ctx, d, pass); err != nil {
					return err
				}
			}
			pass.Report(f)
		}
		return nil
	})
}

// deadLinks lists each dead destination on a page once, however many references use it.
func (v view) deadLinks(ctx context.Context, name string) ([]dead, error) {
	links, err := v.linksOf(ctx, name)
	return links.dead, err
}

// pageLinks are the destinations on a page that dojo can judge.
type pageLinks struct {
	reached []markdown.Link
	dead    []dead
}

func (v view) linksOf(ctx context.Context, name string) (pageLinks, error) {
	return tree.Once(v.tree, "links "+name, func() (pageLinks, error) {
		page, err := v.sites.Page(ctx, name)
		if err != nil {
			return pageLinks{}, err
		}
		template, err := v.isTemplate(ctx, name)
		if err != nil {
			return pageLinks{}, err
		}
		var found pageLinks
		seen := map[markdown.Span]bool{}
		for _, l := range page.Links {
			if seen[l.Span] {
				continue
			}
			seen[l.Span] = true
			target, err := v.sites.Resolve(ctx, name, l)
			if err != nil {
				return pageLinks{}, err
			}
			if target.State == site.Live {
				found.reached = append(found.reached, l)
			}
			if target.State != site.Dead {
				continue
			}
			d := dead{l, name, target}
			if template {
				placeholder, err := v.isPlaceholder(ctx, d)
				if err != nil {
					return pageLinks{}, err
				}
				if placeholder {
					continue
				}
			}
			found.dead = append(found.dead, d)
		}
		return found, nil
	})
}

func (d dead) message() string {
	noun := "link"
	if d.Image {
		noun = "image"
	}
	if d.target.Meant != "" {
		return fmt.Sprintf("dead %s %s: %s has another address", noun, readable(d.Dest), d.target.Meant)
	}
	switch d.target.File {
	case "":
		return fmt.Sprintf("dead %s %s: %s does not exist", noun, readable(d.Dest), d.target.Missing[0])
	case d.page:
		return fmt.Sprintf("dead %s %s: this page has no such heading or anchor", noun, readable(d.Dest))
	}
	return fmt.Sprintf("dead %s %s: %s has no such heading or anchor", noun, readable(d.Dest), d.target.File)
}
