package link

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/site"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Strays is a [check.Judge] that doubts each repaired link which now leads
// to a page that shares no word with the link, and that history does not tie to it.
func (find Finder) Strays(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	r, err := newRepair(ctx, base, head, findings[0].Path)
	if err != nil {
		return nil, err
	}
	firstUses := sync.OnceValues(func() (map[string]deadUse, error) { return r.firstUses(ctx) })
	reasons := make([]string, len(findings))
	for i, f := range findings {
		var moved redirection
		if Owns(f) {
			var uses map[string]deadUse
			if uses, err = firstUses(); err == nil {
				moved, err = r.redirectionOf(ctx, uses[f.Key])
			}
		} else if IsReference(f) {
			moved, err = find.redirectionOf(ctx, base, head, f)
		}
		if err != nil {
			return nil, err
		}
		if reasons[i], err = moved.doubt(ctx, head); err != nil {
			return nil, err
		}
	}
	return reasons, nil
}

// A redirection is a dead link, and the files that it may now lead to. It has none if there is nothing to doubt.
type redirection struct {
	dest, text string
	files      []string
}

// A deadUse is a dead link, and what became of its first use.
type deadUse struct {
	dead dead
	pair
}

// firstUses returns the first dead link to each destination, by the key of its findings.
func (r repair) firstUses(ctx context.Context) (map[string]deadUse, error) {
	links, err := r.base.deadLinks(ctx, r.page)
	if err != nil {
		return nil, err
	}
	page, err := r.pair(ctx)
	if err != nil {
		return nil, err
	}
	uses := map[string]deadUse{}
	for _, d := range slices.Backward(links) {
		if pairs := page[d.Span]; len(pairs) > 0 {
			uses[keyPrefix+d.Dest] = deadUse{d, pairs[0]}
		}
	}
	return uses, nil
}

func (r repair) redirectionOf(ctx context.Context, u deadUse) (redirection, error) {
	d := u.dead
	if u.now == nil || u.now.Dest == d.Dest {
		return redirection{}, nil
	}
	target, err := r.head.sites.Resolve(ctx, r.page, u.now.Link)
	if err != nil || target.State != site.Live || target.File == d.target.File {
		return redirection{}, err
	}
	if history, err := r.base.tree.History(ctx); err == nil {
		if to, err := r.base.findFile(ctx, history, d); err != nil || to.file == target.File {
			return redirection{}, err
		}
	} else if !tree.NoHistory(err) {
		return redirection{}, err
	}
	return redirection{dest: readable(d.Dest), text: u.was.Text, files: []string{target.File}}, nil
}

func (find Finder) redirectionOf(ctx context.Context, base, head *tree.Tree, f check.Finding) (redirection, error) {
	before, err := find.resolve(ctx, base, f.Path)
	if err != nil {
		return redirection{}, err
	}
	after, err := find.resolve(ctx, head, f.Path)
	at := slices.IndexFunc(before, func(r reference) bool { return referencePrefix+r.Dest == f.Key })
	if err != nil || at < 0 {
		return redirection{}, err
	}
	gained := Without(liveFiles(after, f.Path), liveFiles(before, f.Path))
	if became, err := before[at].successor(ctx, base); err != nil || slices.Contains(gained, became.To) {
		return redirection{}, err
	}
	return redirection{dest: before[at].Dest, text: before[at].Text, files: gained}, nil
}

func (r redirection) doubt(ctx context.Context, head *tree.Tree) (string, error) {
	if len(r.files) == 0 {
		return "", nil
	}
	withoutFolders := func(name string) string {
		file, fragment, _ := strings.Cut(name, "#")
		return strings.TrimSuffix(path.Base(file), path.Ext(file)) + " " + fragment
	}
	subject := Words(withoutFolders(r.dest) + " " + r.text)
	for _, file := range r.files {
		content, err := head.Read(ctx, file)
		if err != nil && !tree.Unreadable(err) {
			return "", err
		}
		// Any page may have a word such as "guide" in its text, and few have it in their name or title.
		title, _, _ := strings.Cut(strings.TrimSpace(string(content)), "\n")
		name := slices.DeleteFunc(Words(file+" "+title), func(word string) bool { return len(word) <= 3 && isFiller(word) })
		if sharesStem(subject, name) || sharesStem(subject, slices.DeleteFunc(Words(string(content)), isFiller)) {
			return "", nil
		}
	}
	return fmt.Sprintf("the link to %s now leads to %s, which shares no word with it", r.dest, r.files[0]), nil
}

// sharesStem reports whether two lists have a word in common, or words that begin alike, as "install" and "installing" do.
func sharesStem(a, b []string) bool {
	const shortest, stem = 3, 5
	return slices.ContainsFunc(a, func(x string) bool {
		return len(x) >= shortest && slices.ContainsFunc(b, func(y string) bool {
			n := min(len(x), len(y), stem)
			return x == y || n > shortest && x[:n] == y[:n]
		})
	})
}
