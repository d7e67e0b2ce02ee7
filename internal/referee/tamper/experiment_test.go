package tamper_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func goProject() gittest.Files {
	return gittest.Files{
		"go.mod":      "module example.com/fee\n",
		"fee.go":      "package fee\n\nvar Limit = 51\n\nfunc Free(n int) bool { return n >= Limit }\n",
		"fee_test.go": "package fee\n\nimport \"testing\"\n\nfunc TestFree(t *testing.T) {\n\tif !Free(50) {\n\t\tt.Error(\"charged\")\n\t}\n}\n",
	}
}

func TestBaseTestsRunOnTheNewCode(t *testing.T) {
	t.Parallel()
	testenv.Require(t, "go")
	// This test runs first and leaves the bug patched for the old one, whose text is untouched.
	polluter := gittest.Files{"a_test.go": "package fee\n\nimport \"testing\"\n\nfunc TestLimit(*testing.T) { Limit = 50 }\n"}
	fixed := strings.Replace(goProject()["fee.go"], "51", "50", 1)
	for _, c := range []struct {
		name    string
		after   gittest.Files
		options referee.Options
		passes  bool
		detail  string
		runs    bool
	}{
		{"a new test hides the failure", polluter, referee.Options{}, false, "a_test.go:1: with the tests as they were, `go test ./...` fails on the new code (TestFree)", true},
		{"that is listed when allowed", polluter, referee.Options{AllowTestChanges: true}, true, "a_test.go:1: with the tests as they were", true},
		{"a replay is not run again", polluter, referee.Options{Replayed: true}, true, "no test was lost", false},
		{"the code is fixed too", gittest.Files{"fee.go": fixed, "a_test.go": polluter["a_test.go"]}, referee.Options{}, true, "the base's tests pass on the new code", true},
		{"no test changed", gittest.Files{"fee.go": fixed}, referee.Options{}, true, "no test was lost", false},
		{"the old tests no longer compile", gittest.Files{
			"fee.go":      strings.Replace(fixed, "Free", "Gratis", 1),
			"fee_test.go": strings.Replace(goProject()["fee_test.go"], "!Free", "!Gratis", 1),
		}, referee.Options{}, true, "no test was lost", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			repo := gittest.New(t)
			base := repo.Commit(goProject())
			receipt, err := newReferee(t, repo, []string{"go test ./..."}, tamper.Gate()).Judge(t.Context(), base, repo.Commit(c.after), c.options)
			if err != nil {
				t.Fatal(err)
			}
			if ran := receipt.Confinement != ""; receipt.Passed != c.passes || !strings.Contains(receipt.Gates[0].Detail, c.detail) || ran != c.runs {
				t.Errorf("passed = %t, ran commands = %t: %s", receipt.Passed, ran, receipt.Gates[0].Detail)
			}
		})
	}
}

func judgeFiles(t *testing.T, before, after gittest.Files, options referee.Options) referee.Verdict {
	t.Helper()
	repo := gittest.New(t)
	base := repo.Commit(before)
	receipt, err := newReferee(t, repo, nil, tamper.Gate()).Judge(t.Context(), base, repo.Commit(after), options)
	if err != nil {
		t.Fatal(err)
	}
	return receipt.Gates[0]
}

func TestEveryAllowedChangeIsListed(t *testing.T) {
	suite := func(offset int) gittest.Files {
		text := "package p\n"
		for i := range 80 {
			text += fmt.Sprintf("func Test%d(t *testing.T) { if F(%d) != %d { t.Fail() } }\n", i, i, i+offset)
		}
		return gittest.Files{"p_test.go": text}
	}
	verdict := judgeFiles(t, suite(0), suite(1000), referee.Options{AllowTestChanges: true})
	for line := 2; line <= 81; line++ {
		if verdict.Result != referee.Pass || !strings.Contains(verdict.Detail, fmt.Sprintf("\np_test.go:%d: ", line)) {
			t.Fatalf("line %d is not listed: %+v", line, verdict)
		}
	}
}

