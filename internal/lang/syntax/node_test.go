//go:build cgo

package syntax

import (
	"errors"
	"strings"
	"testing"
)

func TestDialectsShareOneTree(t *testing.T) {
	for path, src := range map[string]string{
		"a.go":   "package a\n// note\nfunc half(n int) int { if (n) == 0x10 { return lib.At(\"\\x41\") }; return 0 }",
		"a.py":   "\n# note\ndef half(n: int):\n    if (n) == 1_6: return lib.At('A')",
		"a.js":   "\n// note\nfunction half(n) { if (n === 16.0) return lib.At(`A`) }",
		"a.ts":   "\n// note\nexport function half(n: number): string { switch (n as number) { case 16: return lib.At('A') } }",
		"a.rs":   "\n// note\nfn half(n: &u8) -> u8 { if *n == 16 { lib::At(r#\"A\"#) } else { 0 } }",
		"A.java": "class A {\n// note\nint half(int n) { if (n == 16L) return lib.At(\"A\"); } }",
	} {
		file, err := Parse(path, []byte(src))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		first := func(from *Node, kind Kind) *Node {
			for n := range from.All() {
				if n.Is(kind) {
					return n
				}
			}
			t.Fatalf("%s has no node of kind %d", path, kind)
			return nil
		}
		fn := first(file.Root, Func)
		condition, call := first(fn, If).Kids[0], first(fn, Jump).Kids[0]
		if fn.Text != "half" || fn.Line != 3 || !fn.Kids[0].Kids[0].Is(Name, "n") {
			t.Errorf("%s: the function is %+v", path, fn)
		}
		if !condition.Is(Op, "==") || !condition.Kids[0].Is(Name, "n") || !condition.Kids[1].Is(Number, "16") {
			t.Errorf("%s: the condition is %+v", path, condition)
		}
		if call.Dotted() != "lib.At" || !call.Kids[1].Is(String, "A") {
			t.Errorf("%s: the result is %+v", path, call)
		}
		if len(file.Comments) != 1 || file.Comments[0].Line != 2 {
			t.Errorf("%s: the comments are %+v", path, file.Comments)
		}
	}
}

func TestParseSaysWhyThereIsNoTree(t *testing.T) {
	for _, c := range []struct {
		path, src string
		want      error
	}{
		{"a.rb", "x = 1", ErrLanguage},
		{"a.go", "package", ErrSyntax},
		{"a.py", "def f(:", ErrSyntax},
		{"a.js", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), ErrSyntax},
	} {
		if _, err := Parse(c.path, []byte(c.src)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.path, err, c.want)
		}
	}
}
