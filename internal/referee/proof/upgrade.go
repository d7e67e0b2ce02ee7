package proof

import (
	"cmp"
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
)

// upgrade sees that a dependency has moved, and that after a clean install every test that passed still does.
func (p *prover) upgrade(ctx context.Context) (referee.Proof, error) {
	const advice = "Change the dependency's version in the manifest and in its lock file, with the package manager if you can."
	suite := p.mainSuite()
	moves, err := p.moves(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	asks, err := p.asks(ctx)
	if err != nil {
		return referee.Proof{}, err
	}
	wanted := slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return len(asks) > 0 && !slices.ContainsFunc(asks, m.answers) })
	switch {
	case len(wanted) == 0 && len(asks) > 0:
		return advise(missing("the version of %s that gets installed has not moved", asks[0].word), advice), nil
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
	installed := takingEffect(wanted, before, clean)
	passed, now := suite.Base.SteadyPasses(), clean.Results()
	broken := slices.DeleteFunc(slices.Clone(passed), func(t report.Test) bool { return now.Passes([]report.Test{t}) })
	switch {
	case len(installed) == 0 && clean.Releases[0] == "":
		const uninstalled = "verify.setup does not install %s in the checkout, so nothing shows that the tests ran with its new version"
		return missing(uninstalled, names[0]), nil
	case len(installed) == 0:
		return missing("what is asked of %s has changed, but the same version of it gets installed", names[0]), nil
	case len(passed) == 0:
		return missing("no test passes on the base, so none can show that the new version works"), nil
	case len(broken) > 0:
		return missing("after a clean install these no longer pass as they were named: %s", lab.Names(broken)), nil
	}
	if flaw := p.compareWithAsks(installed, asks); flaw != "" {
		return advise(missing("%s", flaw), advice), nil
	}
	moved := installed[0]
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
	// release is what was installed of it, if it needs that.
	release string
}

func (m move) answers(a ask) bool { return slices.Contains(a.names, m.Name) }

// takingEffect returns those of some moves that took effect, given the inventories of them on either side.
func takingEffect(moves []move, before, after lab.Run) (effective []move) {
	for i, m := range moves {
		m.release = after.Releases[i]
		differs := before.Setup != nil || before.Releases[i] != m.release
		if !m.needsInstall || m.release != "" && differs {
			effective = append(effective, m)
		}
	}
	return effective
}

// compareWithAsks says which dependency has moved to a version other than the one asked for, if any has.
// One that has not moved is only a concern, since a title may name it for another reason.
func (p *prover) compareWithAsks(moves []move, asks []ask) (flaw string) {
	for _, a := range asks {
		i := slices.IndexFunc(moves, func(m move) bool { return m.answers(a) })
		if i < 0 {
			message := fmt.Sprintf("the title also names %s, whose version has not moved", a.word)
			p.concerns = append(p.concerns, referee.Remark{Kind: referee.NotRepaired, Message: message})
			continue
		}
		m := moves[i]
		if now := cmp.Or(m.release, m.To); !a.isMetBy(m.From, now) {
			return fmt.Sprintf("`%s` moved to %s, and the title asks for %s", m.Name, now, a.version)
		}
	}
	return ""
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
			isKnown := slices.ContainsFunc(moves, func(known move) bool { return known.Name == m.Name })
			if !locked && !isKnown && !p.onlyGainsAVersion(f, m) {
				moves = append(moves, move{Move: m, needsInstall: chain.Release != nil})
			}
		}
	}
	return moves, nil
}

// onlyGainsAVersion reports whether a lock file keeps a dependency's old versions, and has the new one for some other package.
func (p *prover) onlyGainsAVersion(lock diff.File, m diff.Move) bool {
	isLost := func(version string) bool { return !slices.Contains(strings.Fields(m.To), version) }
	asksForIt := func(f diff.File) bool {
		return !p.Toolchains.IsLock(f.Path) && slices.ContainsFunc(f.Moved, func(other diff.Move) bool { return other.Name == m.Name })
	}
	return p.Toolchains.IsLock(lock.Path) && !slices.ContainsFunc(strings.Fields(m.From), isLost) && !slices.ContainsFunc(p.files, asksForIt)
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
