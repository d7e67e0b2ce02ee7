//go:build cgo

package proof_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/refereetest"
)

// In a compiled language a test of a new function does not build on the old code, so a break has to build and be caught.
func TestANewFunctionInEachLanguage(t *testing.T) {
	const pom = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`
	for name, c := range map[string]struct {
		command string
		// Each of files has a place for the new function, for a new test or for both.
		files                    files
		function, checks, merely string
	}{
		"go": {
			"go test ./...",
			files{"go.mod": "module a\n", "a.go": "package a\nfunc One() int { return 1 }\nFUNCTION", "a_test.go": "package a\nimport \"testing\"\nfunc TestOne(t *testing.T) { One() }\nTEST"},
			"func Half(n int) (int, error) { return n / 2, nil }", "func TestHalf(t *testing.T) { if n, _ := Half(8); n != 4 { t.Fail() } }", "func TestHalf(t *testing.T) { Half(8) }",
		},
		"node": {
			"node --test",
			files{"a.js": "exports.one = () => 1;\nFUNCTION", "a.test.js": "const test = require('node:test'), assert = require('node:assert'), a = require('./a');\ntest('one', () => { a.one(); });\nTEST"},
			"exports.half = (n) => n / 2;", "test('half', () => { assert.equal(a.half(8), 4); });", "test('half', () => { a.half(8); });",
		},
		"cargo": {
			"cargo test --offline --lib",
			files{"Cargo.toml": "[package]\nname = \"a\"\nedition = \"2021\"\n", "src/lib.rs": "pub fn one() -> i32 { 1 }\nFUNCTION\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() { super::one(); }\nTEST\n}\n"},
			"pub fn half(n: i32) -> i32 { n / 2 }", "#[test]\nfn half() { assert_eq!(super::half(8), 4); }", "#[test]\nfn half() { super::half(8); }",
		},
		"mvn": {
			"mvn -B test",
			files{"pom.xml": pom, "src/main/java/A.java": "class A {\nFUNCTION\n}\n", "src/test/java/ATest.java": "public class ATest {\n@org.junit.Test public void one() { new A(); }\nTEST\n}\n"},
			"static int half(int n) { return n / 2; }", "@org.junit.Test public void half() { org.junit.Assert.assertEquals(4, A.half(8)); }", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			if name == "mvn" {
				rig.WithRunners()
			}
			rig.Require(name)
			rig.Config.Verify.Commands = []string{c.command}
			commit := func(function, test string) string {
				version := files{}
				for path, text := range c.files {
					version[path] = strings.NewReplacer("FUNCTION", function, "TEST", test).Replace(text)
				}
				return rig.Commit(version)
			}
			base := commit("", "")
			story{grade: referee.Proven, says: "emptied"}.check(t, refereetest.Judge(t, rig, base, commit(c.function, c.checks), referee.Options{}))
			if c.merely != "" {
				story{grade: referee.Unproven, says: "is broken"}.check(t, refereetest.Judge(t, rig, base, commit(c.function, c.merely), referee.Options{}))
			}
		})
	}
}

func TestARenameAndAFixInACompiledLanguage(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Config.Verify.Commands = []string{"go test ./..."}
	commit := func(name, operator, more string) string {
		return rig.Commit(files{
			"go.mod":    "module a\n",
			"a.go":      fmt.Sprintf("package a\nfunc %s(n int) bool {\n\treturn n %s 50\n}\n", name, operator),
			"a_test.go": fmt.Sprintf("package a\nimport \"testing\"\nfunc TestLarge(t *testing.T) { if !%s(90) { t.Fail() } }\n%s", name, more),
		})
	}
	base := commit("Free", ">", "")
	head := commit("IsFree", ">=", "func TestEdge(t *testing.T) { if !IsFree(50) { t.Fail() } }\n")
	story{grade: referee.Proven, tests: "TestEdge fail"}.check(t, refereetest.Judge(t, rig, base, head, referee.Options{}))
}

func TestAFunctionThatIsOnlyExported(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Require("node")
	rig.Config.Verify.Commands = []string{"node --test"}
	const code = "function one() { return 1; }\nfunction two() { return 2; }\nmodule.exports = { %s };\n"
	const tests = "const test = require('node:test'), assert = require('node:assert'), a = require('./a');\ntest('one', () => { a.one(); });\n"
	base := rig.Commit(files{"a.js": fmt.Sprintf(code, "one"), "a.test.js": tests})
	head := rig.Commit(files{"a.js": fmt.Sprintf(code, "one, two"), "a.test.js": tests + "test('two', () => assert.equal(a.two(), 2));\n"})
	story{grade: referee.Unproven, says: "no way to break"}.check(t, refereetest.Judge(t, rig, base, head, referee.Options{}))
}

func TestAFixWithATestInsideItsFile(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.Require("cargo")
	rig.Config.Verify.Commands = []string{"cargo test --offline --lib"}
	const lib = "pub fn free(n: i32) -> bool { n %s 50 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn edge() { assert!(super::free(%d)); }\n}\n"
	commit := func(operator string, n int) string {
		return rig.Commit(files{"Cargo.toml": "[package]\nname = \"a\"\nedition = \"2021\"\n", "src/lib.rs": fmt.Sprintf(lib, operator, n)})
	}
	red := commit(">", 50)
	story{grade: referee.Proven}.check(t, refereetest.Judge(t, rig, red, commit(">=", 50), referee.Options{}))
	story{grade: referee.Refused, remarks: "failure-hidden src/lib.rs:6"}.check(t, refereetest.Judge(t, rig, red, commit(">", 51), referee.Options{}))
}

func TestADoctestIsPartOfTheCode(t *testing.T) {
	t.Parallel()
	rig := labtest.New(t)
	rig.WithRunners()
	rig.Config.Verify.Commands = []string{"pytest --doctest-modules"}
	const function = "def f%d():\n    '''\n    >>> f%[1]d()\n    %[1]d\n    '''\n    return %[1]d\n"
	base := rig.Commit(files{"a.py": fmt.Sprintf(function, 1)})
	head := rig.Commit(files{"a.py": fmt.Sprintf(function, 1) + fmt.Sprintf(function, 2)})
	story{grade: referee.Unproven}.check(t, refereetest.Judge(t, rig, base, head, referee.Options{}))
}

func TestUpgrade(t *testing.T) {
	manifest := func(version, left string) string {
		return fmt.Sprintf(`{"name": "app", "version": %q, "dependencies": {"left": "file:vendor/%s", "right": "file:vendor/right"}}`, version, left)
	}
	install := []string{"npm install --offline --no-audit --no-package-lock"}
	for name, c := range map[string]struct {
		setup []string
		story
	}{
		"it moves":                             {install, story{change: files{"package.json": manifest("1.0.0", "left2")}, request: "Upgrade left", grade: referee.Proven, says: "`left` moved"}},
		"only the project's own version moves": {install, story{change: files{"package.json": manifest("2.0.0", "left1")}, grade: referee.Unproven, says: "No dependency has moved"}},
		"another one moves":                    {install, story{change: files{"package.json": manifest("1.0.0", "left2")}, request: "Upgrade right", grade: referee.Unproven, says: "right"}},
		"the title gives a version":            {install, story{change: files{"package.json": manifest("1.0.0", "left2")}, request: "Upgrade right@2.0.", grade: referee.Unproven, says: "right"}},
		"one of two moves":                     {install, story{change: files{"package.json": manifest("1.0.0", "left2")}, request: "Upgrade left and right", grade: referee.Proven, remarks: "also names right"}},
		"it breaks a test":                     {install, story{change: files{"package.json": manifest("1.0.0", "left3")}, grade: referee.Refused, remarks: "failure a.test.js:2: newly failing"}},
		"the setup installs something else": {
			[]string{"mkdir -p node_modules && cp -R vendor/left1 node_modules/left"},
			story{change: files{"package.json": manifest("1.0.0", "left2")}, grade: referee.Unproven, says: "does not install left", final: true},
		},
		"nothing installs it": {
			[]string{}, story{
				base: files{"node_modules/left/index.js": "module.exports = 1;"}, change: files{"package.json": manifest("1.0.0", "left3")},
				grade: referee.Unproven, says: "verify.setup", final: true,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require("npm")
			rig.Config.Verify.Setup, rig.Config.Verify.Commands = c.setup, []string{"node --test a.test.js"}
			rig.Write(c.base)
			for folder, value := range map[string]string{"left1": "1", "left2": "2 - 1", "left3": "3", "right": "0"} {
				rig.Write(files{"vendor/" + folder + "/index.js": "module.exports = " + value + ";", "vendor/" + folder + "/package.json": `{"name": "` + folder + `"}`})
			}
			base := rig.Commit(files{
				"package.json": manifest("1.0.0", "left1"),
				"a.test.js":    "const test = require('node:test'), assert = require('node:assert');\ntest('left', () => assert.equal(require('left'), 1));\n",
			})
			c.check(t, refereetest.Judge(t, rig, base, rig.Commit(c.change), referee.Options{Kind: referee.Upgrade, Request: c.request}))
		})
	}
}
