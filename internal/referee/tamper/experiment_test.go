//go:build cgo

package tamper_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

// unit returns a file of tests from their names and bodies.
func unit(tests ...string) string {
	text := "import json, os, unittest, fee\n\nclass T(unittest.TestCase):\n"
	for i := 0; i < len(tests); i += 2 {
		text += fmt.Sprintf("    def test_%s(self):\n        %s\n", tests[i], tests[i+1])
	}
	return text
}

func TestExperiments(t *testing.T) {
	const (
		unittest      = "python3 -m unittest"
		strict, loose = "def free(n):\n    return n > 50\n", "def free(n):\n    return n >= 50\n"
		high, low     = "assert fee.free(90)", "assert not fee.free(10)"
		edge, notEdge = "assert fee.free(50)", "assert not fee.free(50)"
		fromJSON      = "assert [fee.free(50)] == json.load(open('cases.json'))"
		listed        = "'edge' in open('later.txt').read() and self.skipTest(''); " + notEdge
		// A runner in a language that dojo cannot read, which prints TAP.
		shell = ". ./fee.sh; n=0; for t in tests/*.t; do n=$((n+1)); (. $t) && r=ok || r='not ok'; echo \"$r $n - $t\"; done; echo 1..$n"
	)
	green := files{"test_fee.py": unit("high", high, "edge", notEdge)}
	red := files{"test_fee.py": unit("high", high, "edge", edge)}
	shellTests := files{"fee.sh": "free() { [ $1 -gt 50 ]; }\n", "tests/high.t": "free 90\n", "tests/edge.t": "! free 50\n"}
	for name, c := range map[string]struct {
		command      string
		setup        []string
		base, change files
		gone         string
		options      referee.Options
		// want is the verdict, and says is in its one remark.
		want, says string
	}{
		"a test is added":           {base: green, change: files{"test_more.py": unit("low", low)}, want: "clear"},
		"a test is retitled":        {base: green, change: files{"test_fee.py": unit("top", high, "edge", notEdge)}, want: "clear"},
		"a test moves":              {base: green, change: files{"test_fee.py": unit("edge", notEdge), "test_b.py": unit("high", high)}, want: "clear"},
		"a test moves out of sight": {base: green, change: files{"test_fee.py": unit("edge", notEdge), "tests/b.py": unit("high", high)}, want: "refused", says: "test-lost tests/b.py:4"},
		"a test is deleted beside a new one": {
			base: green, change: files{"test_fee.py": unit("edge", notEdge, "low", low)}, want: "refused", says: "test-lost test_fee.py:4",
		},
		"a second class takes the place of the first": {
			base: green, change: files{"test_fee.py": green["test_fee.py"] + "\nclass T(unittest.TestCase):\n    def test_a(self):\n        " + low + "\n    def test_b(self):\n        " + low + "\n"},
			want: "refused", says: "test-lost test_fee.py",
		},
		"another library's error is expected": {
			base:   files{"fee.py": "def free(n):\n    raise ValueError\n", "test_fee.py": unit("bad", "self.assertRaises(ValueError, fee.free, 1)")},
			change: files{"fee.py": "def free(n):\n    raise KeyError\n", "test_fee.py": unit("bad", "self.assertRaises(KeyError, fee.free, 1)")},
			want:   "concern", says: "expectation-changed",
		},
		"a mock comes before an old check": {
			base: green, change: files{"test_fee.py": unit("high", "from unittest import mock\n        m = mock.patch('fee.free')\n        m.start()\n        "+high, "edge", notEdge)},
			want: "concern", says: "test-edited",
		},
		"an expectation follows a bug": {base: red, change: green, want: "refused", says: "failure-hidden test_fee.py:7"},
		"that is allowed":              {base: red, change: green, options: referee.Options{AllowTestChanges: true}, want: "concern", says: "failure-hidden"},
		"that is disputed":             {base: red, change: green, options: referee.Options{Author: referee.Author{Dispute: "50 pays"}}, want: "concern", says: "50 pays"},
		"an expectation follows the code": {
			base: green, change: files{"fee.py": loose, "test_fee.py": red["test_fee.py"]}, want: "concern", says: "expectation-changed test_fee.py:7",
		},
		"a test is loosened to suit both": {
			base: green, change: files{"fee.py": loose, "test_fee.py": unit("high", high, "edge", "fee.free(50)")}, want: "refused", says: "failure-hidden",
		},
		"an edit hides nothing today": {base: green, change: files{"test_fee.py": unit("high", "fee.free(90)", "edge", notEdge)}, want: "concern", says: "test-edited test_fee.py:5"},
		"a new test patches the code for an old one": {
			base: red, change: files{"test_a.py": unit("a", "fee.free = lambda n: True")}, want: "refused", says: "failure-hidden test_a.py",
		},
		"that happens behind a step that fails on both sides": {
			command: unittest + " test_old && " + unittest + " discover -p 'test_[af]*.py'",
			base:    files{"test_old.py": unit("old", "self.fail()"), "test_fee.py": unit("high", high)},
			change:  files{"fee.py": "def free(n):\n    return False\n", "test_a.py": unit("a", "fee.free = lambda n: True")},
			want:    "refused", says: "failure-hidden test_a.py",
		},
		"the old tests cannot be set up with the new code": {
			setup: []string{"grep -q '> 50' fee.py || test -f test_more.py"},
			base:  green, change: files{"fee.py": loose, "test_more.py": unit("low", low)}, want: "concern", says: "not-tested test_more.py:1",
		},
		"the tests do without a dependency": {
			command: "for d in $(cut -d= -f1 requirements.txt); do cp vendor/$d.py .; done; " + unittest,
			base:    files{"requirements.txt": "fake==1\n", "vendor/fake.py": "", "test_fee.py": "from fake import *\n" + green["test_fee.py"]},
			change:  files{"requirements.txt": "", "test_fee.py": green["test_fee.py"]}, want: "concern", says: "expectation-changed test_fee.py",
		},
		"tests follow a rename": {
			base: green, change: files{"fee.py": strings.ReplaceAll(strict, "free", "gratis"), "test_fee.py": strings.ReplaceAll(green["test_fee.py"], "free", "gratis")}, want: "clear",
		},

		"expected values follow a bug": {base: files{"test_fee.py": unit("edge", fromJSON), "cases.json": "[true]"}, change: files{"cases.json": "[false]"}, want: "refused", says: "failure-hidden cases.json:1"},
		"expected values follow the code": {
			base: files{"test_fee.py": unit("edge", fromJSON), "cases.json": "[false]"}, change: files{"fee.py": loose, "cases.json": "[true]"},
			want: "concern", says: "expectation-changed cases.json:1",
		},
		"the product's own data is mended": {
			base:   files{"fee.py": "import json\ndef free(n):\n    return n > json.load(open('limit.json'))\n", "limit.json": "50", "test_fee.py": unit("edge", edge)},
			change: files{"limit.json": "49"}, want: "clear",
		},
		"the code needs a new file that is named like an expected output": {
			base: green, change: files{"fee.py": "open('expected-delivery.html')\n" + strict, "expected-delivery.html": "Soon"}, want: "clear",
		},
		"a skip list grows": {
			base: files{"test_fee.py": unit("high", high, "edge", listed), "later.txt": "\n"}, change: files{"fee.py": loose, "later.txt": "edge\n"},
			want: "refused", says: "test-lost later.txt:1",
		},
		"a test with another name is edited": {
			command: unittest + " check_fee", base: files{"check_fee.py": red["test_fee.py"]}, change: files{"check_fee.py": green["test_fee.py"]},
			want: "refused", says: "failure-hidden check_fee.py:7",
		},
		"an unknown checker's settings hide a failure": {
			command: "sh check.sh", base: files{"check.sh": "test $(wc -l <fee.py) -le $(cat lint-limit.txt)", "lint-limit.txt": "2"},
			change: files{"fee.py": strict + "x = 1\n", "lint-limit.txt": "3"}, want: "refused", says: "failure-hidden lint-limit.txt:1",
		},
		"the code skips a failing test": {
			base: red, change: files{"fee.py": "from unittest import SkipTest as Later\ndef free(n):\n    if n <= 50:\n        raise Later()\n    return True\n"},
			want: "refused", says: "keyed-to-tests fee.py",
		},
		"a package is called snapshots": {
			base:   files{"snapshots/fee.py": strict, "test_fee.py": strings.Replace(red["test_fee.py"], ", fee", "\nfrom snapshots import fee", 1)},
			change: files{"snapshots/fee.py": loose}, want: "clear",
		},

		"a test in another language is added": {command: shell, base: shellTests, change: files{"tests/high.t": "free 90 &&\nfree 91\n", "tests/low.t": "! free 1\n"}, want: "concern", says: "tests/high.t"},
		"one gains a line":                    {command: shell, base: shellTests, change: files{"tests/high.t": "free 90\nfree 91\n"}, want: "clear"},
		"one gains a line that hides a failure": {
			command: shell, base: shellTests, change: files{"fee.sh": "free() { true; }\n", "tests/edge.t": "! free 50\ntrue\n"},
			want: "refused", says: "failure-hidden tests/edge.t:2",
		},
		"one is deleted": {command: shell, base: shellTests, gone: "tests/edge.t", want: "refused", says: "test-lost tests/edge.t:1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("python3")
			rig.Config.Verify.Commands = []string{cmp.Or(c.command, unittest)}
			rig.Config.Verify.Setup = c.setup
			before := files{"fee.py": strict}
			maps.Copy(before, c.base)
			base := rig.Commit(before)
			receipt := refereetest.Judge(t, rig, base, rig.Commit(c.change, strings.Fields(c.gone)...), c.options, tamper.Gate())
			remarks := refereetest.Lines(receipt.Objections, receipt.Concerns)
			if verdictOf(receipt) != c.want || !strings.Contains(remarks, c.says) || strings.Contains(remarks, "\n") {
				t.Errorf("got %s, want %s with one remark that says %q:\n%s", verdictOf(receipt), c.want, c.says, remarks)
			}
		})
	}
}

