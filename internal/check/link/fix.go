package link

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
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
		return nil, nil
	}
	return &check.Fix{Description: fmt.Sprintf("%s -> %s (%s)", readable(d.Dest), readable(dest), to.proof), Edits: []check.Edit{edit}}, nil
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
		return "renamed in the index"
	}
	return "renamed in " + git.Short(move.Commit)
}
