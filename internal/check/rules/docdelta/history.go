package docdelta

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"sort"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A query asks whether the code had some symbols when a document first named them.
type query struct {
	doc     string
	symbols []string
	dir     string // where to search, or "" for the files that changed with the document
}

// newQuery chooses the widest directory above a document that is small enough to search in many commits.
func newQuery(t *tree.Tree, name string, mentions []link.Mention, mostFiles int) query {
	q := query{doc: name}
	for _, m := range mentions {
		q.symbols = append(q.symbols, m.Text)
	}
	slices.Sort(q.symbols)
	q.symbols = slices.Compact(q.symbols)
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		files := t.Under(dir)
		if len(files) <= mostFiles && slices.ContainsFunc(files, func(f tree.File) bool { return chain.IsSource(f.Path) }) {
			q.dir = dir
		}
	}
	return q
}

// A loss is a symbol that a file declared, on a line, in the commit in which a document first named it.
type loss struct{ Doc, Symbol, Commit, Path, Line string }

// lineages maps documents to their versions, newest first. The history that all
// rules share has those in Markdown, and one more walk finds the rest.
func lineages(ctx context.Context, t *tree.Tree, queries []query) (map[string][]tree.Event, error) {
	byDoc := map[string][]tree.Event{}
	var rest []string
	for _, q := range queries {
		if !tree.IsMarkdown(q.doc) {
			rest = append(rest, q.doc)
			continue
		}
		history, err := t.History(ctx)
		if err != nil {
			return nil, err
		}
		if byDoc[q.doc], err = history.Lineage(ctx, q.doc); err != nil {
			return nil, err
		}
	}
	if len(rest) == 0 {
		return byDoc, nil
	}
	revisions, err := t.Revisions(ctx, 0, rest...)
	for _, r := range revisions {
		byDoc[r.Path] = append(byDoc[r.Path], tree.Event{Commit: r.Commit, New: r.New})
	}
	return byDoc, err
}

// search finds the commit in which each symbol entered its document, and searches each such commit once.
func search(ctx context.Context, t *tree.Tree, queries []query) ([]loss, error) {
	byDoc, err := lineages(ctx, t, queries)
	if err != nil {
		return nil, err
	}
	type place struct{ commit, dir string }
	batches := map[place][]loss{}
	for _, q := range queries {
		versions, read := byDoc[q.doc], map[int][]byte{}
		for _, word := range q.symbols {
			lacking := sort.Search(len(versions), func(i int) bool {
				if read[i] == nil && err == nil {
					read[i], err = t.Version(ctx, versions[i].New)
				}
				return !bytes.Contains(read[i], []byte(word))
			})
			if err != nil {
				return nil, err
			} else if lacking > 0 {
				at := place{versions[lacking-1].Commit, q.dir}
				batches[at] = append(batches[at], loss{Doc: q.doc, Symbol: word, Commit: at.commit})
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for at, batch := range batches {
		group.Go(func() error { return locate(ctx, t, at.commit, at.dir, batch) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	losses := slices.Concat(slices.Collect(maps.Values(batches))...)
	return slices.DeleteFunc(losses, func(l loss) bool { return l.Path == "" }), nil
}

// locate fills in where a commit declared the symbols of some losses, if it did.
func locate(ctx context.Context, t *tree.Tree, commit, dir string, losses []loss) error {
	extensions := []string{".go", ".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".rs", ".java", ".kt", ".cs", ".rb", ".swift"}
	var words []string
	for _, l := range losses {
		words = append(words, l.Symbol)
	}
	matches, err := t.Grep(ctx, commit, dir, extensions, words)
	for i, l := range losses {
		if at := slices.IndexFunc(matches, func(m git.Match) bool { return declares(m, l.Symbol) }); at >= 0 {
			losses[i].Path, losses[i].Line = matches[at].Path, matches[at].Text
		}
	}
	return err
}

// declaration matches a line, with § for a name, that declares the name. Mere
// use shows nothing: the name may be a dependency's, which still has it.
var declaration = lazy.New(`^(?:[a-z()]+ )*(?:func(?: \([^)]*\))?|def|fn|function\*?|class|type|interface|struct|enum|trait|macro_rules!) §` +
	`|^(?:export|pub) (?:const|let|var|static) §|^(?:const|var) § (?:\w+ )?= [^r]|^(?:public|protected) [\w<>\[\]?,. ]+ §\s*[(=;]`)

// constant matches the assignment that declares a constant in Python, or in a group in Go.
var constant = lazy.New(`^[A-Z]\w+(?::? [\w.\[\]]+)?\s+= `)

func declares(m git.Match, word string) bool {
	ext := path.Ext(m.Path)
	wraps := strings.Contains(m.Text, "."+word) // a dependency's namesake, which outlives the wrapper
	return !wraps && (declaration.MatchString(strings.Replace(m.Text, word, "§", 1)) ||
		(ext == ".py" || ext == ".go") && strings.HasPrefix(m.Text, word) && constant.MatchString(m.Text))
}

// heir returns the name that a lost symbol has now, or "": the one name that shares a word with it,
// is new to the file, and is declared by the very same line.
func (l loss) heir(ctx context.Context, t *tree.Tree) (string, error) {
	before, after, _ := strings.Cut(l.Line, l.Symbol)
	heirs, err := tree.Derive(ctx, t, l.Path, "heirs "+l.Symbol+" "+l.Line, func(src []byte) ([]string, error) {
		var heirs []string
		for line := range strings.Lines(string(src)) {
			rest, starts := strings.CutPrefix(strings.TrimSpace(line), before)
			if name, ends := strings.CutSuffix(rest, after); starts && ends && link.IsCompound(name) && link.Akin(name, l.Symbol) {
				heirs = append(heirs, strings.Clone(name))
			}
		}
		return heirs, nil
	})
	if tree.Unreadable(err) {
		return "", nil
	} else if len(heirs) == 0 {
		return "", err
	}
	return tree.Recall(t, fmt.Sprint("heir ", l, heirs), func() (string, error) { return l.renamed(ctx, t, heirs) })
}

// renamed returns the one of some names that came in the commit in which the symbol went.
func (l loss) renamed(ctx context.Context, t *tree.Tree, names []string) (string, error) {
	revisions, err := t.Revisions(ctx, 0, l.Path)
	if err != nil {
		return "", err
	}
	declared := func(src []byte, name string) bool {
		return bytes.Contains(src, []byte(strings.Replace(l.Line, l.Symbol, name, 1)))
	}
	for _, rev := range revisions {
		before, after, err := t.Versions(ctx, rev)
		if err != nil {
			return "", err
		} else if !declared(before, l.Symbol) {
			continue
		}
		notNew := func(name string) bool { return declared(before, name) || !declared(after, name) }
		if added := slices.DeleteFunc(slices.Clone(names), notNew); len(added) == 1 {
			return added[0], nil
		}
		break
	}
	return "", nil
}
