package link

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
)

// findFile looks for the file that a link was meant for. History may be nil.
func (v view) findFile(ctx context.Context, history *tree.History, d dead) (place, error) {
	missing := d.target.Missing
	if history != nil {
		if to, err := v.successor(ctx, history, d.page, missing); to.file != "" || err != nil {
			return to, err
		}
	}
	if file := v.only(missing, strings.EqualFold); file != "" {
		return place{file: file, proof: "the same name in another letter case"}, nil
	}
	if history == nil {
		return place{}, nil
	}
	if to, err := v.fromFormerHome(ctx, history, d); to.file != "" || err != nil {
		return to, err
	}
	if file := v.only(missing, sameButForFormat); file != "" {
		return place{file: file, proof: "the only file of that name, in another format"}, nil
	}
	// A namesake elsewhere says nothing of a file that was deleted.
	if slices.ContainsFunc(missing, func(name string) bool { _, removed := history.Removal(name); return removed }) {
		return place{}, nil
	}
	return v.namesake(ctx, d)
}

// successor follows the first of the paths that git once tracked, for a link on a page.
func (v view) successor(ctx context.Context, history *tree.History, page string, paths []string) (place, error) {
	for _, name := range paths {
		removal, removed := history.Removal(name)
		if !removed {
			continue
		}
		move, err := history.Successor(ctx, name)
		// A link written long after the rename may be a slip for a newer file nearby.
		base := path.Base(name)
		if err == nil && path.Base(move.To) != base && slices.ContainsFunc(v.tree.Under(path.Dir(name)), func(f tree.File) bool { return path.Base(f.Path) == base }) {
			if cited, err := history.Cited(ctx, removal, page, strings.TrimSuffix(base, path.Ext(base))); !cited {
				return place{}, err
			}
		}
		return place{file: move.To, proof: Renamed(move)}, err
	}
	return place{}, nil
}

// only returns the one file or directory that matches any of the paths, or "".
func (v view) only(paths []string, match func(want, have string) bool) string {
	found := ""
	for _, f := range v.tree.Files() {
		for _, want := range paths {
			have := f.Path
			for range strings.Count(have, "/") - strings.Count(want, "/") {
				have = path.Dir(have)
			}
			if have == found || have == want || !match(want, have) {
				continue
			}
			if found != "" {
				return ""
			}
			found = have
		}
	}
	return found
}

func sameButForFormat(want, have string) bool {
	return strings.TrimSuffix(want, path.Ext(want)) == strings.TrimSuffix(have, path.Ext(have)) &&
		(tree.IsMarkdown(want) && tree.IsMarkdown(have) || site.IsImage(want) && site.IsImage(have))
}

// fromFormerHome reads a relative link from where its page used to be, if the page had the link there.
func (v view) fromFormerHome(ctx context.Context, history *tree.History, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || path.IsAbs(written) {
		return place{}, err
	}
	events, err := history.Lineage(ctx, d.page)
	if err != nil {
		return place{}, err
	}
	for i := 1; i < len(events); i++ {
		e := events[i]
		if path.Dir(e.Path) == path.Dir(events[i-1].Path) {
			continue
		}
		old, err := v.tree.Version(ctx, e.New)
		if err != nil || !strings.Contains(string(old), d.Dest) {
			return place{}, err
		}
		to := place{file: path.Join(path.Dir(e.Path), written)}
		if !v.tree.Has(to.file) && !v.tree.IsDir(to.file) {
			to, err = v.successor(ctx, history, e.Path, []string{to.file})
		}
		if to.file != "" || err != nil {
			to.proof = "this page moved from " + e.Path
			return to, err
		}
	}
	return place{}, nil
}

// namesake finds the one file with the name that a link asks for, provided that
// the link is wrong only about the directories that lead up to it.
func (v view) namesake(ctx context.Context, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil {
		return place{}, err
	}
	written = path.Clean("/" + written)
	base := path.Base(written)
	var files []string
	for _, f := range v.tree.Files() {
		if path.Base(f.Path) == base {
			files = append(files, f.Path)
		}
	}
	if len(files) != 1 || !strings.Contains(base, ".") {
		return place{}, nil
	}
	have := "/" + files[0]
	name, _, _ := strings.Cut(strings.ToLower(base), ".")
	common := slices.Contains([]string{"readme", "index", "_index", "main", "mod", "lib", "__init__", "license", "changelog", "contributing"}, name)
	sameFolder := path.Base(path.Dir(written)) == path.Base(path.Dir(have))
	if !sameFolder && (common || !strings.HasSuffix(have, written) && !strings.HasSuffix(written, have)) {
		return place{}, nil
	}
	own, err := v.tree.Authored(ctx)
	if !slices.ContainsFunc(own, func(f tree.File) bool { return f.Path == files[0] }) {
		return place{}, err
	}
	return place{file: files[0], proof: "the only file of that name"}, err
}

// findAnchor looks for the heading that a dead anchor of a file stood for. History may be nil.
func (v view) findAnchor(ctx context.Context, history *tree.History, file, id string) (place, error) {
	if history != nil {
		if to, err := (tracer{v, history}).trace(ctx, file, id); to.file != "" || err != nil {
			return to, err
		}
	}
	page, err := v.sites.Page(ctx, file)
	if err != nil {
		return place{}, err
	}
	var matches []string
	for i, ids := range page.Slugs {
		if site.Fold(ids[0]) == site.Fold(id) || site.Fold(page.Headings[i].Title) == site.Fold(id) {
			matches = append(matches, ids[0])
		}
	}
	for _, a := range page.Anchors {
		if site.Fold(a.Name) == site.Fold(id) && !slices.Contains(matches, a.Name) {
			matches = append(matches, a.Name)
		}
	}
	if len(matches) != 1 || site.Fold(id) == "" || strings.Contains(matches[0], "#") {
		return place{}, nil
	}
	return place{file, matches[0], "the only heading with those words"}, nil
}
