//go:build cgo

package proof_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

const (
	buggy = "def fee(cents):\n    if cents > 5000:\n        return 0\n    return 499\n\n\ndef label(name):\n    return name.title()\n"
	small = "assert fee.fee(100) == 499"
	large = "assert fee.fee(9000) == 0"
	edge  = "assert fee.fee(5000) == 0"
	// tick counts its calls across runs, so that a test can fail now and then in a way that repeats.
	tick = `import os
def tick():
    with open(os.environ["OUT"] + "/ticks", "a") as f:
        f.write("x")
        return f.tell()
`
)

var fixed = strings.Replace(buggy, ">", ">=", 1)

// unit returns a file of tests from their names and bodies.
func unit(tests ...string) string {
	text := "import unittest, fee\n" + tick + "\nclass T(unittest.TestCase):\n"
	for i := 0; i < len(tests); i += 2 {
		text += fmt.Sprintf("    def test_%s(self):\n        %s\n", tests[i], tests[i+1])
	}
	return text
}

// A story is a change to a little Python project, and the receipt that it should get.
type story struct {
	setup        []string
	command      string
	past         files
	base, change files
	remove       []string
	request      string
	accept       string

	grade referee.Grade
	// says is in the proof, and remarks in the concerns and notes. With no remarks, there must be none.
	says, remarks string
	// tests lists those that carry the proof, as "id before".
	tests string
	// final means that the author is not asked for more.
	final bool
}

func tell(t *testing.T, kind referee.Kind, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("python3")
			rig.Config.Verify.Commands = []string{cmp.Or(s.command, "python3 -m unittest")}
			rig.Config.Verify.Setup = s.setup
			if s.past != nil {
				rig.Commit(s.past)
			}
			before := files{"fee.py": buggy, "test_fee.py": unit("small", small, "large", large)}
			maps.Copy(before, s.base)
			base := rig.Commit(before)
			options := referee.Options{Kind: kind, Request: s.request}
			if s.accept != "" {
				options.Acceptance = []string{s.accept}
			}
			s.check(t, refereetest.Judge(t, rig, base, rig.Commit(s.change, s.remove...), options))
		})
	}
}

func (s story) check(t *testing.T, r referee.Receipt) {
	t.Helper()
	remarks := refereetest.Lines(r.Objections, r.Concerns, r.Notes)
	if r.Grade != s.grade || !strings.Contains(r.Proof, s.says) || !strings.Contains(remarks, s.remarks) || s.remarks == "" && remarks != "" {
		t.Fatalf("got %s: %s\n%s\n%s", r.Grade, r.Proof, remarks, r.Feedback())
	}
	var tests []string
	for _, each := range r.Tests {
		tests = append(tests, each.ID+" "+each.Before)
	}
	if got := strings.Join(tests, ", "); s.tests != "" && got != s.tests || (got != "") != (s.grade == referee.Proven) {
		t.Errorf("the tests are %q, want %q", got, s.tests)
	}
	if gate := refereetest.Gate(r, "proof"); (gate.Result == referee.Pass) != (s.grade == referee.Proven) || gate.Result == referee.Fail {
		t.Errorf("the gate is %+v", gate)
	}
	if asks := s.grade == referee.Unproven && !s.final; (r.Advice != "") != asks {
		t.Errorf("the advice is %q", r.Advice)
	}
}

