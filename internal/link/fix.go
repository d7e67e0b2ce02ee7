package link

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/site"
	"github.com/dojo/dojo/internal/tree"
)

// A place is where a dead link should lead, and what shows it. The zero place is no answer.
type place struct {
	file, anchor string
	proof        string
}

// fix returns the repair of a dead link, or nil if none can be proved.
func (v view) fix(ctx context.Context, d dead, pass *check.Pass) (*check.Fix, error) {
	history, err := v.tree.History(ctx)
	if tree.NoHistory(err) {
		pass.Skipf("history was not searched for fixes, because %v", err)
	} else if err != nil {
		return nil, err
	}
	to := place{file: d.target.File}
	if to.file == "" {
		if to, err = v.findFile(ctx, history, d); to.file == "" {
			return nil, err
		}
	}
	dest, target, err := v.spell(ctx, d, to)
	if err == nil && target.State == site.Dead {
		proof := to.proof
		if to, err = v.findAnchor(ctx, history, target.File, target.Anchor); to.file == "" {
			return nil, err
		}
		to.proof = strings.TrimPrefix(proof+"; "+to.proof, "; ")
		dest, target, err = v.spell(ctx, d, to)
	}
	if err != nil || target.State != site.Live {
		return nil, err
	}
	// What the referee would refuse from an agent is no fix either.
	repaired := d.Link
	repaired.Dest = dest
	if why, err := (repair{v, v, d.page}).leadsNowhere(ctx, d, repaired, target); why != "" || err != nil {
		return nil, err
	}
	src, err := v.tree.Read(ctx, d.page)
	if err != nil {
		return nil, err
	}
	edit, ok := editOf(src, d, dest)
	if !ok {
		return nil, nil //nolint:nilnil // No fix is an ordinary answer.
	}
	return &check.Fix{Description: fmt.Sprintf("%s -> %s (%s)", d.Dest, dest, to.proof), Edits: []check.Edit{edit}}, nil
}

// editOf replaces only the part of a destination that changes, so that escapes
// in the rest survive. It fails if the change and the escapes overlap.
func editOf(src []byte, d dead, dest string) (check.Edit, bool) {
	old, raw := d.Dest, string(src[d.Start:d.End])
	if raw == old {
		return check.Edit{Start: d.Start, End: d.End, Text: dest}, true
	}
	for len(old) > 0 && len(dest) > 0 && old[0] == dest[0] {
		old, dest = old[1:], dest[1:]
	}
	for len(old) > 0 && len(dest) > 0 && old[len(old)-1] == dest[len(dest)-1] {
		old, dest = old[:len(old)-1], dest[:len(dest)-1]
	}
	at := d.Start + strings.Index(raw, old)
	return check.Edit{Start: at, End: at + len(old), Text: dest}, old != "" && strings.Count(raw, old) == 1
}

// spell writes a destination that reaches a place's file, and resolves it.
func (v view) spell(ctx context.Context, d dead, to place) (string, site.Target, error) {
	dests, err := v.sites.Respell(ctx, d.page, d.Link, to.file, to.anchor)
	if err != nil {
		return "", site.Target{}, err
	}
	for _, d.Dest = range dests {
		target, err := v.sites.Resolve(ctx, d.page, d.Link)
		// A fragment on a directory belongs to its README.
		if err != nil || target.File == to.file || target.File != "" && path.Dir(target.File) == to.file {
			return d.Dest, target, err
		}
	}
	return "", site.Target{}, nil
}

// Renamed describes a move, as the proof of a fix.
func Renamed(move tree.Move) string {
	if move.Commit == "" {
		return "renamed in the working tree"
	}
	return "renamed in " + git.Short(move.Commit)
}

// findFile looks for the file that a link was meant for. History may be nil.
func (v view) findFile(ctx context.Context, history *tree.History, d dead) (place, error) {
	missing := d.target.Missing
	if history != nil {
		if to, err := successor(ctx, history, missing); to.file != "" || err != nil {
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

// successor follows the first of the paths that git once tracked.
func successor(ctx context.Context, history *tree.History, paths []string) (place, error) {
	for _, name := range paths {
		if _, removed := history.Removal(name); removed {
			move, err := history.Successor(ctx, name)
			return place{file: move.To, proof: Renamed(move)}, err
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

// fromFormerHome reads a relative link from where its page used to be, if the page had the link there.
func (v view) fromFormerHome(ctx context.Context, history *tree.History, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || path.IsAbs(written) {
		return place{}, err
	}
	events, err := lineage(ctx, history, d.page)
	if err != nil {
		return place{}, err
	}
	for i := 1; i < len(events); i++ {
		e := events[i]
		if path.Dir(e.Path) == path.Dir(events[i-1].Path) {
			continue
		}
		old, err := history.Blob(ctx, e.New)
		if err != nil || !strings.Contains(string(old), d.Dest) {
			return place{}, err
		}
		to := place{file: path.Join(path.Dir(e.Path), written)}
		if !v.tree.Has(to.file) && !v.tree.IsDir(to.file) {
			to, err = successor(ctx, history, []string{to.file})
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
