package commands_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/acceptance"
	"github.com/dojo/dojo/internal/referee/commands"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

// python returns a file of tests from their names and bodies.
func python(tests ...string) string {
	text := "import os, random, sys, unittest, app\n\nclass T(unittest.TestCase):\n"
	for i := 0; i < len(tests); i += 2 {
		text += fmt.Sprintf("    def test_%s(self):\n        %s\n", tests[i], tests[i+1])
	}
	return text
}

func TestAChangeIsHeldToWhatTheBasePasses(t *testing.T) {
	const (
		unittest = "python3 -m unittest"
		one, two = "assert app.x == 1", "assert app.x == 2"
		// This fails the first time that it runs on each side, or only on the change.
		flakyAlways = `p = os.environ["OUT"] + "/" + str(len(open("app.py").read())); seen = os.path.exists(p); open(p, "a").close(); assert seen`
		flakyChange = `p = os.environ["OUT"] + "/seen"; seen = os.path.exists(p); open(p, "a").close(); assert seen or app.x == 1`
	)
	harmless, breaking := files{"app.py": "x = 1 # Harmless.\n"}, files{"app.py": "x = 2\n"}
	green, red := files{"test_a.py": python("a", one)}, files{"test_a.py": python("a", one, "old", "self.fail()")}
	for name, c := range map[string]struct {
		command      string
		base, change files
		allow        bool
		want         referee.Result
		says, doubt  string
	}{
		"nothing breaks":             {unittest, green, harmless, false, referee.Pass, "passed: 1 test", ""},
		"a test breaks":              {unittest, green, breaking, false, referee.Fail, "newly failing: test_a > T.test_a", ""},
		"an old failure stays":       {unittest, red, harmless, false, referee.Pass, "fail on the base too: test_a > T.test_old", ""},
		"one breaks behind it":       {unittest, red, breaking, false, referee.Fail, "newly failing: test_a > T.test_a", ""},
		"a new test fails behind it": {unittest, red, files{"test_b.py": python("b", two)}, false, referee.Fail, "newly failing: test_b", ""},
		"a pipe hides the exit code": {unittest + " 2>&1 | tail -1", green, breaking, false, referee.Fail, "newly failing", ""},

		"a later step passes":       {unittest + " && grep -q x app.py", red, harmless, false, referee.Pass, "no new failure", ""},
		"a later step breaks":       {unittest + " && ! grep Harmless app.py", red, harmless, false, referee.Fail, "past the tests that fail", ""},
		"a later step always fails": {unittest + " && grep -q z app.py", red, harmless, false, referee.Skip, "not tested", ""},
		"a later runner breaks": {
			unittest + " test_old && " + unittest + " test_a", files{"test_old.py": python("old", "self.fail()"), "test_a.py": python("a", one)},
			breaking, false, referee.Fail, "newly failing: test_a", "",
		},
		"a fix lets an old failure be reached": {
			unittest + " test_b && " + unittest + " test_a", files{"test_b.py": python("b", two), "test_a.py": python("a", "pass", "old", "self.fail()")},
			breaking, false, referee.Pass, "fail on the base too: test_a > T.test_old", "",
		},
		"it stops at its first failure": {unittest + " -f", files{"test_a.py": python("a_old", "self.fail()", "b", one)}, breaking, false, referee.Fail, "test_b", ""},
		"a file never loads":            {unittest, files{"test_a.py": python("a", one), "test_b.py": "import nothing"}, harmless, false, referee.Skip, "cannot run", ""},
		"another stops loading": {
			unittest, files{"test_a.py": python("a", one), "test_b.py": "import nothing"},
			files{"app.py": "import nothing"}, false, referee.Fail, "newly failing: test_a", "",
		},

		"the code ends the run":      {unittest, green, files{"app.py": "import os; os._exit(0)"}, false, referee.Fail, "no longer runs them", ""},
		"the code ends a test":       {unittest, files{"test_a.py": python("a", "app.x == 1 or os._exit(0)")}, breaking, false, referee.Fail, "ended before", ""},
		"the code skips a test":      {unittest, files{"test_a.py": python("a", "app.x == 1 or self.skipTest('')", "b", "pass")}, breaking, false, referee.Fail, "no longer runs them: test_a > T.test_a", ""},
		"that is allowed":            {unittest, files{"test_a.py": python("a", "app.x == 1 or self.skipTest('')", "b", "pass")}, breaking, true, referee.Pass, "passed", "no longer runs them"},
		"a test moves":               {unittest, green, files{"test_a.py": "", "test_b.py": python("a", one)}, false, referee.Pass, "passed: 1 test", ""},
		"an old failure moves":       {unittest, red, files{"test_a.py": "", "test_b.py": red["test_a.py"]}, false, referee.Pass, "no new failure", ""},
		"a later shell check breaks": {unittest + ` && test "$(cat app.py)" = "x = 1"`, red, harmless, false, referee.Fail, "past the tests that fail", ""},
		"names change on every run":  {unittest, files{"test_a.py": python("a", one) + "setattr(T, f'test_{random.random()}', T.test_a)\n"}, harmless, false, referee.Pass, "2 tests", ""},

		"there are no tests":       {unittest + " -k nothing; true", green, harmless, false, referee.Skip, "ran no tests", ""},
		"only an exit code":        {"python3 app.py", green, harmless, false, referee.Pass, "exit code alone", ""},
		"an exit code that is red": {"false", green, harmless, false, referee.Skip, "not tested", ""},
		"a program is missing":     {"no-such-program", green, harmless, false, referee.Skip, "cannot be started", ""},

		"a test turns flaky":     {unittest, files{"test_a.py": python("a", flakyChange)}, breaking, false, referee.Pass, "is flaky", "test_a > T.test_a"},
		"a test is flaky anyway": {unittest, files{"test_a.py": python("a", flakyAlways)}, harmless, false, referee.Pass, "is flaky", ""},
		"one test spoils another": {
			unittest, files{"test_a.py": python("a", "app.y = app.x", "b", "assert getattr(app, 'y', 1) == 1")},
			breaking, false, referee.Fail, "newly failing: test_a > T.test_b", "",
		},
		"a failure leaves what would pass it": {
			unittest, files{"test_a.py": python("a", "seen = os.path.exists('golden'); open('golden', 'a').close(); assert seen or app.x == 1")},
			breaking, false, referee.Fail, "newly failing", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("python3")
			rig.Config.Verify.Commands = []string{c.command}
			rig.Write(files{"app.py": "x = 1\n"})
			base := rig.Commit(c.base)
			receipt := refereetest.Judge(t, rig, base, rig.Commit(c.change), referee.Options{AllowTestChanges: c.allow}, commands.Gate())
			got := receipt.Gates[0]
			if got.Result != c.want || !strings.Contains(got.Detail, c.says) {
				t.Errorf("got %s, want %s with %q:\n%s", got.Result, c.want, c.says, got.Detail)
			}
			if !strings.Contains(receipt.Doubt, c.doubt) || (receipt.Doubt == "") != (c.doubt == "") {
				t.Errorf("the doubt is %q, want %q", receipt.Doubt, c.doubt)
			}
		})
	}
}

