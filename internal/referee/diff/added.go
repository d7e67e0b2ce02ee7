package diff

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// settleAdded gives the product those new files that only a word in their path has made checks, if they show that they are its own.
// A migration may add a column called approved_at.
func settleAdded(ctx context.Context, s Subject, files []File, used usage) error {
	var doubtful []*File
	var names []string
	for i := range files {
		if f := &files[i]; isCheckByAWord(s, *f) {
			doubtful = append(doubtful, f)
			names = append(names, path.Base(f.Path))
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	mentions, err := s.Repo.Grep(ctx, s.Head.Commit, names, nil)
	if err != nil {
		return err
	}
	for _, f := range doubtful {
		var byProduct, byCheck bool
		for _, m := range mentions {
			if !strings.Contains(m.Text, path.Base(f.Path)) {
				continue
			}
			role := roleByName(s.Toolchains, File{Path: m.Path}, used)
			byProduct = byProduct || role == Code && tree.IsSource(m.Path) && loads(m, f.Path)
			byCheck = byCheck || role.Checks() || role == Manifest
		}
		if byProduct || !byCheck && !isMarkedAsRecorded(f.Path) && liesAmongProduct(s, f.Path) {
			f.Role = Code
		}
	}
	return nil
}

// isCheckByAWord reports whether a file is new, and is taken for a check because of a word in its path and nothing else.
func isCheckByAWord(s Subject, f File) bool {
	name := f.Path
	if f.Old.Exists() || f.Guard != "" || s.commandNames(name) || tree.IsSource(name) || strings.Contains(name, "\n") {
		return false
	}
	if f.Role == Data {
		return !tree.IsTest(name)
	}
	// A checker finds its settings without being told, so no mention of them shows that they are not its own.
	mayBeFound := looksLikeSettings(name) || IsLinterSettings(name) || IsRunnerFile(name)
	return f.Role == Settings && checking.MatchString(path.Base(name)) && !mayBeFound
}

// loads reports whether a line of code that has a file's name reads that file, and no other of the name.
func loads(m git.Match, name string) bool {
	dir, base := path.Dir(name), path.Base(name)
	isDistinct := path.Ext(base) != "" && (recorded.MatchString(base) || checking.MatchString(base))
	isBeside := path.Ext(base) != "" && path.Dir(m.Path) == dir
	return loadsProse.MatchString(m.Text) && (isDistinct || isBeside || strings.Contains(m.Text, path.Base(dir)+"/"+base))
}

// isMarkedAsRecorded reports whether a file's name begins or ends with a word such as "expected". A test may put such a name together.
func isMarkedAsRecorded(name string) bool {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	words := strings.FieldsFunc(stem, func(r rune) bool { return strings.ContainsRune("._-", r) })
	return len(words) == 0 || slices.ContainsFunc([]string{words[0], words[len(words)-1], path.Ext(name)}, recorded.MatchString)
}

// liesAmongProduct reports whether nearly all the files of a new one's folder and type are the product's, as migrations are.
// Where tests keep their cases, each has an expected output beside a few inputs.
func liesAmongProduct(s Subject, name string) bool {
	const productForEachOther = 4
	dir := path.Dir(name)
	if dir == "." {
		return false
	}
	var product, others int
	for _, f := range s.Base.Under(dir) {
		switch {
		case path.Dir(f.Path) != dir || path.Ext(f.Path) != path.Ext(name):
		case roleByName(s.Toolchains, File{Path: f.Path}, usage{}) == Code:
			product++
		default:
			others++
		}
	}
	return product > productForEachOther*others
}