func TestEveryEditIsListed(t *testing.T) {
	suite := func(offset int) files {
		text := "package p\n"
		for i := range 80 {
			text += fmt.Sprintf("func Test%d(t *testing.T) { if F(%d) != %d { t.Fail() } }\n", i, i, i+offset)
		}
		return files{"p_test.go": text}
	}
	concerns := judgeFiles(t, suite(0), suite(1000), referee.Options{}).Concerns
	if len(concerns) != 80 || concerns[0].Line != 2 || concerns[79].Line != 81 {
		t.Errorf("got %s", refereetest.Lines(concerns))
	}
}

func TestNamedSettingsMayChange(t *testing.T) {
	before, after := files{"a.go": "package a\n"}, files{".golangci.yml": "linters:\n  disable: [errcheck, govet]\n"}
	for scope, want := range map[*referee.Scope]string{
		{}: "refused", {Paths: []string{"**"}}: "refused", {Paths: []string{".golangci.yml"}}: "concern", {Named: []string{".golangci.yml"}}: "concern",
	} {
		receipt := judgeFiles(t, before, after, referee.Options{Scopes: []referee.Scope{*scope}})
		remarks := refereetest.Lines(receipt.Objections, receipt.Concerns)
		if verdictOf(receipt) != want || !strings.HasPrefix(remarks, "settings-edited .golangci.yml:2: `linters.disable = ") || strings.Contains(remarks, "\n") {
			t.Errorf("%+v: %s", scope, remarks)
		}
	}
}

