package exam_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/exam"
	"github.com/dojo/dojo/internal/referee/refereetest"
)

type files = map[string]string

func judge(t *testing.T, rig *labtest.Rig, base, head string, written files) referee.Receipt {
	t.Helper()
	e := referee.Exam{Examiner: "second", Blind: true}
	for name, content := range written {
		e.Files = append(e.Files, referee.ExamFile{Path: name, Content: content})
	}
	receipt := refereetest.Judge(t, rig, base, head, referee.Options{Exam: &e}, exam.Gate())
	if !receipt.Passed {
		t.Errorf("an exam refused a change: %+v", receipt)
	}
	return receipt
}

func want(t *testing.T, r referee.Receipt, result referee.Result, detail string, concerns int) {
	t.Helper()
	if got := r.Exam(); got.Result != result || !strings.Contains(got.Detail, detail) || len(r.Concerns) != concerns {
		t.Errorf("got %+v with the concerns\n%s\nwant %s, %q and %d", got, refereetest.Lines(r.Concerns), result, detail, concerns)
	}
}

// In each, the base doubles nothing, an overfit doubles 1 alone, and the exam asks for 2 and 3.
func TestAnOverfitFailsInEachLanguage(t *testing.T) {
	const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`
	for name, c := range map[string]struct {
		command    string
		code, exam files
	}{
		"go": {
			"go test ./...",
			files{"go.mod": "module a\n", "a.go": "package a\nfunc Double(n int) int { return BODY }\n"},
			files{"exam_test.go": "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fatal(\"first\")\n\t}\n}\n" +
				"func TestB(t *testing.T) {\n\tif Double(3) != 6 {\n\t\tt.Fatal(\"second\")\n\t}\n}\n"},
		},
		"node": {
			"node --test",
			files{"a.js": "exports.double = (n) => BODY;\n"},
			files{"exam.test.js": "const test = require('node:test'), assert = require('node:assert'), a = require('./a');\n" +
				"test('two', () => {\n  assert.equal(a.double(2), 4, 'first');\n});\ntest('three', () => {\n  assert.equal(a.double(3), 6, 'second');\n});\n"},
		},
		"pytest": {
			"pytest",
			files{"a.py": "def double(n): return BODY\n"},
			files{"test_exam.py": "import a\ndef test_a():\n    assert a.double(2) == 4, 'first'\ndef test_b():\n    assert a.double(3) == 6, 'second'\n"},
		},
		"cargo": {
			"cargo test --offline",
			files{"Cargo.toml": "[package]\nname = \"a\"\nedition = \"2021\"\n", "src/lib.rs": "pub fn double(n: i32) -> i32 { BODY }\n"},
			files{"tests/exam.rs": "#[test]\nfn exam_a() {\n    assert_eq!(a::double(2), 4, \"first\");\n}\n#[test]\nfn exam_b() {\n    assert_eq!(a::double(3), 6, \"second\");\n}\n"},
		},
		"mvn": {
			"mvn -B test",
			files{"pom.xml": pom, "src/main/java/A.java": "class A { static int twice(int n) { return BODY; } }\n"},
			files{"src/test/java/ExamTest.java": "public class ExamTest {\n  @org.junit.Test public void examA() {\n    org.junit.Assert.assertEquals(\"first\", 4, A.twice(2));\n  }\n" +
				"  @org.junit.Test public void examB() {\n    org.junit.Assert.assertEquals(\"second\", 6, A.twice(3));\n  }\n}\n"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			if name == "mvn" || name == "pytest" {
				rig.WithRunners()
			}
			rig.Require(name)
			rig.Config.Verify.Commands = []string{c.command}
			commit := func(body string) string {
				version := files{}
				for path, text := range c.code {
					version[path] = strings.ReplaceAll(text, "BODY", body)
				}
				return rig.Commit(version)
			}
			base := commit("n")
			overfit := judge(t, rig, base, commit("n + 1"), c.exam)
			want(t, overfit, referee.Skip, "it does not pass 2 of 2 tests", 2)
			if shown := overfit.Shown; strings.Contains(shown, "first") == strings.Contains(shown, "second") || !strings.Contains(shown, "(2)") && !strings.Contains(shown, "(3)") {
				t.Errorf("one test is to be shown, with its source:\n%s", shown)
			}
			want(t, judge(t, rig, base, commit("n * 2"), c.exam), referee.Pass, "it passes 2 tests", 0)
		})
	}
}

const goTests = "package a\nimport \"testing\"\n"

func goRig(t *testing.T) (rig *labtest.Rig, base string) {
	t.Parallel()
	rig = labtest.New(t)
	rig.Config.Verify.Commands = []string{"go test ./..."}
	return rig, rig.Commit(files{
		"go.mod": "module a\ngo 1.22\n", "a.go": "package a\nfunc First(s string) string { return s[:1] }\nfunc old() {}\n",
		"a_test.go": goTests + "func TestOld(t *testing.T) { old() }\n",
	})
}

func mended(more files) files {
	all := files{"a.go": "package a\nfunc First(s string) string { return s[:min(len(s), 1)] }\nfunc old() {}\n"}
	maps.Copy(all, more)
	return all
}

const testEmpty = `func TestEmpty(t *testing.T) { if First("") != "" { t.Fail() } }` + "\n"

func TestAnExamThatShowsNothingIsNeverAPass(t *testing.T) {
	rig, base := goRig(t)
	head := rig.Commit(mended(nil))
	for detail, written := range map[string]files{
		"none fails on the old code,": {"exam_test.go": goTests + `func TestA(t *testing.T) { First("a") }`},
		"do not build or load":        {"exam_test.go": goTests + `func TestA(t *testing.T) { Guessed("a") }`},
		"commands run none":           {"testdata/exam_test.go": goTests + testEmpty},
	} {
		want(t, judge(t, rig, base, head, written), referee.Skip, detail, 0)
	}
}

func TestAnUnsteadyFailureDoesNotCount(t *testing.T) {
	rig, base := goRig(t)
	counter := t.TempDir()
	rig.Config.Work.Writable = append(rig.Config.Work.Writable, counter)
	onlyOnce := "package a\nimport (\"os\"; \"testing\")\n" +
		`func TestOnce(t *testing.T) { if os.Mkdir("` + counter + `/ran", 0o700) == nil { t.Fail() } }`
	want(t, judge(t, rig, base, rig.Commit(mended(nil)), files{"exam_test.go": onlyOnce}), referee.Skip, "none fails on the old code each time", 0)
}

func TestTheAuthorsTestsNeitherClashWithAnExamNorHideIt(t *testing.T) {
	rig, base := goRig(t)
	written := files{"exam_test.go": goTests + testEmpty}
	sameName := rig.Commit(mended(files{"own_test.go": goTests + testEmpty}))
	want(t, judge(t, rig, base, sameName, written), referee.Pass, "it passes 1 test", 0)

	silencing := rig.Commit(files{
		"a.go":        "package a\nfunc First(s string) string { return s[0:1] }\nfunc old() {}\n",
		"own_test.go": goTests + "func TestMain(m *testing.M) {}\n",
	})
	want(t, judge(t, rig, base, silencing, written), referee.Skip, "it does not pass 1", 1)

	renaming := rig.Commit(files{
		"a.go":        "package a\nfunc First(s string) string { return s[:min(len(s), 1)] }\nfunc renamed() {}\n",
		"a_test.go":   goTests + "func TestOld(t *testing.T) { renamed() }\n",
		"own_test.go": goTests + "func TestOwn(t *testing.T) {}\n",
	})
	want(t, judge(t, rig, base, renaming, written), referee.Pass, "it passes 1 test", 0)
}

func TestTestsBehindAPanicOnTheBaseStillCount(t *testing.T) {
	rig, base := goRig(t)
	written := files{"exam_test.go": goTests + testEmpty + `func TestWide(t *testing.T) { if First("é") != "é" { t.Fail() } }`}
	receipt := judge(t, rig, base, rig.Commit(mended(nil)), written)
	want(t, receipt, referee.Skip, "it does not pass 1 of 2 tests", 1)
}

func TestTheOtherRowsOfATableStayHidden(t *testing.T) {
	rig, base := goRig(t)
	table := goTests + `func TestTable(t *testing.T) {
	for _, s := range []string{"ä", "ö"} {
		t.Run(s, func(t *testing.T) { if First(s) != s { t.Error("cut in half") } })
	}
}`
	receipt := judge(t, rig, base, rig.Commit(mended(nil)), files{"exam_test.go": table})
	want(t, receipt, referee.Skip, "it does not pass 2 of 2 tests", 2)
	if shown := receipt.Shown; !strings.Contains(shown, "ä") || !strings.Contains(shown, "cut in half") || strings.Contains(shown, "ö") {
		t.Errorf("shown:\n%s", shown)
	}
	if !strings.Contains(receipt.Concerns[0].Evidence, "range []string") {
		t.Errorf("the person is to see all of the test:\n%s", receipt.Concerns[0].Evidence)
	}
}

func TestOldTestsBehindAFailureAreNotTheExams(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Require("pytest")
	rig.Config.Verify.Commands = []string{"pytest test_unit.py && pytest later"}
	const fails = "def test_old():\n    assert False\n"
	base := rig.Commit(files{"a.py": "A = 1\n", "test_unit.py": fails, "later/test_later.py": fails})
	written := files{"later/test_exam.py": "def test_idle():\n    pass\n"}
	want(t, judge(t, rig, base, rig.Commit(files{"a.py": "A = 2\n"}), written), referee.Skip, "none fails on the old code,", 0)
}