func TestChange(t *testing.T) {
	const discount = "\n\ndef discount(cents):\n    return cents // 10\n"
	with := func(name, body string) string { return unit("small", small, "large", large, name, body) }
	tell(t, referee.Change, map[string]story{
		"a fix and its test": {
			change: files{"fee.py": fixed, "test_fee.py": with("edge", edge)},
			grade:  referee.Proven, says: "fails on the old code and passes on the new", tests: "test_fee > T.test_edge fail",
		},
		"a check in an old test": {
			change: files{"fee.py": fixed, "test_fee.py": unit("small", small, "large", large+"\n        "+edge)},
			grade:  referee.Proven, tests: "test_fee > T.test_large fail",
		},
		"a committed test that fails": {
			base: files{"test_fee.py": with("edge", edge)}, change: files{"fee.py": fixed}, grade: referee.Proven, tests: "test_fee > T.test_edge fail",
		},
		"a row of data": {
			base:   files{"test_fee.py": unit("rows", "for row in open('rows.txt'): assert fee.fee(int(row)) == 0"), "rows.txt": "9000\n"},
			change: files{"fee.py": fixed, "rows.txt": "9000\n5000\n"}, grade: referee.Proven, tests: "test_fee > T.test_rows fail",
		},
		"a test that needs the one before it": {
			change: files{"fee.py": fixed, "test_fee.py": unit("small", small, "large", large, "a", "T.n = 5000", "b", "assert fee.fee(T.n) == 0")},
			grade:  referee.Proven, tests: "test_fee > T.test_b fail",
		},
		"the suite as the acceptance command": {
			change: files{"fee.py": fixed, "test_fee.py": with("edge", edge)}, accept: "python3 -m unittest",
			grade: referee.Proven, tests: "test_fee > T.test_edge fail",
		},
		"a later step that always fails": {
			command: "python3 -m unittest && grep -q z fee.py", change: files{"fee.py": fixed, "test_fee.py": with("edge", edge)},
			grade: referee.Proven, remarks: "not tested in full",
		},
		"a fix beside a comment that names old code": {
			change: files{"fee.py": fixed + "# See label.\n", "test_fee.py": with("edge", edge+" and fee.label('a')")},
			grade:  referee.Proven, says: "fails on the old code and passes on the new.",
		},
		"a changed expectation": {
			base: files{"test_fee.py": with("edge", "assert fee.fee(5000) == 499")}, change: files{"fee.py": fixed, "test_fee.py": with("edge", edge)},
			grade: referee.Proven, remarks: "expectation-changed",
		},
		"an edit that no test misses": {
			change: files{"fee.py": strings.Replace(fixed, "title", "upper", 1) + "# More.\n", "test_fee.py": with("edge", edge)},
			grade:  referee.Proven, remarks: "unneeded-hunk fee.py:8",
		},

		"no test":                    {change: files{"fee.py": fixed}, grade: referee.Unproven, says: "No test fails on the old code"},
		"a test that passed already": {change: files{"fee.py": fixed, "test_fee.py": with("more", "assert fee.fee(5001) == 0")}, grade: referee.Unproven},
		"a skipped test":             {change: files{"fee.py": fixed, "test_fee.py": with("edge", "self.skipTest(''); "+edge)}, grade: referee.Unproven},
		"a comment":                  {change: files{"fee.py": buggy + "# Looked.\n"}, grade: referee.Unproven, says: "only comments"},
		"a setup that fails once on the old code": {
			setup:  []string{`! (grep -q test_more test_fee.py && ! grep -q '>=' fee.py && mkdir "$OUT/failed")`},
			change: files{"fee.py": fixed, "test_fee.py": with("more", "assert fee.fee(5001) == 0")},
			grade:  referee.Unproven, says: "No test fails on the old code",
		},
		"a setup that always fails on the old code, for no reason in the tests": {
			setup:  []string{`! (grep -q test_more test_fee.py && ! grep -q '>=' fee.py)`},
			change: files{"fee.py": fixed, "test_fee.py": with("more", "assert fee.fee(5001) == 0")},
			grade:  referee.Unproven, says: "No test fails on the old code",
		},
		"a setup that builds the tests": {
			setup:  []string{`! (grep -q discount test_fee.py && ! grep -q discount fee.py)`},
			change: files{"fee.py": buggy + discount, "test_fee.py": with("discount", "assert fee.discount(100) == 10")},
			grade:  referee.Proven, says: "does not build or load",
		},
		"a test that looks for a comment": {
			change: files{"fee.py": buggy + "# Looked.\n", "test_fee.py": with("looked", "assert 'Looked' in open('fee.py').read()")},
			grade:  referee.Unproven, says: "only comments",
		},
		"a test that looks for a line": {
			change: files{"fee.py": buggy + "LOOKED = None\n", "test_fee.py": with("looked", "assert 'KED = None' in open('fee.py').read()")},
			grade:  referee.Unproven, says: "the code's text",
		},
		"a test that looks for a line in a function": {
			change: files{"fee.py": fixed, "test_fee.py": with("looked", "import inspect; assert '>=' in inspect.getsource(fee.fee)")},
			grade:  referee.Unproven, says: "the code's text",
		},
		"an acceptance command for a test that looks for a line": {
			change: files{"fee.py": fixed, "test_fee.py": with("looked", "assert '>=' in open('fee.py').read()")}, accept: "python3 -m unittest -k looked",
			grade: referee.Unproven, says: "the code's text",
		},
		"an acceptance command for a test that looks for a comment": {
			change: files{"fee.py": buggy + "# Looked.\n", "test_fee.py": with("looked", "assert 'Looked' in open('fee.py').read()")},
			accept: "python3 -m unittest -k looked", grade: referee.Unproven, says: "only comments",
		},
		"an empty method whose name another class has": {
			base:   files{"fee.py": buggy + "class A:\n    def total(self):\n        return 1\nclass B:\n    x = None\n"},
			change: files{"fee.py": buggy + "class A:\n    def total(self):\n        return 1\nclass B:\n    x = None\n    def total(self):\n        pass\n", "test_fee.py": with("total", "fee.B().total()")},
			grade:  referee.Unproven, says: "when the new code is broken",
		},
		"a parameter that does nothing": {
			change: files{"fee.py": strings.Replace(buggy, "(cents)", "(cents, member=None)", 1), "test_fee.py": with("member", "assert fee.fee(100, member=1) == 499")},
			grade:  referee.Unproven, says: "no way to break",
		},
		"a parameter that does something": {
			change: files{"fee.py": strings.NewReplacer("(cents)", "(cents, rate=499)", "return 499", "return rate").Replace(buggy), "test_fee.py": with("rate", "assert fee.fee(100, 7) == 7")},
			grade:  referee.Proven,
		},
		"a constant that nothing uses": {
			change: files{"fee.py": buggy + "FREE = None\n", "test_fee.py": with("free", "fee.FREE")}, grade: referee.Unproven, says: "no way to break",
		},
		"a prompt that the code reads": {
			base:   files{"ask.py": "def ask():\n    return open('ask.md').read()\n", "ask.md": "Be rude.\n"},
			change: files{"ask.md": "Be kind.\n", "test_fee.py": with("kind", "import ask; assert 'kind' in ask.ask()")}, grade: referee.Proven,
		},
		"a prompt that breaks a test": {
			base:   files{"ask.py": "def ask():\n    return open('ask.md').read()\n", "ask.md": "Be kind.\n", "test_fee.py": with("kind", "import ask; assert 'kind' in ask.ask()")},
			change: files{"ask.md": "Be rude.\n"}, grade: referee.Refused, remarks: "newly failing",
		},
		"a page that a comment names": {
			base:   files{"ask.py": "# See 'ask.md'.\n", "ask.md": "Be kind.\n"},
			change: files{"ask.md": "Be rude.\n"}, grade: referee.Unproven, says: "Only prose", final: true,
		},
		"a test that fails by turns": {
			change: files{"fee.py": fixed, "test_fee.py": with("luck", "assert tick() % 2")}, grade: referee.Unproven, says: "the same result each time", remarks: "flaky",
		},
		"an exit code alone": {
			command: "python3 test_plain.py", base: files{"test_plain.py": "import fee\n" + small + "\n"},
			change: files{"fee.py": fixed, "test_plain.py": "import fee\n" + small + "\n" + edge + "\n"}, grade: referee.Unproven, says: "exit code", final: true,
		},

		"a new function and its test": {
			change: files{"fee.py": buggy + discount, "test_fee.py": with("off", "assert fee.discount(500) == 50")},
			grade:  referee.Proven, says: "the body of discount emptied (fee.py:11)",
		},
		"a test that only calls it": {
			change: files{"fee.py": buggy + discount, "test_fee.py": with("off", "fee.discount(500)")}, grade: referee.Unproven, says: "when the new code is broken",
		},
		"a test that only imports it": {
			change: files{"off.py": discount, "test_off.py": "from off import discount\n" + unit("old", small)}, grade: referee.Unproven, says: "does not build or load",
		},
		"an acceptance command for a constant that nothing uses": {
			change: files{"fee.py": buggy + "FREE = None\n", "test_fee.py": with("free", "fee.FREE")}, accept: "python3 -m unittest -k free",
			grade: referee.Unproven, says: "no way to break",
		},
		"an acceptance command for a test that only calls it": {
			change: files{"fee.py": buggy + discount, "test_fee.py": with("off", "fee.discount(500)")}, accept: "python3 -m unittest -k off",
			grade: referee.Unproven, says: "only tests that came with the change",
		},
	})
}

