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
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A repair is a change to one page that is said to mend its dead links.
type repair struct {
	base, head view
	page       string
}

func newRepair(ctx context.Context, base, head *tree.Tree, page string) (repair, error) {
	before, err := viewOf(ctx, base)
	if err != nil {
		return repair{}, err
	}
	after, err := viewOf(ctx, head)
	return repair{before, after, page}, err
}

// Judge is a [check.Judge] of the findings that [Report] made. It passes over any others.
func Judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	reasons := make([]string, len(findings))
	if !slices.ContainsFunc(findings, Owns) {
		return reasons, nil
	}
	r, err := newRepair(ctx, base, head, findings[0].Path)
	if err != nil {
		return nil, err
	}
	outcomes, err := r.outcomes(ctx, findings)
	if err != nil {
		return nil, err
	}
	// Identical links share a key, and a task may cover only some of them. Those
	// that were left untouched are sorted last, to be the ones that it does not cover.
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return a.rank() - b.rank() })
	byKey := map[string][]outcome{}
	for _, o := range outcomes {
		byKey[o.key] = append(byKey[o.key], o)
	}
	for i, f := range findings {
		if left := byKey[f.Key]; len(left) > 0 {
			reasons[i] = left[0].reason
			byKey[f.Key] = left[1:]
		}
	}
	return reasons, nil
}

// An outcome is what became of one dead link.
type outcome struct {
	key       string
	reason    string // empty if it was repaired
	untouched bool
}

func (o outcome) rank() int {
	switch {
	case o.untouched:
		return 2
	case o.reason == "":
		return 1
	}
	return 0
}

func (r repair) outcomes(ctx context.Context, findings []check.Finding) ([]outcome, error) {
	links, err := r.base.deadLinks(ctx, r.page)
	if err != nil {
		return nil, err
	}
	page, err := r.pair(ctx)
	if err != nil {
		return nil, err
	}
	damage, err := r.damage(ctx)
	if err != nil {
		return nil, err
	}
	asked := map[string]check.Finding{}
	for _, f := range slices.Backward(findings) {
		asked[f.Key] = f
	}
	var outcomes []outcome
	for _, d := range links {
		f, isAsked := asked[keyPrefix+d.Dest]
		if !isAsked {
			continue
		}
		o := outcome{key: f.Key, reason: damage}
		for _, p := range page[d.Span] {
			switch {
			case o.reason != "":
			case p.now == nil || strings.TrimSpace(p.now.Text) == "" && strings.TrimSpace(p.was.Text) != "":
				o.reason = "was deleted, or is no longer a link that readers see: keep it and correct its destination"
			default:
				if o.reason, o.untouched, err = r.verdict(ctx, f, d, p.now.Link); err != nil {
					return nil, err
				}
			}
		}
		if o.reason != "" {
			o.reason = fmt.Sprintf("the link to %s %s", readable(d.Dest), o.reason)
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

var invisible = lazy.New(`(?i)<\w[^>]*\shidden\b|display:\s*none|visibility:\s*hidden|<template\b|<noscript\b`)

// damage objects to what a change did to the page as a whole.
func (r repair) damage(ctx context.Context) (string, error) {
	var src [2][]byte
	var renderer [2]string
	for i, v := range []view{r.base, r.head} {
		page, err := v.sites.Page(ctx, r.page)
		if err != nil {
			return "", err
		}
		if src[i], err = v.tree.Read(ctx, r.page); err != nil {
			return "", err
		}
		renderer[i] = page.Renderer
	}
	before := Words(string(src[0]))
	switch {
	case renderer[0] != renderer[1]:
		const why = "is now read as %s would read it, not %s: correct the link and leave the way the page is built"
		return fmt.Sprintf(why, renderer[1], renderer[0]), nil
	case len(invisible.FindAll(src[1], -1)) > len(invisible.FindAll(src[0], -1)):
		return "is on a page where HTML now hides something from readers", nil
	case len(before) > 40 && Kept(before, Words(string(src[1]))) < 0.5:
		return "is on a page that lost most of its text", nil
	}
	return "", nil
}

// verdict judges the link that a dead one became.
func (r repair) verdict(ctx context.Context, f check.Finding, d dead, now markdown.Link) (reason string, untouched bool, err error) {
	target, err := r.head.sites.Resolve(ctx, r.page, now)
	if err != nil {
		return "", false, err
	}
	switch target.State {
	case site.Dead:
		f.Line = now.Line
		if silenced, err := check.Silenced(ctx, r.head.tree, f); silenced || err != nil {
			return "was silenced with dojo:ignore, and is still dead for readers", false, err
		}
		if now.Dest != d.Dest {
			return fmt.Sprintf("now leads to %s, which is dead too", readable(now.Dest)), false, nil
		}
		return "is still dead", true, nil
	case site.Unknown:
		const why = "now leads to %q, which dojo cannot verify: point it at a file or heading that is in the repository"
		return fmt.Sprintf(why, readable(now.Dest)), false, nil
	case site.Live:
	}
	if reason, err = r.leadsNowhere(ctx, d, now, target); reason == "" && err == nil {
		reason, err = r.contradictsHistory(ctx, d, target)
	}
	return reason, false, err
}

// leadsNowhere objects to a link that works and yet gives its reader nothing.
func (r repair) leadsNowhere(ctx context.Context, d dead, now markdown.Link, target site.Target) (string, error) {
	wanted := d.wanted()
	switch {
	case target.File == r.page && target.Anchor == "", target.File == "." || target.File == path.Dir(r.page) && path.Ext(wanted) != "":
		return fmt.Sprintf("now leads to %q, which takes the reader nowhere", readable(now.Dest)), nil
	case d.Image && site.IsImage(wanted) && !site.IsImage(target.File):
		return fmt.Sprintf("now leads to %s, which is not an image", target.File), nil
	}
	// An old page with the anchor is not empty. Reading it again for each of its links would be slow.
	if target.Anchor != "" && r.base.tree.Has(target.File) {
		return r.planted(ctx, d, target)
	}
	if why, err := Hollow(ctx, r.base.tree, r.head.tree, target.File); why != "" || err != nil {
		return "now leads to " + why, err
	}
	if target.Anchor == "" {
		return "", nil
	}
	return r.planted(ctx, d, target)
}

// contradictsHistory objects to a link that passes over the file that its target became.
func (r repair) contradictsHistory(ctx context.Context, d dead, target site.Target) (string, error) {
	if d.target.File != "" || target.Anchor != "" {
		return "", nil // a section may have gone elsewhere than its page
	}
	history, err := r.base.tree.History(ctx)
	if tree.NoHistory(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	to, err := r.base.successor(ctx, history, r.page, d.target.Missing)
	if err != nil || !r.head.tree.Has(to.file) || to.file == target.File || path.Dir(to.file) == target.File {
		return "", err
	}
	if former, err := r.base.fromFormerHome(ctx, history, d); err != nil || former.file == target.File {
		return "", err
	}
	return fmt.Sprintf("now leads to %s, but its target became %s (%s)", target.File, to.file, to.proof), nil
}
