package link

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
)

// findFile looks for the file that a link was meant for. History may be nil.
func (v view) findFile(ctx context.Context, history *tree.History, d dead) (place, error) {
	to, err := v.findMoved(ctx, history, d)
	if to.file != "" || err != nil || history == nil {
		return to, err
	}
	// If git once tracked the target, only its own text can show where it went.
	if wasTracked(history, d.target.Missing) {
		if to, err := v.findSection(ctx, history, d); to.file != "" || err != nil {
			return to, err
		}
		return v.findText(ctx, history, d.target.Missing)
	}
	if to, err := v.fromAnotherStart(ctx, d); to.file != "" || err != nil {
		return to, err
	}
	return v.fromOldVersion(ctx, history, d)
}

func wasTracked(history *tree.History, paths []string) bool {
	return slices.ContainsFunc(paths, func(name string) bool {
		_, removed := history.Removal(name)
		return removed
	})
}

// findMoved looks for the very file that a link names, under another address. History may be nil.
func (v view) findMoved(ctx context.Context, history *tree.History, d dead) (place, error) {
	if d.target.Meant != "" {
		return place{file: d.target.Meant, proof: "the address of the page that it names"}, nil
	}
	missing := d.target.Missing
	if history != nil {
		// If the page has moved, what the link meant in its old folder outranks what it means in this one.
		former, err := v.fromFormerHome(ctx, history, d)
		if v.tree.Has(former.file) || err != nil {
			return former, err
		}
		if to, err := v.successor(ctx, history, d.page, missing); to.file != "" || former.file != "" || err != nil {
			return cmp.Or(to, former), err
		}
	}
	if file := v.only(missing, strings.EqualFold); file != "" {
		return place{file: file, proof: "the same name in another letter case"}, nil
	}
	if history == nil {
		return place{}, nil
	}
	if file := v.only(missing, sameButForFormat); file != "" {
		return place{file: file, proof: "the only file of that name, in another format"}, nil
	}
	return place{}, nil
}

// findSection follows a link's anchor out of a page that was split up or merged into another.
func (v view) findSection(ctx context.Context, history *tree.History, d dead) (place, error) {
	_, id, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || id == "" {
		return place{}, err
	}
	for _, name := range d.target.Missing {
		if _, removed := history.Removal(name); removed && tree.IsMarkdown(name) {
			return tracer{v, history}.trace(ctx, lostAnchor{file: name, id: id})
		}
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

// fromAnotherStart finds the file that a link's whole path names when it is read from a folder
// above the page, or from the page's own docs folder. A file that only shares its name is no answer.
func (v view) fromAnotherStart(ctx context.Context, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || !strings.Contains(path.Base(written), ".") {
		return place{}, err
	}
	tail := path.Clean("/" + written)[1:]
	var starts []string
	// A bare name says too little to be looked for above its page.
	for dir := d.page; dir != "." && strings.Contains(path.Clean(written), "/"); {
		dir = path.Dir(dir)
		starts = append(starts, dir)
	}
	if !strings.HasPrefix(written, "../") {
		starts = append(starts, path.Join(path.Dir(d.page), "docs"), path.Join(path.Dir(d.page), "doc"))
	}
	starts = slices.DeleteFunc(starts, func(dir string) bool { return !v.tree.Has(path.Join(dir, tail)) })
	// These names are so common that a file with one may belong to any folder.
	name, _, _ := strings.Cut(strings.ToLower(tail), ".")
	common := []string{"readme", "index", "_index", "main", "mod", "lib", "__init__", "license", "changelog", "contributing"}
	if len(starts) != 1 || slices.Contains(common, name) {
		return place{}, nil
	}
	file := path.Join(starts[0], tail)
	if fits, err := v.fitsText(ctx, d, file); !fits || file == d.page {
		return place{}, err
	}
	return place{file: file, proof: "the same path, read from " + starts[0] + "/"}, nil
}

// fitsText reports whether a file is the project's own and, if it is prose, has every word that a link says of it.
func (v view) fitsText(ctx context.Context, d dead, file string) (bool, error) {
	own, err := v.tree.Authored(ctx)
	if !slices.ContainsFunc(own, func(f tree.File) bool { return f.Path == file }) {
		return false, err
	}
	if !tree.IsProse(file) {
		return true, nil
	}
	content, err := v.tree.Read(ctx, file)
	if tree.Unreadable(err) {
		return false, nil
	}
	return hasWords(file+" "+string(content), d.Text), err
}

// hasWords reports whether a text has each telling word of a phrase, or one that begins like it.
func hasWords(text, phrase string) bool {
	known := Words(text)
	return !slices.ContainsFunc(Words(phrase), func(word string) bool {
		return len(word) > 1 && !isFiller(word) && !slices.Contains(known, word) && !sharesStem([]string{word}, known)
	})
}

// findAnchor looks for the heading that a dead link's anchor stood for, in the file that the link reaches or was meant for.
// History may be nil.
func (v view) findAnchor(ctx context.Context, history *tree.History, d dead, file, id string) (place, error) {
	if history != nil {
		to, err := tracer{v, history}.trace(ctx, d.lostAnchor(file, id))
		if to.file != "" || err != nil {
			return to, err
		}
	}
	alike, err := v.anchorsByLetters(ctx, file)
	matches := alike[site.Fold(id)]
	if len(matches) != 1 || site.Fold(id) == "" || strings.Contains(matches[0], "#") {
		return place{}, err
	}
	return place{file, matches[0], "the only heading with those words"}, nil
}

// anchorsByLetters groups a page's anchors by their [site.Fold], and a heading's also by that of its title.
func (v view) anchorsByLetters(ctx context.Context, file string) (map[string][]string, error) {
	return tree.Once(v.tree, "anchors by letters "+file, func() (map[string][]string, error) {
		page, err := v.sites.Page(ctx, file)
		if err != nil {
			return nil, err
		}
		alike := map[string][]string{}
		for i, ids := range page.Slugs {
			for _, letters := range slices.Compact([]string{site.Fold(ids[0]), site.Fold(page.Headings[i].Title)}) {
				alike[letters] = append(alike[letters], ids[0])
			}
		}
		for _, a := range page.Anchors {
			if letters := site.Fold(a.Name); !slices.Contains(alike[letters], a.Name) {
				alike[letters] = append(alike[letters], a.Name)
			}
		}
		return alike, nil
	})
}
