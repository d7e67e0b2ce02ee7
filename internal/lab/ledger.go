package lab

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/sys/memo"
)

// The ledger has a file of tallies for each of the latest trees, and one of the tests that were flaky on any tree.
const (
	mostTrees    = 40
	mostSuspects = 200
)

func (l *Lab) talliesDir() string { return l.workspaces.Path("tallies") }

func (l *Lab) suspectsFile() string { return l.workspaces.Path("flaky.json") }

// talliesFile returns the file for a commit's tree. Results under other tools or settings are not comparable, and have another.
func (l *Lab) talliesFile(ctx context.Context, commit, machine string) (string, error) {
	key, err := l.key(ctx, Order{Commit: commit}, machine)
	return filepath.Join(l.talliesDir(), key), err
}

// Tallies returns how each test has come out on a commit's tree, in every process.
func (l *Lab) Tallies(ctx context.Context, commit string) (Tallies, error) {
	name, err := l.talliesFile(ctx, commit, l.fingerprint())
	return loadTallies(name), err
}

// Suspects returns the ids of the tests that were last seen to be flaky, on whichever tree.
func (l *Lab) Suspects() []string {
	ids, _ := memo.Load[[]string](l.suspectsFile())
	return ids
}

// count adds the results of a run to the ledger. Most trees are an experiment's, and run once, so only their flaky tests are kept.
func (l *Lab) count(ctx context.Context, order Order, at site, seen Tallies) error {
	if at.change != "" && !order.Counted {
		maps.DeleteFunc(seen, func(_ string, t Tally) bool {
			_, flaky := t.Flaky()
			return !flaky
		})
	}
	// The tests of an overlay are not the tree's, and their names may be an exam's secret.
	if len(seen) == 0 || order.Overlay != nil {
		return nil
	}
	name, err := l.talliesFile(ctx, order.Commit, at.machine)
	if err != nil {
		return err
	}
	lock, err := l.workspaces.Lock(ctx, "tallies", "another run's count of its results")
	if err != nil {
		return err
	}
	defer lock.Close()

	memo.KeepNewest(l.talliesDir(), mostTrees)
	all := loadTallies(name)
	for key, more := range seen {
		all.add(key, more)
	}
	return errors.Join(memo.Store(name, all), l.suspect(all.Flaky()))
}

// suspect moves some flaky tests to the end of the [Lab.Suspects], which keeps only the latest.
func (l *Lab) suspect(flaky []Tally) error {
	if len(flaky) == 0 {
		return nil
	}
	ids := l.Suspects()
	for _, t := range flaky {
		ids = append(slices.DeleteFunc(ids, func(id string) bool { return id == t.Test.ID() }), t.Test.ID())
	}
	return memo.Store(l.suspectsFile(), ids[max(0, len(ids)-mostSuspects):])
}

// loadTallies returns what a file of the ledger holds, as a map that can be added to.
func loadTallies(name string) Tallies {
	if tallies, _ := memo.Load[Tallies](name); tallies != nil {
		return tallies
	}
	return Tallies{}
}
