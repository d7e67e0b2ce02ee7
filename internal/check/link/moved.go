package link

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
)

// successor follows the first of the paths that git once tracked, for a link on a page.
func (v view) successor(ctx context.Context, history *tree.History, page string, paths []string) (place, error) {
	for _, name := range paths {
		removal, removed := history.Removal(name)
		if !removed {
			continue
		}
		move, err := history.Successor(ctx, name)
		if err != nil || move.To == "" {
			return place{}, err
		}
		// A link written long after the rename may be a slip for a newer file nearby.
		base := path.Base(name)
		hasNamesake := slices.ContainsFunc(v.tree.Under(path.Dir(name)), func(f tree.File) bool { return path.Base(f.Path) == base })
		if path.Base(move.To) != base && hasNamesake {
			if cited, err := history.Cited(ctx, removal, page, strings.TrimSuffix(base, path.Ext(base))); !cited {
				return place{}, err
			}
		}
		if removal.Path != name {
			return place{file: move.To, proof: Renamed(move)}, nil // a folder
		}
		titled, err := v.followTitle(ctx, history, removal, move.To)
		return place{file: cmp.Or(titled, move.To), proof: Renamed(move)}, err
	}
	return place{}, nil
}

// followTitle returns the page that took a removed one's title, in its removal or in a later rename on the way to a file, or "".
func (v view) followTitle(ctx context.Context, history *tree.History, removal tree.Event, renamedTo string) (string, error) {
	if titled, err := v.titleHeir(ctx, history, removal); titled != "" || err != nil || !tree.IsMarkdown(renamedTo) {
		return titled, err
	}
	versions, err := history.Lineage(ctx, renamedTo)
	if err != nil {
		return "", err
	}
	for i := len(versions) - 1; i > 0; i-- {
		if versions[i].Path == versions[i-1].Path {
			continue
		}
		if later, removed := history.Removal(versions[i].Path); removed && later.Order > removal.Order {
			if titled, err := v.titleHeir(ctx, history, later); titled != "" || err != nil {
				return titled, err
			}
		}
	}
	return "", nil
}

// titleHeir returns the one new page that took a removed page's title, or "". When a
// page is split up, git calls the largest part its new name, whatever that is about.
func (v view) titleHeir(ctx context.Context, history *tree.History, removal tree.Event) (string, error) {
	var added []tree.Event
	for _, e := range history.Alongside(removal) {
		if e.Old == "" {
			added = append(added, e)
		} else if e.New == "" && tree.IsMarkdown(e.Path) && path.Base(e.Path) == path.Base(removal.Path) && e.Path != removal.Path {
			return "", nil // its versions or translations moved with it
		}
	}
	// A commit that adds more pages than this is moving a whole folder.
	const most = 50
	if !tree.IsMarkdown(removal.Path) || len(added) < 2 || len(added) > most {
		return "", nil
	}
	old, err := v.past(ctx, removal.Path, removal.Old)
	if err != nil || old.title() == "" {
		return "", err
	}
	var heirs []string
	for _, e := range added {
		page, err := v.past(ctx, removal.Path, e.New)
		if err != nil {
			return "", err
		}
		if page.title() == old.title() {
			heirs = append(heirs, e.Path)
		}
	}
	if len(heirs) != 1 || !v.tree.Has(heirs[0]) {
		return "", nil
	}
	return heirs[0], nil
}

// fromFormerHome reads a relative link from where its page used to be, if the page had the link there.
func (v view) fromFormerHome(ctx context.Context, history *tree.History, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || path.IsAbs(written) {
		return place{}, err
	}
	homes, err := v.formerHomes(ctx, history, d.page)
	if err != nil {
		return place{}, err
	}
	for _, home := range homes {
		old, err := v.tree.Version(ctx, home.Object)
		if err != nil || !strings.Contains(string(old), d.Dest) {
			return place{}, err
		}
		to := place{file: path.Join(path.Dir(home.Path), written)}
		if !v.tree.Has(to.file) && !v.tree.IsDir(to.file) {
			to, err = v.successor(ctx, history, home.Path, []string{to.file})
		}
		if to.file != "" || err != nil {
			to.proof = "this page moved from " + home.Path
			return to, err
		}
	}
	return place{}, nil
}

// fromOldVersion reads a relative link from a former folder of its page, if some version of the page had it there and it worked.
// That finds a link which was corrected before the page moved, and has come back, as in a merge of an old branch.
func (v view) fromOldVersion(ctx context.Context, history *tree.History, d dead) (place, error) {
	written, _, err := v.sites.Written(ctx, d.page, d.Link)
	if err != nil || path.IsAbs(written) {
		return place{}, err
	}
	versions, err := history.Lineage(ctx, d.page)
	if err != nil {
		return place{}, err
	}
	for _, e := range versions {
		target := path.Join(path.Dir(e.Path), written)
		removal, removed := history.Removal(target)
		if !removed || removal.Order < e.Order {
			continue
		}
		old, err := v.past(ctx, d.page, e.New)
		if err != nil {
			return place{}, err
		}
		if slices.ContainsFunc(old.Links, func(l markdown.Link) bool { return l.Dest == d.Dest }) {
			to, err := v.successor(ctx, history, e.Path, []string{target})
			to.proof = "this page moved from " + e.Path + "; " + to.proof
			return to, err
		}
	}
	return place{}, nil
}

// formerHomes lists a page as it last was in each earlier folder, newest first, and then the pages that it was cut from.
func (v view) formerHomes(ctx context.Context, history *tree.History, page string) ([]tree.File, error) {
	return tree.Once(v.tree, "former homes "+page, func() (homes []tree.File, _ error) {
		events, err := history.Lineage(ctx, page)
		if err != nil {
			return nil, err
		}
		for i := 1; i < len(events); i++ {
			if e := events[i]; path.Dir(e.Path) != path.Dir(events[i-1].Path) {
				homes = append(homes, tree.File{Path: e.Path, Object: e.New})
			}
		}
		parents, err := tracer{v, history}.parents(ctx, page)
		for _, e := range parents {
			homes = append(homes, tree.File{Path: e.Path, Object: e.Old})
		}
		return homes, err
	})
}
