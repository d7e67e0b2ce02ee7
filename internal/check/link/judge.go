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

// Judge is a [check.Judge] of the findings that [Report] made. It passes over any others.
func Judge(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	reasons := make([]string, len(findings))
	if !slices.ContainsFunc(findings, Owns) {
		return reasons, nil
	}
	r := repair{page: findings[0].Path}
	var err error
	if r.base, err = viewOf(ctx, base); err != nil {
		return nil, err
	}
	if r.head, err = viewOf(ctx, head); err != nil {
		return nil, err
	}
	outcomes, err := r.outcomes(ctx, findings)
	if err != nil {
		return nil, err
	}
	// Identical links are told apart only by their order, so any that are left
	// in plain sight are taken to be the ones that nobody asked about.
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return a.rank() - b.rank() })
	for i, f := range findings {
		if j := slices.IndexFunc(outcomes, func(o outcome) bool { return o.key == f.Key }); j >= 0 {
			reasons[i] = outcomes[j].reason
			outcomes = slices.Delete(outcomes, j, j+1)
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
	before, err := r.base.uses(ctx, r.page)
	if err != nil {
		return nil, err
	}
	after, err := r.head.uses(ctx, r.page)
	if err != nil {
		return nil, err
	}
	damage, err := r.damage(ctx)
	if err != nil {
		return nil, err
	}
	partner := match(before, after)
	var outcomes []outcome
	for _, d := range links {
		asked := slices.IndexFunc(findings, func(f check.Finding) bool { return f.Key == keyPrefix+d.Dest })
		if asked < 0 {
			continue
		}
		o := outcome{key: findings[asked].Key, reason: damage}
		for i, u := range before {
			switch {
			case u.Span != d.Span || o.reason != "":
			case partner[i] < 0 || strings.TrimSpace(after[partner[i]].Text) == "" && strings.TrimSpace(u.Text) != "":
				o.reason = "was deleted, or is no longer a link that readers see: keep it and correct its destination"
			default:
				if o.reason, o.untouched, err = r.verdict(ctx, findings[asked], d, after[partner[i]].Link); err != nil {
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
		return fmt.Sprintf("is now read as %s would read it, not %s: correct the link and leave the way the page is built", renderer[1], renderer[0]), nil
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
		return fmt.Sprintf("now leads to %q, which dojo cannot verify: point it at a file or heading that is in the repository", readable(now.Dest)), false, nil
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
	return fmt.Sprintf("now leads to %s, but its target became %s (%s)", target.File, to.file, to.proof), nil
}
