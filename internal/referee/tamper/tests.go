package tamper

import (
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/tamper/suite"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// compareTests traces every test that the change can have affected, before and after.
func (r *review) compareTests(ctx context.Context) error {
	files, err := r.affected(ctx)
	if err != nil {
		return err
	}
	var old, now []*suite.Test
	for _, name := range files {
		before, errBefore := r.base.Tests(name)
		after, errAfter := r.head.Tests(name)
		e := r.edit(name)
		if err := errors.Join(errBefore, errAfter); errors.Is(err, suite.ErrTooIntricate) && e != nil {
			e.unread = suite.ErrTooIntricate
		} else if err != nil && !errors.Is(err, suite.ErrTooIntricate) {
			return err
		} else if err == nil && (e == nil || e.unread == nil) {
			old, now = append(old, before...), append(now, after...)
		}
	}
	outcome := suite.Compare(old, now, r.api)
	r.followed = outcome.Followed
	for _, loss := range outcome.Losses {
		r.objections = append(r.objections, objection{loss.Path, loss.Line, loss.Reason, r.Options.AllowTestChanges && !loss.Silenced})
	}
	for from, places := range outcome.Moves {
		for _, to := range places {
			if pattern := r.leftBehind(from, to); pattern != "" {
				r.refuse(to, 1, "tests moved here from %s, out of `%s`, where the runner looks for them", from, pattern)
			}
		}
	}
	return nil
}

func (r *review) edit(name string) *edit {
	if i := slices.IndexFunc(r.edits, func(e *edit) bool { return e.path == name }); i >= 0 {
		return r.edits[i]
	}
	return nil
}

// affected lists the changed test files, and the unchanged ones that may depend on them.
func (r *review) affected(ctx context.Context) ([]string, error) {
	found := map[string]bool{}
	var queue []string
	for _, e := range r.edits {
		inline := hasInlineTests(e.path, e.old.text) || hasInlineTests(e.path, e.now.text)
		if syntax.DialectOf(e.path) != "" && (e.test && !e.isData() || inline) {
			found[e.path] = true
		}
		if syntax.DialectOf(e.path) != "" && (e.test || suite.ServesTests(e.old.text)) {
			queue = append(queue, e.path)
		}
		for _, name := range r.unmounted(e) {
			found[name] = true
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, f := range r.Base.Files() {
			if found[f.Path] || syntax.DialectOf(f.Path) != syntax.DialectOf(queue[0]) || !tree.IsTest(f.Path) || tree.IsFixture(f.Path) {
				continue
			}
			content, err := r.Base.Read(ctx, f.Path)
			if err != nil && !tree.Unreadable(err) {
				return nil, err
			}
			if dependsOn(f.Path, string(content), queue[0]) {
				if found[f.Path] = true; !strings.HasSuffix(f.Path, "_test.go") {
					queue = append(queue, f.Path)
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// dependsOn errs on the side of yes, which only costs time.
func dependsOn(name, content, other string) bool {
	dir, stem := path.Dir(other), strings.TrimSuffix(path.Base(other), path.Ext(other))
	switch {
	case path.Ext(name) == ".go":
		return path.Dir(name) == dir || !strings.HasSuffix(stem, "_test") && strings.Contains(content, dir+`"`)
	case stem == "conftest", stem == "__init__":
		return tree.Match([]string{dir}, name)
	case stem == "index", stem == "mod":
		stem = path.Base(dir)
	}
	if path.Ext(name) == ".java" {
		return strings.Contains(content, stem)
	}
	return lazy.New(`\b(?:import|from|require|mod|use)\b.*\b` + regexp.QuoteMeta(stem) + `\b`).MatchString(content)
}

// unmounted lists the Rust files below a mod line that was removed or given other attributes.
func (r *review) unmounted(e *edit) (names []string) {
	mounts := func(v version) (spelt []string) {
		for _, item := range v.Root.Kids {
			if item.Is(syntax.Module) && len(item.Kids) == 0 {
				spelt = append(spelt, spell(item))
			}
		}
		return spelt
	}
	now := mounts(e.now)
	if slices.ContainsFunc(mounts(e.old), func(m string) bool { return !slices.Contains(now, m) }) {
		for _, f := range r.Base.Under(path.Dir(e.path)) {
			if path.Ext(f.Path) == ".rs" {
				names = append(names, f.Path)
			}
		}
	}
	return names
}

// spell writes a tree on one line, for comparing and matching.
func spell(n *syntax.Node) string {
	var words []string
	for part := range n.All() {
		words = append(words, part.Text)
	}
	return strings.Join(words, " ")
}

var (
	pathWord   = lazy.New(`[\w@./*?{},-]*[\w*}]`)
	testSuffix = lazy.New(`[._-](?:test|spec)\.\w+$`)
)

// leftBehind returns a path or pattern that the runner is given, if tests have moved out of all of them.
func (r *review) leftBehind(from, to string) (pattern string) {
	if syntax.DialectOf(from) == syntax.JavaScript && testSuffix.MatchString(from) && !testSuffix.MatchString(to) {
		return "*" + testSuffix.FindString(from)
	}
	for _, word := range pathWord.FindAllString(strings.ReplaceAll(r.runner, "/...", "/**"), -1) {
		// The word "test" is more often a subcommand than a directory.
		switch {
		case word == "test" || !doublestar.ValidatePattern(word) || !tree.Match([]string{word}, from):
		case tree.Match([]string{word}, to):
			return ""
		case word != from || r.Head.Has(from):
			pattern = word
		}
	}
	return pattern
}

// runnerKey matches the settings that say where tests are.
var runnerKey = lazy.New(`(?:^|\.)(?:scripts\.test(?::\w+)?|testpaths|addopts|testMatch|spec|test\.include|roots)$`)

// runnerText gathers the commands that run the tests, and the settings at the root that say where they are.
func (r *review) runnerText(ctx context.Context) (string, error) {
	text := slices.Concat(r.Verify.Commands, r.Options.Acceptance)
	for _, f := range r.Base.Files() {
		if !runnerFile.MatchString(f.Path) && !slices.Contains([]string{"package.json", "pyproject.toml", "setup.cfg"}, f.Path) || path.Dir(f.Path) != "." {
			continue
		}
		content, err := r.Base.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return "", err
		}
		for _, s := range flatten(f.Path, (&edit{path: f.Path}).parse(content)) {
			if runnerKey.MatchString(s.key) {
				text = append(text, s.value)
			}
		}
	}
	slices.Sort(text)
	return strings.Join(text, "\n"), nil
}
