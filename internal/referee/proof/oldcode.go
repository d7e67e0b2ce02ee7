package proof

import (
	"context"
	"path"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// oldBehaviour returns the old code under the change's tests, and with what those need that is not behaviour:
// new dependencies and new names. A test that fails for want of either shows nothing.
func (p *prover) oldBehaviour(ctx context.Context) (string, error) {
	commit, err := p.OldCode(ctx)
	if err != nil || commit == p.Base.Commit {
		return commit, err
	}
	if commit, err = p.withNewDependencies(ctx, commit); err != nil {
		return "", err
	}
	return p.withNewNames(ctx, commit)
}

// withNewDependencies gives a commit the change's manifests, if they add a dependency and move none. A move may be the fix itself.
func (p *prover) withNewDependencies(ctx context.Context, commit string) (string, error) {
	var manifests []git.Entry
	adds := false
	for _, f := range p.files {
		if f.Role != diff.Manifest {
			continue
		}
		manifests = append(manifests, f.New)
		if p.Toolchains.IsLock(f.Path) {
			continue
		}
		if len(f.Moved) > 0 {
			return commit, nil
		}
		before, _ := p.Toolchains.Dependencies(f.Path, f.Before)
		after, _ := p.Toolchains.Dependencies(f.Path, f.After)
		adds = adds || len(after) > len(before)
	}
	if !adds {
		return commit, nil
	}
	return p.Alter(ctx, commit, manifests...)
}

var word = lazy.New(`[\pL\d_]+`)

// renamed returns a text with the names that the tests have followed.
func (p *prover) renamed(text string) string {
	return word.ReplaceAllStringFunc(text, func(name string) string {
		if to, found := p.tests.Renamed[name]; found {
			return to
		}
		return name
	})
}

// withNewNames makes, in a commit of the old code, the renames that the tests follow.
func (p *prover) withNewNames(ctx context.Context, commit string) (string, error) {
	if len(p.tests.Renamed) == 0 {
		return commit, nil
	}
	after := map[string][]byte{}
	for _, f := range p.files {
		if f.New.Regular() {
			after[f.Path] = f.After
		}
	}
	var entries []git.Entry
	for _, f := range p.files {
		if f.Role != diff.Code || !tree.IsSource(f.Path) || !f.Old.Regular() || f.Unread {
			continue
		}
		name := f.Path
		if to := p.renamedFile(f.Path); !f.New.Exists() && after[to] != nil {
			entries, name = append(entries, f.New), to
		}
		blob, err := p.Repo.WriteBlob(ctx, p.renamedSource(name, f.Before, after[name]))
		if err != nil {
			return "", err
		}
		entries = append(entries, git.Entry{Path: name, Mode: f.Old.Mode, Object: blob})
	}
	return p.Alter(ctx, commit, entries...)
}

// renamedFile returns the path that a file has if it is named for something that is renamed.
func (p *prover) renamedFile(name string) string {
	dir, file := path.Split(name)
	return dir + p.renamed(file)
}

// renamedSource returns a file's old code with new names, and its new inline tests.
// A line that the change keeps stays as it is, since a name there is only a word in some text.
func (p *prover) renamedSource(name string, before, after []byte) []byte {
	lines := strings.Split(string(before), "\n")
	for _, line := range (diff.File{Before: before, After: after}).Removed() {
		lines[line.Number-1] = p.renamed(lines[line.Number-1])
	}
	code := []byte(strings.Join(lines, "\n"))
	if _, tests := syntax.SplitTests(name, after); tests != nil {
		return syntax.WithTestsOf(name, code, after)
	}
	return code
}
