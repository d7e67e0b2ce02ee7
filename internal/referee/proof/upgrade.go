package proof

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// upgrade sees that a dependency has moved, and that after a clean install every test that passed still does.
func (p *prover) upgrade(ctx context.Context) (referee.Proof, error) {
	const advice = "Change the dependency's version in the manifest and in its lock file, with the package manager if you can."
	suite := p.mainSuite()
	moves, err := p.moves(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	asked, err := p.dependenciesAskedFor(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	wanted := slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return len(asked) > 0 && !slices.Contains(asked, m.Name) })
	switch {
	case len(wanted) == 0 && len(asked) > 0:
		return advise(missing("the version of %s that gets installed has not moved", strings.Join(asked, " or ")), advice), nil
	case len(wanted) == 0:
		return advise(missing("no dependency has moved to another version"), advice), nil
	case wanted[0].needsInstall && len(p.Verify.Setup) == 0:
		return missing("no command in verify.setup installs %s, so the tests did not run with its new version", wanted[0].Name), nil
	}

	var names []string
	for _, m := range wanted {
		names = append(names, m.Name)
	}
	clean, err := p.Do(ctx, lab.Order{Commit: p.Head.Commit, Commands: suite.Commands, Cold: true, Inventory: names})
	if err != nil {
		return referee.Proof{}, err
	} else if clean.Setup != nil {
		return advise(missing("a clean install fails, in `%s`", clean.Setup.Command), advice), nil
	}
	before, err := p.Do(ctx, lab.Order{Commit: p.Base.Commit, Cold: true, Inventory: names})
	if err != nil {
		return referee.Proof{}, err
	}
	moved := firstInstalled(wanted, before, clean)
	passed, now := suite.Base.SteadyPasses(), clean.Results()
	broken := slices.DeleteFunc(slices.Clone(passed), func(t report.Test) bool { return now.Passes([]report.Test{t}) })
	switch {
	case moved == nil && clean.Releases[0] == "":
		const uninstalled = "verify.setup does not install %s in the checkout, so nothing shows that the tests ran with its new version"
		return missing(uninstalled, names[0]), nil
	case moved == nil:
		return missing("what is asked of %s has changed, but the same version of it gets installed", names[0]), nil
	case len(passed) == 0:
		return missing("no test passes on the base, so none can show that the new version works"), nil
	case len(broken) > 0:
		return missing("after a clean install these no longer pass as they were named: %s", lab.Names(broken)), nil
	}
	what := fmt.Sprintf("`%s` moved from %s to %s", moved.Name, moved.From, moved.To)
	if len(moves) > 1 {
		what += fmt.Sprintf(" along with %d more", len(moves)-1)
	}
	proof := holds("%s, and after a clean install the %s that passed still %s",
		what, display.Count(len(passed), "test"), subject(passed).do("does", "do"))
	proof.Tests = resultsFor(passed, passedBefore)
	return proof, nil
}

// A move is a dependency with another version.
type move struct {
	diff.Move
	// needsInstall means that the tests run with whatever was installed before, and do not fetch it themselves.
	needsInstall bool
}

// firstInstalled returns the first of some moves that took effect, given the inventories of them on either side.
func firstInstalled(moves []move, before, after lab.Run) *move {
	for i, m := range moves {
		differs := before.Setup != nil || before.Releases[i] != after.Releases[i]
		if !m.needsInstall || after.Releases[i] != "" && differs {
			return &m
		}
	}
	return nil
}

// moves returns the dependencies whose versions have moved: where a lock file has one, that decides.
func (p *prover) moves(ctx context.Context) (moves []move, err error) {
	for _, f := range p.files {
		_, chain := p.Toolchains.Dependencies(f.Path, nil)
		for _, m := range f.Moved {
			locked, err := p.isLocked(ctx, f, m.Name)
			if err != nil {
				return nil, err
			}
			if !locked && !slices.ContainsFunc(moves, func(known move) bool { return known.Name == m.Name }) {
				moves = append(moves, move{m, chain.Release != nil})
			}
		}
	}
	return moves, nil
}

// isLocked reports whether a manifest has a lock file, beside it or above, that gives a dependency's version.
func (p *prover) isLocked(ctx context.Context, manifest diff.File, dependency string) (bool, error) {
	if p.Toolchains.IsLock(manifest.Path) {
		return false, nil
	}
	for _, f := range p.Head.Files() {
		if !p.Toolchains.IsLock(f.Path) || !tree.Match([]string{path.Dir(f.Path)}, manifest.Path) {
			continue
		}
		content, err := p.Head.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return false, err
		}
		if versions, _ := p.Toolchains.Dependencies(f.Path, content); versions[dependency] != "" {
			return true, nil
		}
	}
	return false, nil
}

// packageName matches a name without the version or the full stop that may follow it.
var packageName = lazy.New(`@?[\pL\d_]([\pL\d_./-]*[\pL\d_])?`)

// dependenciesAskedFor returns those of the base's direct dependencies that the request's first line names.
func (p *prover) dependenciesAskedFor(ctx context.Context) (names []string, err error) {
	title, _, _ := strings.Cut(strings.ToLower(p.Options.Request), "\n")
	words := packageName.FindAllString(title, -1)
	if len(words) == 0 {
		return nil, nil
	}
	for _, f := range p.Base.Files() {
		if !p.Toolchains.IsManifest(f.Path) || p.Toolchains.IsLock(f.Path) || tree.IsFixture(f.Path) {
			continue
		}
		content, err := p.Base.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		versions, _ := p.Toolchains.Dependencies(f.Path, content)
		for name := range versions {
			lower := strings.ToLower(name)
			if slices.Contains(words, lower) || slices.Contains(words, path.Base(lower)) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}
