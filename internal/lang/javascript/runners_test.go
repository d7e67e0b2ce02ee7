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
	commit := rig.Commit(gittest.Files{"test/a.js": "it(`reads ${__dirname}/a.txt`, () => {}); it('other', () => {});"})
	run := rig.Do(lab.Order{Commit: commit, Commands: []string{"mocha"}})
	tests := run.Trials[0].Tests()
	if len(tests) != 2 || tests[0].ID() != "test/a.js > reads ./test/a.txt" || tests[0].Selector != "reads <checkout>/test/a.txt" {
		t.Fatalf("got %+v", tests)
	}
	if alone := rig.Try(run.Sample(tests[:1]).Order(commit, 0)).Tests(); len(alone) != 1 || alone[0].ID() != tests[0].ID() {
		t.Errorf("the selector runs %+v", alone)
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
