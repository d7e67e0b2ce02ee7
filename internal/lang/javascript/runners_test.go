package javascript_test

import (
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestANameIsTheSameInEveryCheckout(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.WithRunners()
	rig.Require("mocha")
	commit := rig.Commit(gittest.Files{"test/a.js": "it(`reads ${__dirname}/a.txt`, () => {});"})
	trial := rig.Try(lab.Order{Commit: commit, Commands: []string{"mocha"}})
	// A selector with one checkout's path would select nothing in another.
	if tests := trial.Tests(); len(tests) != 1 || tests[0].ID() != "test/a.js > reads ./test/a.txt" || tests[0].Selector != "" {
		t.Errorf("got %+v\n%v", tests, trial)
	}
}

func TestAJestThatCannotShuffleKeepsItsOrder(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Require("npm")
	rig.Config.Verify.Setup = []string{"npm install --no-save --no-audit --no-fund jest@28.1.3"}
	commit := rig.Commit(gittest.Files{"package.json": "{}", "a.test.js": "test('a', () => {});"})
	trial := rig.Try(lab.Order{Commit: commit, Commands: []string{"node_modules/.bin/jest"}, Once: true, Shuffle: 1})
	if !trial.Passed() || len(trial.Tests()) != 1 {
		t.Error(trial)
	}
}