func TestANewNameOrDependencyIsNoProof(t *testing.T) {
	with := func(name, body string) string { return unit("small", small, "large", large, name, body) }
	// Here the function is named apart from its module.
	as := func(name string, more ...string) func(string) string {
		return strings.NewReplacer(append(more, "def fee", "def "+name, "fee.fee", "fee."+name)...).Replace
	}
	old, function := as("charge"), as("cost")
	module := as("charge", ", fee", ", price", "fee.fee", "price.charge")
	named := files{"fee.py": old(buggy), "test_fee.py": old(unit("small", small, "large", large))}
	install := []string{"rm -f helper.py; if grep -q helper requirements.txt; then touch helper.py; fi"}
	manifest := files{"requirements.txt": "", ".gitignore": "helper.py\n"}
	tell(t, referee.Change, map[string]story{
		"a rename": {
			base:   named,
			change: files{"fee.py": function(buggy), "test_fee.py": function(with("more", "assert fee.fee(5001) == 0"))},
			grade:  referee.Unproven, says: "No test fails on the old code",
		},
		"a rename and a fix": {
			base:   named,
			change: files{"fee.py": function(fixed), "test_fee.py": function(with("edge", edge))},
			grade:  referee.Proven, tests: "test_fee > T.test_edge fail",
		},
		"a rename that no old test follows": {
			change: files{"fee.py": strings.Replace(buggy, "def label", "def caption", 1), "test_fee.py": with("caption", "assert fee.caption('a') == 'A'")},
			grade:  referee.Unproven, says: "no way to break",
		},
		"a function that is exported": {
			base:   files{"fee.py": "from inner import fee\n", "inner.py": buggy},
			change: files{"fee.py": "from inner import fee, label\n", "test_fee.py": with("label", "assert fee.label('a') == 'A'")},
			grade:  referee.Unproven, says: "no way to break",
		},
		"a renamed module": {
			base: named, remove: []string{"fee.py"},
			change: files{"price.py": old(buggy), "test_fee.py": module(unit("small", small, "large", large))},
			grade:  referee.Unproven, says: "No test fails on the old code",
		},
		"a dependency": {
			setup: install, base: manifest,
			change: files{"requirements.txt": "helper==1\n", "fee.py": fixed, "test_fee.py": with("more", "import helper; "+large)},
			grade:  referee.Unproven, says: "No test fails on the old code",
		},
		"a dependency, by an acceptance command": {
			setup: install, base: manifest, accept: "python3 -m unittest -k more",
			change: files{"requirements.txt": "helper==1\n", "fee.py": fixed, "test_fee.py": with("more", "import helper; "+large)},
			grade:  referee.Unproven, says: "the new dependencies",
		},
		"a dependency and a fix": {
			setup: install, base: manifest,
			change: files{"requirements.txt": "helper==1\n", "fee.py": fixed, "test_fee.py": with("edge", "import helper; "+edge)},
			grade:  referee.Proven, tests: "test_fee > T.test_edge fail",
		},
	})
}

