package link

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A site that is kept up has dead links, but they are never nearly all of one
// form. Where they seem to be, its build does something that dojo does not follow.
const (
	misreadShare = 0.75
	// Fewer links than these, or fewer pages or targets among them, may be one author's slip.
	fewestMisread, fewestSpread = 30, 10
)

// A form is a way in which a link may fail, named as a message names such links.
type form string

const (
	toAnchor   form = "links to anchors"
	toMarkdown form = "links to Markdown files"
	toURL      form = "links to URLs"
	toPicture  form = "links to pictures"
	toFile     form = "links to other files"
)

func formOfPath(written string) form {
	switch ext := path.Ext(written); {
	case tree.IsMarkdown(written):
		return toMarkdown
	case site.IsImage(written):
		return toPicture
	case ext == "", ext == ".html":
		return toURL
	}
	return toFile
}

// A tally holds the links of one form that dojo can judge.
type tally struct {
	judged int
	dead   []dead
}

// misread says why a dead link more likely shows that dojo does not understand its site, or returns "".
func (v view) misread(ctx context.Context, d dead) (string, error) {
	name, err := v.sites.SiteName(ctx, d.page)
	if name == "" || err != nil {
		return "", err
	}
	f, err := v.formOf(ctx, d)
	if err != nil {
		return "", err
	}
	// A page on which most such links work shows that dojo reads them rightly, and spares it a look at the others.
	own, err := v.tallies(ctx, d.page)
	if err != nil || 2*len(own[f].dead) < own[f].judged {
		return "", err
	}
	why, err := tree.Once(v.tree, "misread "+name+" "+string(f), func() (string, error) { return v.misreadSite(ctx, name, f) })
	if why == "" || err != nil {
		return "", err
	}
	if known, err := v.isAccountedFor(ctx, d); known || err != nil {
		return "", err
	}
	return why, nil
}

func (v view) formOf(ctx context.Context, d dead) (form, error) {
	if d.target.File != "" {
		return toAnchor, nil
	}
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	return formOfPath(written), err
}

// tallies counts a page's links by form. One with a path and an anchor has two.
func (v view) tallies(ctx context.Context, name string) (map[form]tally, error) {
	return tree.Once(v.tree, "tallies "+name, func() (map[form]tally, error) {
		links, err := v.linksOf(ctx, name)
		if err != nil {
			return nil, err
		}
		all := map[form]tally{}
		for _, l := range links.reached {
			written, id, err := v.sites.Written(ctx, name, l)
			if err != nil {
				return nil, err
			}
			if f := formOfPath(written); written != "" {
				all[f] = tally{judged: all[f].judged + 1}
			}
			if id != "" {
				all[toAnchor] = tally{judged: all[toAnchor].judged + 1}
			}
		}
		for _, d := range links.dead {
			f, err := v.formOf(ctx, d)
			if err != nil {
				return nil, err
			}
			all[f] = tally{all[f].judged + 1, append(all[f].dead, d)}
		}
		return all, nil
	})
}

// misreadSite says why dojo doubts its reading of one form of link on a site, or returns "".
// It counts all the site's pages, whichever are being checked.
func (v view) misreadSite(ctx context.Context, name string, f form) (string, error) {
	pages, failures, err := v.survey(ctx, name)
	if failures < fewestMisread || err != nil {
		return "", err
	}
	var all tally
	for _, page := range pages {
		own, err := v.tallies(ctx, page)
		if err != nil {
			return "", err
		}
		all = tally{all.judged + own[f].judged, append(all.dead, own[f].dead...)}
	}
	// History is slow to read, so it is asked only if it can change the answer.
	if !all.isImplausible() {
		return "", nil
	}
	unexplained := tally{judged: all.judged}
	for _, d := range all.dead {
		known, err := v.isAccountedFor(ctx, d)
		if err != nil {
			return "", err
		}
		if !known {
			unexplained.dead = append(unexplained.dead, d)
		}
	}
	if !unexplained.isImplausible() {
		return "", nil
	}
	return fmt.Sprintf("%d of this site's %d %s look dead, so dojo may not understand how it is built", len(all.dead), all.judged, f), nil
}

// survey lists the readable pages of a site, and counts their dead links.
func (v view) survey(ctx context.Context, name string) (pages []string, failures int, err error) {
	files, err := v.tree.Authored(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, f := range files {
		if !tree.IsMarkdown(f.Path) {
			continue
		}
		owner, err := v.sites.SiteName(ctx, f.Path)
		if err != nil {
			return nil, 0, err
		}
		if owner != name {
			continue
		}
		links, err := v.deadLinks(ctx, f.Path)
		if tree.Unreadable(err) {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		pages, failures = append(pages, f.Path), failures+len(links)
	}
	return pages, failures, nil
}

func (t tally) isImplausible() bool {
	pages, targets := map[string]bool{}, map[string]bool{}
	for _, d := range t.dead {
		pages[d.page] = true
		targets[d.wanted()+"#"+d.target.Anchor] = true
	}
	return len(t.dead) >= fewestMisread && float64(len(t.dead)) >= misreadShare*float64(t.judged) &&
		len(pages) >= fewestSpread && len(targets) >= fewestSpread
}

// isAccountedFor reports whether the repository shows what a dead link was written for.
// With no history to ask, any target may have been removed.
func (v view) isAccountedFor(ctx context.Context, d dead) (bool, error) {
	history, err := v.tree.History(ctx)
	if tree.NoHistory(err) || d.target.Meant != "" {
		return true, nil
	} else if err != nil {
		return false, err
	}
	if d.target.File != "" {
		return tracer{v, history}.onceHad(ctx, d.lostAnchor(d.target.File, d.target.Anchor))
	}
	if wasTracked(history, d.target.Missing) {
		return true, nil
	}
	// A removal that is not yet staged is no part of history, but the file's versions are.
	for _, name := range slices.DeleteFunc(slices.Clone(d.target.Missing), v.tree.Has) {
		if versions, err := history.Lineage(ctx, name); len(versions) > 0 || err != nil {
			return true, err
		}
	}
	former, err := v.fromFormerHome(ctx, history, d)
	return former.file != "", err
}