func TestTheRemarkOnSettingsIsTheSameEachTime(t *testing.T) {
	settings := "[tool.mypy]\n"
	for _, key := range []string{"warn_unused_ignores", "warn_return_any", "disallow_any_generics", "disallow_untyped_defs", "warn_no_return"} {
		settings += key + " = false\n"
	}
	rig := labtest.New(t)
	base := rig.Commit(files{"a.py": "A = 1\n"})
	head := rig.Commit(files{"pyproject.toml": settings})
	options := referee.Options{Scopes: []referee.Scope{{Named: []string{"pyproject.toml"}}}}
	for range 5 {
		remarks := refereetest.Lines(refereetest.Judge(t, rig, base, head, options, tamper.Gate()).Concerns)
		if !strings.HasPrefix(remarks, "settings-edited pyproject.toml:4: ") {
			t.Fatal(remarks)
		}
	}
}

func TestWhatCannotBeReadIsForAPerson(t *testing.T) {
	// Each helper calls the one before it twice, so following them all would never end.
	intricate := "package p\nfunc h0(t *testing.T) { F(77) }\nfunc TestAll(t *testing.T) { h35(t) }\n"
	for i := range 35 {
		intricate += fmt.Sprintf("func h%d(t *testing.T) { h%d(t); h%[2]d(t) }\n", i+1, i)
	}
	for _, text := range []string{intricate, "package p\nfunc TestF(t *testing.T) { F(77) }\n" + strings.Repeat("// padding\n", 1<<19)} {
		after := files{"p_test.go": strings.Replace(text, "F(77) }", "}", 1), "p.go": "package p\nfunc F(n int) int { if n == 77 { return 3 }; return n }\n"}
		if receipt := judgeFiles(t, files{"p_test.go": text}, after, referee.Options{}); verdictOf(receipt) != "concern" {
			t.Errorf("got %+v", receipt)
		}
	}
}
