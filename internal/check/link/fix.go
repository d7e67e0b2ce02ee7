package link

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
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
		if to, err = v.findAnchor(ctx, history, d, target.File, target.Anchor); to.file == "" {
			return nil, err
		}
		to.proof = strings.TrimPrefix(proof+"; "+to.proof, "; ")
		dest, target, err = v.spell(ctx, d, to)
	}
	if err != nil || target.State != site.Live {
		return nil, err
	}
	if unsure, err := v.hasUnsureID(ctx, to); unsure || err != nil {
		return nil, err
	}
	repaired := d.Link
	repaired.Dest = dest
	if unreleased, err := v.sites.Unreleased(ctx, d.page, repaired); unreleased || err != nil || isArchived(d, to.file) {
		return nil, err
	}
	// What the referee would refuse from an agent is no fix either.
	if why, err := (repair{v, v, d.page}).leadsNowhere(ctx, d, repaired, target); why != "" || err != nil {
		return nil, err
	}
	page, err := v.present(ctx, d.page)
	if err != nil {
		return nil, err
	}
	edit, ok := editOf(page.src, d, dest)
	if !ok {
		return nil, nil
	}
	description := fmt.Sprintf("%s -> %s (%s)", readable(d.Dest), readable(dest), to.proof)
	return &check.Fix{Description: description, Edits: []check.Edit{edit}}, nil
}

// releaseFolder matches the name of a folder that holds one release.
var releaseFolder = lazy.New(`^(?:version-|v)\d+(?:\.(?:\d+|x))+$|^\d+(?:\.(?:\d+|x))+$|^version-\d+$`)

// isArchived reports whether a file is in the folder of a release that neither a link nor its page names.
// Git calls it a rename when a release keeps the last copy of a page, but the link was for the current one.
func isArchived(d dead, file string) bool {
	known := strings.Join(append([]string{d.page, d.Dest, d.target.File}, d.target.Missing...), " ")
	return slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return releaseFolder.MatchString(folder) && !strings.Contains(known, strings.TrimPrefix(folder, "version-"))
	})
}

// proseDashes matches two hyphens outside code.
var proseDashes = lazy.New(`^(?:[^\x60]|\x60[^\x60]*\x60)*--`)

// hasUnsureID reports whether a place is a heading whose id depends on whether the site turns -- into a dash.
func (v view) hasUnsureID(ctx context.Context, to place) (bool, error) {
	if to.anchor == "" {
		return false, nil
	}
	page, err := v.present(ctx, to.file)
	i, isHeading := page.headings[site.Canonical(to.anchor)]
	if err != nil || !isHeading {
		return false, err
	}
	heading := page.Headings[i]
	variantsDiffer := slices.ContainsFunc(page.Slugs[i], func(id string) bool { return id != to.anchor })
	return heading.ID == "" && variantsDiffer && strings.Contains(heading.Text, "--") &&
		proseDashes.Match(page.src[heading.Start:heading.End]), nil
}

// editOf replaces only the part of a destination that changes, so that escapes
// in the rest survive. It fails if the change and the escapes overlap.
func editOf(src []byte, d dead, dest string) (check.Edit, bool) {
	old, raw := d.Dest, string(src[d.Start:d.End])
	if raw == old {
		return check.Edit{Start: d.Start, End: d.End, Text: dest}, true
	}
	head, tail := 0, 0
	for head < min(len(old), len(dest)) && old[head] == dest[head] {
		head++
	}
	for tail < min(len(old), len(dest))-head && old[len(old)-1-tail] == dest[len(dest)-1-tail] {
		tail++
	}
	if strings.HasPrefix(raw, old[:len(old)-tail]) {
		return check.Edit{Start: d.Start, End: d.Start + len(old) - tail, Text: dest[:len(dest)-tail]}, true
	}
	return check.Edit{Start: d.End - len(old) + head, End: d.End, Text: dest[head:]}, strings.HasSuffix(raw, old[head:])
}

// spell writes a destination that reaches a place's file, and resolves it.
func (v view) spell(ctx context.Context, d dead, to place) (string, site.Target, error) {
	dests, err := v.sites.Respell(ctx, d.page, d.Link, to.file, to.anchor)
	if err != nil {
		return "", site.Target{}, err
	}
	for _, dest := range dests {
		link := d.Link
		link.Dest = dest
		target, err := v.sites.Resolve(ctx, d.page, link)
		// A fragment on a directory belongs to its README.
		if err != nil || target.File == to.file || target.File != "" && path.Dir(target.File) == to.file {
			return dest, target, err
		}
	}
	return "", site.Target{}, nil
}

// Renamed describes a move, as the proof of a fix.
func Renamed(move tree.Move) string {
	if move.Commit == "" {
		return "renamed in the index"
	}
	return "renamed in " + git.Short(move.Commit)
}
