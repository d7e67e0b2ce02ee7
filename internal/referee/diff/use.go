package diff

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// settleByUse corrects the roles that a path leaves in doubt, by who names the file on the base.
// A list of expected values may lie anywhere, and a package may be called snapshots.
func settleByUse(ctx context.Context, s Subject, files []File, used usage) error {
	var doubtful []*File
	var words []string
	for i := range files {
		if f := &files[i]; inDoubt(*f, used) {
			doubtful = append(doubtful, f)
			words = append(words, path.Base(f.Path), path.Base(path.Dir(f.Path)))
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	words = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(words))), func(word string) bool {
		return word == "." || strings.Contains(word, "\n")
	})
	mentions, err := s.Repo.Grep(ctx, s.Base.Commit, words, nil)
	if err != nil {
		return err
	}
	mentions = slices.DeleteFunc(mentions, func(m git.Match) bool { return !tree.IsSource(m.Path) && used.files[m.Path] == "" })
	u := &uses{Subject: s, used: used, mentions: mentions, exercises: map[string]bool{}}
	for _, f := range doubtful {
		if f.Role, err = u.role(ctx, *f); err != nil {
			return err
		}
	}
	return nil
}

// inDoubt reports whether a file's role is only a guess from its path.
func inDoubt(f File, used usage) bool {
	name := f.Path
	if tree.IsSource(name) {
		// Of the folders that hold tests' data, only some have a name that says so for certain.
		return f.Role == Data && !tree.Match([]string{"**/*test*/**", "**/__*__/**"}, name)
	}
	if f.Role == Prose {
		return !tree.IsGuide(name) && !tree.IsDated(name) && !housekeeping.MatchString(name)
	}
	if !f.Old.Exists() {
		return false
	}
	switch f.Role {
	case Code:
		return !housekeeping.MatchString(name)
	case Data:
		return !tree.IsTest(name)
	case Settings:
		isKnown := IsLinterSettings(name) || IsRunnerFile(name)
		return f.Guard == "" && used.files[name] == "" && !isKnown
	default:
		return false
	}
}

// uses holds the lines of source files and scripts that may name a file in doubt.
type uses struct {
	Subject
	used     usage
	mentions []git.Match
	// exercises says of some tests whether they use the product's source.
	exercises map[string]bool
}

var (
	importing = lazy.New(`\b(?:import|from|require|use|mod)\b|^(?:\w+ )?"[\w./-]+"$`)
	// loadsProse matches a line that embeds files, or is no comment and has a path in quotes.
	loadsProse = lazy.New(`^\s*(?://go:embed |(?:#!?\[|[^\s#/*]).*["'][^\s"':]+["'])`)
)

func (u *uses) role(ctx context.Context, f File) (Role, error) {
	isCheck := func(m git.Match) bool { return tree.IsTest(m.Path) || u.used.files[m.Path] != "" }
	if tree.IsSource(f.Path) {
		return u.sourceRole(f, isCheck), nil
	}
	named := u.naming(f.Path)
	if f.Role == Prose {
		named = slices.DeleteFunc(named, func(m git.Match) bool { return !loadsProse.MatchString(m.Text) })
	}
	if slices.ContainsFunc(named, func(m git.Match) bool { return !isCheck(m) }) {
		return Code, nil
	}
	if f.Role != Code {
		return f.Role, nil
	}
	for _, m := range named {
		// A check that uses no source has this file itself for its subject.
		if exercises, err := u.exercisesProduct(ctx, m.Path); exercises || err != nil {
			return Data, err
		}
	}
	if len(named) == 0 && !u.commandNames(f.Path) && looksLikeSettings(f.Path) {
		return Unknown, nil
	}
	return Code, nil
}

// sourceRole settles a source file in a folder that is named as those of tests' data are.
func (u *uses) sourceRole(f File, isCheck func(git.Match) bool) Role {
	dir := path.Dir(f.Path)
	// Nothing imports a recorded output. Tests do import their fixtures.
	mayBeImportedByTests := !strings.Contains(dir, "fixture")
	hasOwnTests := slices.ContainsFunc(u.Base.Under(dir), func(other tree.File) bool {
		return tree.IsSource(other.Path) && tree.IsTest(path.Base(other.Path))
	})
	imported := slices.ContainsFunc(u.mentions, func(m git.Match) bool {
		return strings.Contains(m.Text, path.Base(dir)) && importing.MatchString(m.Text) && (mayBeImportedByTests || !isCheck(m))
	})
	switch {
	case !imported && !hasOwnTests, strings.HasPrefix(path.Base(f.Path), "snap_"):
		return Data
	case tree.IsTest(path.Base(f.Path)):
		return Test
	}
	return Code
}

// naming returns the lines that name a file or, if none does, its folder as a path.
func (u *uses) naming(name string) []git.Match {
	with := func(texts ...string) (found []git.Match) {
		for _, m := range u.mentions {
			if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(m.Text, text) }) {
				found = append(found, m)
			}
		}
		return found
	}
	dir := path.Base(path.Dir(name))
	if found := with(path.Base(name)); len(found) > 0 || dir == "." {
		return found
	}
	return with(dir+"/", dir+`"`, dir+"'", "embed "+dir)
}

// exercisesProduct reports whether a test names one of the product's source files, or shares a Go package with one.
func (u *uses) exercisesProduct(ctx context.Context, test string) (bool, error) {
	if known, ok := u.exercises[test]; ok {
		return known, nil
	}
	content, err := u.Base.Read(ctx, test)
	if err != nil && !tree.Unreadable(err) {
		return false, err
	}
	words := Words(string(content))
	u.exercises[test] = slices.ContainsFunc(u.Base.Files(), func(f tree.File) bool {
		if !tree.IsSource(f.Path) || tree.IsTest(f.Path) || u.used.files[f.Path] != "" {
			return false
		}
		stem, _, _ := strings.Cut(path.Base(f.Path), ".")
		// Outside the shell, a test need not name the module that it uses.
		return words[stem] || path.Ext(f.Path) == path.Ext(test) && path.Ext(test) != ".sh"
	})
	return u.exercises[test], nil
}