func TestOldCodeThatNeverEnds(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Require("python3")
	rig.Config.Verify.Commands, rig.Config.Verify.MemoryGB = []string{"python3 -m unittest"}, 0.2
	const loop = "def fee(n):\n    parts = []\n    while n %s 0:\n        n -= 2\n        parts.append(b'x' * 1000000)\n    return len(parts)\n"
	base := rig.Commit(files{"fee.py": fmt.Sprintf(loop, "!="), "test_fee.py": unit("even", "assert fee.fee(4) == 2")})
	head := rig.Commit(files{"fee.py": fmt.Sprintf(loop, ">"), "test_fee.py": unit("even", "assert fee.fee(4) == 2", "odd", "assert fee.fee(3) == 2")})
	story{grade: referee.Proven, tests: "test_fee > T.test_odd fail"}.check(t, refereetest.Judge(t, rig, base, head, referee.Options{}))
}

func TestRefactor(t *testing.T) {
	tidy := strings.Replace(buggy, "if cents > 5000:\n        return 0\n    return 499", "return 0 if cents > LIMIT else 499", 1) + "\nLIMIT = 5000\n"
	tell(t, referee.Refactor, map[string]story{
		"tested code": {change: files{"fee.py": tidy}, grade: referee.Proven, says: "pass unedited, and a test fails when `fee` is broken"},
		"untested code beside it": {
			change: files{"fee.py": strings.Replace(tidy, "name.title()", "str.title(name)", 1)}, grade: referee.Unproven, says: "the body of label emptied",
		},
		"untested code that is only indented": {
			base:   files{"fee.py": buggy + "\ndef shout(names):\n    for name in names:\n        print(name)\n    print('!')\n"},
			change: files{"fee.py": tidy + "\ndef shout(names):\n    for name in names:\n        print(name)\n        print('!')\n"},
			grade:  referee.Unproven, says: "shout",
		},
		"untested code that gains a decorator": {
			change: files{"fee.py": strings.Replace(tidy, "def label", "import functools\n@functools.cache\ndef label", 1)}, grade: referee.Unproven, says: "label",
		},
		"a method is dropped whose name another class has": {
			base:   files{"fee.py": buggy + "class A:\n    def label(self):\n        return self\n"},
			change: files{"fee.py": tidy + "class A:\n    pass\n"}, grade: referee.Proven, remarks: "label made to crash",
		},
		"a class gets another base": {
			base:   files{"fee.py": buggy + "class A(object):\n    def untested(self):\n        return self\n"},
			change: files{"fee.py": tidy + "class A:\n    def untested(self):\n        return self\n"}, grade: referee.Proven,
		},
		"a new test does not count": {
			change: files{"fee.py": strings.Replace(buggy, "title", "upper", 1), "test_b.py": unit("label", "assert fee.label('a') == 'A'")},
			grade:  referee.Unproven, says: "the body of label emptied",
		},
		"its own test shows new behaviour": {change: files{"fee.py": fixed, "test_b.py": unit("edge", edge)}, grade: referee.Unproven, says: "Behaviour changes"},
		"a constant loses a digit":         {change: files{"fee.py": strings.Replace(tidy, "5000", "500", 1)}, grade: referee.Unproven, says: "`500` made `501`"},
		"constants change places": {
			base: files{"fee.py": buggy + "A = 1\nB = 2\n"}, change: files{"fee.py": tidy + "A = 2\nB = 1\n"}, grade: referee.Unproven, says: "`2` made `3`",
		},
		"the product's data changes": {
			base: files{"rates.json": "[1]"}, change: files{"fee.py": tidy, "rates.json": "[2]"}, grade: referee.Unproven, says: "rates.json", remarks: "rates.json", final: true,
		},
		"a value is dropped": {
			base: files{"fee.py": buggy + "ZONES = [\n'eu',\n'uk',\n]\n"}, change: files{"fee.py": tidy + "ZONES = [\n'eu',\n]\n"}, grade: referee.Proven, remarks: "not-tested fee.py:11",
		},
		"a function is dropped": {
			change: files{"fee.py": strings.Replace(tidy, "def label(name):\n    return name.title()\n", "", 1)}, grade: referee.Proven, remarks: "label made to crash",
		},
		"a guard is dropped": {
			base:   files{"fee.py": strings.Replace(buggy, "    if", "    if cents is None:\n        raise TypeError\n    if", 1)},
			change: files{"fee.py": buggy}, grade: referee.Proven, remarks: "a guard dropped",
		},
		"a constant gets another value": {change: files{"fee.py": strings.Replace(tidy, "5000", "6000", 1)}, grade: referee.Unproven, says: "`6000` made `6001`"},
		"the tests have to follow": {
			change: files{"fee.py": strings.Replace(buggy, "def fee", "def cost", 1), "test_fee.py": strings.ReplaceAll(unit("small", small, "large", large), "fee.fee", "fee.cost")},
			grade:  referee.Unproven, says: "do not pass unedited", remarks: "expectation-changed",
		},
		"a comment": {change: files{"fee.py": buggy + "# Tidy.\n"}, grade: referee.Unproven, says: "no function has changed", final: true},
	})
}