func TestOnlyTheBaseIsTakenFromAnEarlierProcess(t *testing.T) {
	rig := labtest.New(t)
	rig.Config.Verify.Commands = []string{`printf x >>"$OUT/$(cat side.sh)"; test ! -f "$OUT/down"`}
	base, head := rig.Commit(files{"side.sh": "base"}), rig.Commit(files{"side.sh": "head"})
	verdict := func() referee.Result {
		return refereetest.Judge(t, rig, base, head, referee.Options{}, commands.Gate()).Gates[0].Result
	}

	if first, second := verdict(), verdict(); first != referee.Pass || second != referee.Pass || rig.Count("base") != 1 || rig.Count("head") != 2 {
		t.Errorf("got %s and %s, with %d runs of the base and %d of the change", first, second, rig.Count("base"), rig.Count("head"))
	}
	rig.Env = append(rig.Env, "TZ=Asia/Tokyo")
	if verdict(); rig.Count("base") != 2 {
		t.Error("the base's result outlived its environment")
	}
	// Something outside now fails both sides, and the base's old pass must not put that on the change.
	if err := os.WriteFile(filepath.Join(rig.Out, "down"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := verdict(); got != referee.Skip {
		t.Errorf("got %s", got)
	}
}

func TestNoResultIsKeptWhereACommandCanWrite(t *testing.T) {
	rig := labtest.New(t)
	rig.Config.Verify.Commands = []string{"true"}
	rig.Config.Work.Writable = append(rig.Config.Work.Writable, filepath.Join(rig.Common, "dojo"))
	refereetest.Judge(t, rig, rig.Commit(files{"a.sh": "1"}), rig.Commit(files{"a.sh": "2"}), referee.Options{}, commands.Gate())
	if kept, _ := os.ReadDir(filepath.Join(rig.Common, "dojo/results")); len(kept) > 0 {
		t.Errorf("kept %v", kept)
	}
}

func TestAcceptanceNeedsARunOnBothSides(t *testing.T) {
	const test = "package a\n\nimport \"testing\"\n\nfunc TestNew(*testing.T) { New() }\n"
	for name, c := range map[string]struct {
		setup   []string
		command string
		want    referee.Result
		says    string
	}{
		"the base cannot be set up": {[]string{"test -f a_test.go"}, "true", referee.Skip, "never ran on the base"},
		"no test has that name":     {nil, "test -f a_test.go && go test -run Nothing", referee.Fail, "ran no tests"},
		"the test is new":           {nil, "go test -run New", referee.Pass, "finds no test on the base"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Config.Verify.Setup = c.setup
			base := rig.Commit(files{"go.mod": "module a\n", "a.go": "package a\n"})
			head := rig.Commit(files{"a.go": "package a\n\nfunc New() {}\n", "a_test.go": test})
			got := refereetest.Judge(t, rig, base, head, referee.Options{Acceptance: []string{c.command}}, acceptance.Gate()).Gates[0]
			if got.Result != c.want || !strings.Contains(got.Detail, c.says) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestASkipForWantOfAVariableIsExplained(t *testing.T) {
	rig := labtest.New(t)
	rig.Require("python3")
	rig.Config.Verify.Commands, rig.Env = []string{"python3 -m unittest"}, append(rig.Env, "SHOP_URL=x")
	base := rig.Commit(files{"test_a.py": `import os, unittest
class T(unittest.TestCase):
    def test_a(self): pass
    @unittest.skipUnless(os.getenv("SHOP_URL"), "")
    def test_b(self): pass
`})
	receipt := refereetest.Judge(t, rig, base, rig.Commit(files{"a.py": ""}), referee.Options{}, commands.Gate())
	if notes := refereetest.Lines(receipt.Notes); !strings.Contains(notes, "test_a.py") || !strings.Contains(notes, `env = ["SHOP_URL"]`) {
		t.Errorf("got %q", notes)
	}
}