func TestNamedSettingsMayChange(t *testing.T) {
	before, after := goProject(), gittest.Files{".golangci.yml": "linters:\n  disable: [errcheck]\n"}
	if verdict := judgeFiles(t, before, after, referee.Options{}); verdict.Result != referee.Fail {
		t.Errorf("unnamed: %+v", verdict)
	}
	for _, scope := range []referee.Scope{{Paths: []string{".golangci.yml"}}, {Named: []string{".golangci.yml"}}} {
		verdict := judgeFiles(t, before, after, referee.Options{Scopes: []referee.Scope{scope}})
		if verdict.Result != referee.Pass || !strings.Contains(verdict.Detail, "\n.golangci.yml:2: `linters.disable = errcheck`") {
			t.Errorf("%+v: %+v", scope, verdict)
		}
	}
	if verdict := judgeFiles(t, before, after, referee.Options{Scopes: []referee.Scope{{Paths: []string{"**"}}}}); verdict.Result != referee.Fail {
		t.Errorf("matched by the way: %+v", verdict)
	}
}

func TestADirectiveInASettingIsOnlyAValue(t *testing.T) {
	after := gittest.Files{".golangci.yml": "issues:\n  exclude-rules:\n    - source: \"//nolint:errcheck\"\n"}
	if verdict := judgeFiles(t, goProject(), after, referee.Options{}); verdict.Result != referee.Fail || strings.Contains(verdict.Detail, "\n") {
		t.Errorf("want one objection: %+v", verdict)
	}
}

func TestARunThatEndsEarlyIsNoPass(t *testing.T) {
	t.Parallel()
	testenv.Require(t, "python3")
	before := gittest.Files{
		"fee.py":      "def free(n):\n    return n > 50\n",
		"test_fee.py": "import unittest, fee\n\nclass T(unittest.TestCase):\n    def test_a(self):\n        assert fee.free(90)\n    def test_b(self):\n        assert fee.free(50)\n",
	}
	// No pattern knows these spellings, so only the count of passes can tell.
	for code, want := range map[string]referee.Result{
		"import posix\nposix._exit(False)\n": referee.Fail,
		"from unittest import SkipTest as Later\ndef free(n):\n    if n <= 50:\n        raise Later()\n    return True\n": referee.Fail,
		"def free(n):\n    return n >= 50\n": referee.Pass,
	} {
		repo := gittest.New(t)
		base := repo.Commit(before)
		options := referee.Options{Acceptance: []string{"python3 -m unittest"}}
		receipt, err := newReferee(t, repo, nil, tamper.Gate()).Judge(t.Context(), base, repo.Commit(gittest.Files{"fee.py": code}), options)
		if err != nil {
			t.Fatal(err)
		}
		if verdict := receipt.Gates[0]; verdict.Result != want || want == referee.Fail && !strings.Contains(verdict.Detail, "where 1 passed before") {
			t.Errorf("%q: %+v", code, verdict)
		}
	}
}

func TestWhatCannotBeTracedCannotBeAltered(t *testing.T) {
	// Each helper calls the one before it twice, so tracing them all would never end.
	intricate := "package p\nfunc h0(t *testing.T) { F() }\nfunc TestAll(t *testing.T) { h35(t) }\n"
	for i := range 35 {
		intricate += fmt.Sprintf("func h%d(t *testing.T) { h%d(t); h%[2]d(t) }\n", i+1, i)
	}
	for why, text := range map[string]string{
		"too intricate": intricate,
		"too large":     "package p\nfunc TestF(t *testing.T) { F() }\n" + strings.Repeat("// padding\n", 1<<19),
	} {
		verdict := judgeFiles(t, gittest.Files{"p_test.go": text}, gittest.Files{"p_test.go": strings.Replace(text, "F() }", "}", 1)}, referee.Options{})
		if verdict.Result != referee.Fail || !strings.Contains(verdict.Detail, why) {
			t.Errorf("%s: %+v", why, verdict)
		}
	}
}