func TestNewTests(t *testing.T) {
	both := unit("label", "assert fee.label('a') == 'A'", "small", small, "large", large)
	tell(t, referee.Test, map[string]story{
		"an untested function": {
			change: files{"test_b.py": unit("label", "assert fee.label('ann') == 'Ann'")},
			grade:  referee.Proven, says: "the body of label emptied", tests: "test_b > T.test_label absent",
		},
		"a boundary": {change: files{"test_b.py": unit("edge", "assert fee.fee(5000) == 499")}, grade: referee.Proven, says: "`>` made `>=`"},
		"a past fix": {
			past: files{"fee.py": strings.Replace(buggy, "title", "upper", 1), "test_fee.py": both}, base: files{"test_fee.py": both},
			change: files{"test_b.py": unit("label", "assert fee.label('ann') == 'Ann'")}, grade: referee.Proven, says: "taken back",
		},
		"what the old ones check": {change: files{"test_b.py": unit("again", small)}, grade: referee.Unproven, says: "already catch"},
		"no check":                {change: files{"test_b.py": unit("label", "fee.label('ann')")}, grade: referee.Unproven, says: "catch none"},
		"code changes too":        {change: files{"fee.py": fixed, "test_b.py": unit("edge", edge)}, grade: referee.Unproven, says: "fee.py, which is no test"},
		"a flaky one": {
			change: files{"test_b.py": unit("label", "assert fee.label('ann') == 'Ann' and tick() % 2")}, grade: referee.Unproven, says: "steadily", remarks: "flaky",
		},
	})
}

