package proof

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/referee/testdiff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// maxSuspects is how many functions are looked at for one sample.
const maxSuspects = 40

// eachReached calls visit for each of the product's functions that a sample's tests run,
// the nearest to them first, until it returns false. Making a function crash shows whether they do.
func (p *prover) eachReached(ctx context.Context, s lab.Sample, visit func(function) (more bool, err error)) error {
	suspects, err := p.suspects(ctx, s.Tests)
	if err != nil {
		return err
	}
	for _, fn := range suspects {
		if p.outOfTime() {
			return nil
		}
		if crash := fn.breaks(isCrash); len(crash) > 0 {
			r, _, err := p.react(ctx, p.Head.Commit, s, crash[0])
			if err != nil {
				return err
			} else if r == missed {
				continue
			}
		}
		if more, err := visit(fn); err != nil || !more {
			return err
		}
	}
	return nil
}

// suspects returns the functions that some tests name, then those that these name, and so
// on, and then the rest of their files and of the files that the tests' own files name.
func (p *prover) suspects(ctx context.Context, tests []report.Test) (found []function, err error) {
	const deepest = 3
	names, inFiles, err := p.namesIn(ctx, tests)
	if err != nil {
		return nil, err
	}
	sources := &sources{repo: p.Repo, head: p.Head, read: map[string][]function{}}
	type place struct {
		path string
		line int
	}
	seen := map[place]bool{}
	add := func(fn function) bool {
		at := place{fn.path, fn.Line}
		if seen[at] {
			return false
		}
		seen[at] = true
		found = append(found, fn)
		return true
	}
	for range deepest {
		named, err := sources.named(ctx, names)
		if err != nil {
			return nil, err
		}
		names = map[string]bool{}
		for _, fn := range named {
			if len(found) < maxSuspects && add(fn) {
				maps.Copy(names, diff.Words(fn.text))
			}
		}
	}

	var files []string
	for _, fn := range found {
		files = append(files, fn.path)
	}
	for _, f := range p.Head.Files() {
		stem := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
		if lab.IsProduct(f.Path) && (inFiles[stem] || len(found) == 0) && len(files) < maxSuspects {
			files = append(files, f.Path)
		}
	}
	for _, name := range files {
		for _, fn := range sources.functions(ctx, name) {
			add(fn)
		}
	}
	return found[:min(len(found), maxSuspects)], nil
}

// namesIn returns the names in the source of some tests, and those in the whole of their files.
func (p *prover) namesIn(ctx context.Context, tests []report.Test) (own, inFiles map[string]bool, err error) {
	const most = 20
	own, inFiles = p.wordsOfNewTests(), map[string]bool{}
	for _, test := range tests[:min(len(tests), most)] {
		name, _ := p.Locate(ctx, test)
		content, err := p.Head.Read(ctx, name)
		if tree.Unreadable(err) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		maps.Copy(inFiles, diff.Words(string(content)))
		file, err := syntax.Parse(name, content)
		if err != nil {
			continue
		}
		titles := test.Titles()
		for _, item := range testdiff.Items(name, file) {
			if item.IsTest && slices.Contains(titles, item.Name) {
				for n := range item.All() {
					own[n.Text] = own[n.Text] || n.Is(syntax.Name) || n.Is(syntax.Member)
				}
			}
		}
	}
	return own, inFiles, nil
}

// sources reads the product's files on the change, each once.
type sources struct {
	repo *git.Repo
	head *tree.Tree
	read map[string][]function
}

func (s *sources) functions(ctx context.Context, name string) []function {
	if _, known := s.read[name]; !known {
		// What cannot be read or parsed cannot be broken.
		content, _ := s.head.Read(ctx, name)
		s.read[name], _ = functionsIn(name, content)
	}
	return s.read[name]
}

// named returns the functions that have one of some names.
func (s *sources) named(ctx context.Context, names map[string]bool) (found []function, err error) {
	const mostFiles = 300
	var words []string
	for name, isName := range names {
		if isName && name != "" {
			words = append(words, name)
		}
	}
	if len(words) == 0 {
		return nil, nil
	}
	matches, err := s.repo.Grep(ctx, s.head.Commit, words, nil)
	mentions := map[string]int{}
	for _, m := range matches {
		if lab.IsProduct(m.Path) {
			mentions[m.Path]++
		}
	}
	files := slices.Sorted(maps.Keys(mentions))
	slices.SortStableFunc(files, func(a, b string) int { return mentions[b] - mentions[a] })
	for _, name := range files[:min(len(files), mostFiles)] {
		for _, fn := range s.functions(ctx, name) {
			if fn.Name != "" && names[fn.bare()] {
				found = append(found, fn)
			}
		}
	}
	return found, err
}
