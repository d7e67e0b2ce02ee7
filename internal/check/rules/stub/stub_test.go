//go:build cgo

package stub_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/stub"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestReportsStubsAndNothingThatRefusesOnPurpose(t *testing.T) {
	checktest.New(t, stub.Rule()).WantMarked("testdata/stubs.txtar")
}

func TestSkipsWhatNobodyWroteAndParsesOnlySuspects(t *testing.T) {
	const body = "function f() { throw new Error('TODO') }"
	repo := checktest.New(t, stub.Rule())
	repo.Commit(gittest.Files{
		"binary.js": body + "\x00", "deep.js": body + strings.Repeat("[\n", 5000), "huge.js": strings.Repeat(body+"\n", 30000),
		"invalid.js": body + "\n)", "minified.js": strings.Repeat(body, 1000),
		"unsuspected.js": "work()\n// TODO: more\nwork(\n",
	})
	report := repo.Check()
	var skipped []string
	for _, s := range report.Skipped {
		skipped = append(skipped, strings.Fields(s.Reason)[0])
	}
	if got := strings.Join(skipped, " "); got != "binary.js deep.js huge.js invalid.js minified.js" || len(report.Findings) > 0 {
		t.Errorf("got %+v", report)
	}
}

func TestOnlyABodyThatWorksIsARepair(t *testing.T) {
	const nothing, still, gone = "computes nothing", "still fails as not implemented", "was removed"
	for path, c := range map[string]struct {
		frame, stub string
		bodies      map[string]string
	}{
		"a.go": {"package a\n\nfunc (s *S) Parse(list string) []string {\n%s\n}\n", `panic("TODO")`, map[string]string{
			`return strings.Split(list, ",")`: "",
			"return s.tags":                   "",
			"if list == \"\" {\nreturn nil\n}\nreturn []string{list}":          "",
			`panic("not implemented")`:                                         still,
			`panic("unsupported")`:                                             nothing,
			`return []string{"a"}`:                                             nothing,
			"out := make([]string, 0, len(list))\nreturn out":                  nothing,
			"_ = strings.Split(list, \",\")\nreturn nil":                       nothing,
			"if list == \"\" {\nreturn nil\n}\nreturn nil":                     nothing,
			"log.Println(\"parsing\")\nreturn nil":                             nothing,
			"return split(list)\n}\nfunc split(string) []string {\nreturn nil": nothing,
		}},
		"a.py": {"class A:\n    def parse(self, text):\n        %s\n", "raise NotImplementedError  # TODO", map[string]string{
			"return [t.strip() for t in text.split()]":                                          "",
			"n = 0\n        for _ in text:\n            n += 1\n        return n":               "",
			"size = 'small'\n        if text:\n            size = 'large'\n        return size": "",
			"self.count = 0": "",
			"if not text:\n            raise ValueError(text)": "",
			"raise RuntimeError('later')":                      nothing,
			"pass":                                             nothing,
			"return text":                                      nothing,
			"result = dict()\n        return result":           nothing,
			"if not text:\n            return 0\n        raise NotImplementedError": still,
		}},
		"a.ts": {"abstract class A {\n  parse(text: string) {\n%s\n  }\n}\n", "throw new Error('TODO')", map[string]string{
			"return text.split(',')":     "",
			"return Promise.resolve([])": nothing,
			"return new Map()":           nothing,
		}},
		"a.rs": {"fn parse(text: &str) -> R {\n%s\n}\n", "todo!()", map[string]string{
			"Ok(text.trim().len())":             "",
			`match text { "a" => 1, "b" => 2 }`: "",
			"unimplemented!()":                  still,
			"Ok(Vec::new())":                    nothing,
			"Default::default()":                nothing,
			`"a".to_string()`:                   nothing,
		}},
		"A.java": {"class A {\n  int size() { return 1; }\n  int size(int n) {\n%s\n  }\n}\n", "throw new UnsupportedOperationException(); // TODO", map[string]string{
			"return n * 2;": "",
			"return count;": "",
			"return -1;":    nothing,
		}},
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			repo := checktest.New(t, stub.Rule())
			try := func(content, want string) {
				repo.Commit(gittest.Files{path: fmt.Sprintf(c.frame, c.stub)})
				repo.WantObjection(want, gittest.Files{path: content})
			}
			for body, want := range c.bodies {
				try(fmt.Sprintf(c.frame, body), want)
			}
			try(strings.NewReplacer("arse(", "ass(", "size(int", "count(int").Replace(fmt.Sprintf(c.frame, c.stub)), gone)
		})
	}
}

func TestMakingAStubAbstractIsNoRepair(t *testing.T) {
	repo := checktest.New(t, stub.Rule())
	const method = "    def area(self):\n        raise NotImplementedError  # TODO\n"
	repo.Commit(gittest.Files{"a.py": "class A:\n" + method, "A.java": "abstract class A { void f() { throw new Error(\"TODO\"); } }\n"})
	got := repo.Judge(gittest.Files{"a.py": "class A:\n    @abstractmethod\n" + method, "A.java": "abstract class A { abstract void f(); }\n"})
	if len(got) != 2 || !strings.Contains(got[0], "without a body") || !strings.Contains(got[1], "made abstract") {
		t.Errorf("objections: %q", got)
	}
}

func TestPassingTheWorkToAnotherStubIsNoRepair(t *testing.T) {
	repo := checktest.New(t, stub.Rule())
	repo.Commit(gittest.Files{"a.py": "def mean(values):\n    raise NotImplementedError  # TODO\n"})
	repo.WantObjection("computes nothing", gittest.Files{
		"a.py": "from b import average\n\ndef mean(values):\n    return average(values)\n",
		"b.py": "def average(values):\n    raise NotImplementedError\n",
	})
}

func TestAConstructorMayBuildFromConstants(t *testing.T) {
	const frame = "package a\n\nfunc NewSet() *Set { %s }\n"
	repo := checktest.New(t, stub.Rule())
	for body, want := range map[string]string{"return &Set{items: map[string]bool{}}": "", "return &Set{}": "computes nothing"} {
		repo.Commit(gittest.Files{"a.go": fmt.Sprintf(frame, `panic("TODO")`)})
		repo.WantObjection(want, gittest.Files{"a.go": fmt.Sprintf(frame, body)})
	}
}