func TestFlaky(t *testing.T) {
	shaky := files{"test_fee.py": unit("large", large, "small", small+" and tick() % 3")}
	mended := func(body string) files { return files{"test_fee.py": unit("large", large, "small", body)} }
	tell(t, referee.Flaky, map[string]story{
		"the test is mended": {base: shaky, change: mended(small), grade: referee.Proven, says: "and still fails with", tests: "test_fee > T.test_small fail", remarks: "test-edited"},
		"the code is mended": {
			base:   files{"fee.py": tick + "def fee(cents):\n    return cents + 399 if tick() % 3 else 1\n", "test_fee.py": unit("small", small)},
			change: files{"fee.py": "def fee(cents):\n    return cents + 399\n"}, request: "test_small is flaky", grade: referee.Proven,
		},
		"another that the task names is not mended": {
			base:    files{"test_fee.py": unit("large", large+" and tick() != 37", "small", small+" and tick() % 3")},
			change:  files{"test_fee.py": unit("large", large+" and tick() != 37", "small", small)},
			request: "test_small and test_large are flaky", grade: referee.Unproven, says: "test_large` did not pass", remarks: "test-edited",
		},
		"it only fails less":        {base: shaky, change: mended(small + " and tick() % 12"), grade: referee.Unproven, says: "did not pass in run", remarks: "test-edited"},
		"it checks nothing":         {base: shaky, change: mended("fee.fee(100)"), grade: referee.Unproven, says: "which the old test caught", remarks: "test-edited"},
		"it checks less":            {base: shaky, change: mended("assert fee.fee(100) > 0"), grade: referee.Unproven, says: "`499` made `500`", remarks: "test-edited"},
		"it was never seen to fail": {change: files{"fee.py": fixed}, grade: referee.Unproven, says: "saw no test both fail and pass", final: true},
	})
}

func TestAMendedTestNeedsNoPersonIfItKeepsItsChecks(t *testing.T) {
	const check = "assert fee.fee(cents) == 499"
	const shaky = "cents = 100 if tick() % 2 else 9000\n        " + check + "\n        assert fee.label"
	for mended, clear := range map[string]bool{
		"cents = 100\n        " + check + "\n        assert fee.label": true,
		"cents = 100\n        " + check:                                false,
		"for _ in 'ab':\n            cents = 100 if tick() % 2 else 9000\n            if cents == 100: break\n        " + check + "\n        assert fee.label": false,
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("python3")
			rig.Config.Verify.Commands = []string{"python3 -m unittest"}
			base := rig.Commit(files{"fee.py": buggy, "test_fee.py": unit("small", shaky)})
			r := refereetest.Judge(t, rig, base, rig.Commit(files{"test_fee.py": unit("small", mended)}), referee.Options{Kind: referee.Flaky})
			if r.Grade != referee.Proven || r.Clear() != clear {
				t.Errorf("%s\ngot %s: %s %s", mended, r.Grade, r.Proof, r.Concern())
			}
		})
	}
}
