//go:build cgo

package syntax_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/syntax"
)

func TestEveryBreakStillParses(t *testing.T) {
	for name, src := range map[string]string{
		"a.go":   "package a\nimport \"fmt\"\nconst N = 3\nfunc f(n int) (a, b int, _ error) { if n < N { return 1, 2, nil }; return 0, 0, fmt.Errorf(\"x\") }\n",
		"a.py":   "N = 3\nclass A:\n    def f(self, n):\n        'Doc.'\n        if n < N:\n            return True\n        return f'{n}' + ''\ndef g(): return 1\n",
		"a.js":   "const b = require('b'), N = 3;\n(function () { function f(n) { if (n < N) return 'x'; } })();\nexports.g = (n) => n ? 1 : 2;\n",
		"a.ts":   "import b from 'b';\nconst N: 3 = 3;\nexport function f(n: number): string { if (n < N) return 'x'; return ''; }\n",
		"a.rs":   "const N: i32 = 3;\nfn f(n: i32) -> Result<i32, ()> { if n < N { return Ok(1); } Err(()) }\n#[test]\nfn t() { if 1 < 2 {} }\n",
		"A.java": "class A extends B { static int N = 3; A() { super(1); } long f(int n) { if (n < N) return 1; return 2; } }\n",
	} {
		parts, err := syntax.Parts(name, []byte(src))
		if err != nil {
			t.Fatal(name, err)
		}
		var all []string
		for _, part := range parts {
			for _, b := range part.Breaks {
				all = append(all, part.Name+": "+b.What)
				broken := b.Apply([]byte(src))
				if _, err := syntax.Parse(name, broken); err != nil || string(broken) == src {
					t.Errorf("%s, with %s: %v\n%s", name, b.What, err, broken)
				}
			}
		}
		got := strings.Join(all, "\n") + "\n"
		for _, want := range []string{": `3` made `4`", "f: the body of f emptied", "f: a guard dropped", "f: `<` made `<=`"} {
			if strings.Count(got, want+"\n") != 1 {
				t.Errorf("%s: want %q once in:\n%s", name, want, got)
			}
		}
		if strings.Contains(got, "t: ") || strings.HasPrefix(got, ": a string") {
			t.Errorf("%s: a test or an import is broken:\n%s", name, got)
		}
	}
}

func TestTestsAreSplitFromCodeLineForLine(t *testing.T) {
	const src = "fn a() {}\n#[cfg(test)]\nmod tests {\n    fn t() {}\n}\n#[cfg(not(test))]\nfn b() {}\n"
	code, tests := syntax.SplitTests("a.rs", []byte(src))
	if string(code) != "fn a() {}\n\n\n\n\n#[cfg(not(test))]\nfn b() {}\n" || string(tests) != "\n#[cfg(test)] \nmod tests {\n    fn t() {}\n} " {
		t.Errorf("got %q and %q", code, tests)
	}
}

func TestEachKindOfLiteralIsBroken(t *testing.T) {
	for _, c := range [][3]string{
		{"a.py", "A = 0.25", "A = 1.25"},
		{"a.py", "A = 1_000", "A = 1001"},
		{"a.py", "A = 1e3", "A = 1001.0"},
		{"a.js", "const A = 0xff;", "const A = 256;"},
		{"a.js", "const A = /a|b/g;", "const A = /(?!)(?:a|b)/g;"},
		{"a.rs", "const A: u8 = 7u8;", "const A: u8 = 8u8;"},
		{"a.rs", "const A: f32 = 2.0;", "const A: f32 = 3.0;"},
		{"A.java", "class A { long a = 5L; }", "class A { long a = 6L; }"},
		{"A.java", "class A { float a = 0.5f; }", "class A { float a = 1.5f; }"},
		{"a.go", "package a; const A = 0o644", "package a; const A = 421"},
		{"a.go", "package a; type A struct{ B int `json:\"b\"` }", "package a; type A struct{ B int `json:\"bx\"` }"},
	} {
		parts, err := syntax.Parts(c[0], []byte(c[1]))
		if err != nil || len(parts[0].Breaks) != 1 {
			t.Errorf("%s: got %v, %v", c[1], parts, err)
		} else if got := string(parts[0].Breaks[0].Apply([]byte(c[1]))); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}
