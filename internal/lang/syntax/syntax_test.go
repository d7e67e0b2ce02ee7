package syntax

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSameCode(t *testing.T) {
	const same, differs = true, false
	tests := []struct {
		name, path, before, after string
		want                      bool
	}{
		{"comment", "a.go", "package a\n// See x/y.go.\nvar A = 1\n", "package a\n\n/* See\nx/z.go. */\nvar A =   1 // one\n", same},
		{"CRLF", "a.go", "package a\r\n/* a\r\nb */\r\nvar A = 1\r\n", "package a\r\n/* a\r\nc */\r\nvar A = 1\r\n", same},
		{"value", "a.go", "package a\nvar A = 1\n", "package a\nvar A = 2\n", differs},
		{"string", "a.go", "package a\nvar A = `\n// a\n`\n", "package a\nvar A = `\n// b\n`\n", differs},
		{"build tag", "a.go", "package a\n", "//go:build never\n\npackage a\n", differs},
		{"embed", "a.go", "package a\n//go:embed a/b\nvar A string\n", "package a\n//go:embed a/c\nvar A string\n", differs},
		{"nolint", "a.go", "package a\nvar A = 1\n", "package a\nvar A = 1 //nolint\n", differs},
		{"preamble", "a.go", "package a\n// int n = 1;\nimport \"C\"\n", "package a\n// int n = 2;\nimport \"C\"\n", differs},
		{"detached preamble", "a.go", "package a\n// int n;\nimport \"C\"\n", "package a\n// int n;\n\nimport \"C\"\n", differs},
		{"output", "a_test.go", "package a\nfunc Example() {\n// Output:\n// 1\n}\n", "package a\nfunc Example() {\n// Output:\n// 2\n}\n", differs},
		{"syntax error", "a.go", "package a\nfunc {\n// a\n", "package a\nfunc {\n// b\n", differs},

		{"comment", "a.py", "# a\nx = 1\n", "# b\n\nx = 1\n", same},
		{"only a comment", "a.py", "# a\n", "# b\n", same},
		{"docstring", "a.py", "def f():\n    \"\"\"A.\"\"\"\n    return 1\n", "def f():\n    \"\"\"B.\n\n    C.\n    \"\"\"\n    return 1\n", treeSitter},
		{"docstring as the body", "a.py", "def f():\n    \"\"\"A.\"\"\"\n", "def f():\n", differs},
		{"f-string", "a.py", "def f():\n    f\"{a()}\"\n    pass\n", "def f():\n    f\"{b()}\"\n    pass\n", differs},
		{"doctest", "a.py", "\"\"\"A.\n\n>>> f()\n1\n\"\"\"\n", "\"\"\"A.\n\n>>> f()\n2\n\"\"\"\n", differs},
		{"indentation", "a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", differs},
		{"string", "a.py", "x = \"\"\"\n# a\n\"\"\"\n", "x = \"\"\"\n# b\n\"\"\"\n", differs},
		{"type comment", "a.py", "x = 1\n", "x = 1  # type: ignore\n", differs},

		{"comment", "a.js", "/**\n * See a/b.js\n */\nf()\n", "/**\n * See a/c.js\n */\nf()\n", same},
		{"template", "a.js", "f(`\n// a\n`)\n", "f(`\n// b\n`)\n", differs},
		{"line break after return", "a.js", "function f() { return 1 }\n", "function f() { return\n1 }\n", differs},
		{"ts-ignore", "a.ts", "f()\n", "// @ts-ignore\nf()\n", differs},
		{"comment", "a.tsx", "// a\nconst a = <b>c</b>\n", "// b\nconst a = <b>c</b>\n", same},
		{"doc comment", "a.rs", "/// See a/b.rs\nfn f() {}\n", "/// See a/c.rs\nfn f() {}\n", same},
		{"doctest", "a.rs", "/// ```\n/// f(1);\n/// ```\nfn f() {}\n", "/// ```\n/// f(2);\n/// ```\nfn f() {}\n", differs},
		{"comment", "A.java", "/** A. */\nclass A {}\n", "/** B. */\nclass A {}\n", same},

		{"comment", "a.sh", "#!/bin/sh\n# don't\necho 'a'\n", "#!/bin/sh\n# do\n\necho 'a'\n", same},
		{"shebang", "a.sh", "#!/bin/sh\n", "#!/bin/bash\n", differs},
		{"heredoc", "a.sh", "cat <<EOF\n# a\nEOF\n", "cat <<EOF\n# b\nEOF\n", differs},
		{"after a heredoc", "a.sh", "cat <<EOF\nit's\nEOF\n# a\n", "cat <<EOF\nit's\nEOF\n# b\n", same},
		{"string", "a.sh", "echo '\n# a\n'\n", "echo '\n# b\n'\n", differs},
		{"continued line", "a.sh", "rm a \\\n b\n", "rm a \\\n# c\n b\n", differs},
		{"comment", "a.yml", "a:\n  # b\n  - c: it's\n    # d\n    e: 1\n", "a:\n  # x\n  - c: it's\n    # y\n    e: 1\n", same},
		{"block scalar", "a.yml", "a: |\n  # b\n", "a: |\n  # c\n", differs},
		{"block scalar in a list", "a.yml", "- |\n  # b\n", "- |\n  # c\n", differs},
		{"string", "a.toml", "a = '''\n# b\n'''\n", "a = '''\n# c\n'''\n", differs},
		{"comment", "Makefile", "# a\nall:\n\ttrue\n", "# b\nall:\n\ttrue\n", same},
		{"define", "Makefile", "define A\n# a\nendef\n", "define A\n# b\nendef\n", differs},
		{"comment", "a.c", "/* a */\nint a;\n", "// b\nint a;\n", same},
		{"swallowed line", "a.c", "// a\nint a;\n", "// a \\\nint a;\n", differs},
		{"raw string", "a.cc", "auto a = R\"(\n// a\n)\";\n", "auto a = R\"(\n// b\n)\";\n", differs},
		{"unknown language", "a.xyz", "# a\n", "# b\n", differs},
	}
	for _, tt := range tests {
		t.Run(tt.path+"/"+tt.name, func(t *testing.T) {
			if got := SameCode(tt.path, []byte(tt.before), []byte(tt.after)); got != tt.want {
				t.Errorf("SameCode(%q, %q) = %v", tt.before, tt.after, got)
			}
		})
	}
}

func TestCommentsAreProseOnly(t *testing.T) {
	for path, src := range map[string]string{
		"a.go": "package a\r\n//go:generate no\r\n// one\r\nvar A = \"// no\" /* two*/\r\n",
		"a.ts": "/**\n * one\n */\nconst a = '// no'\n// eslint-disable\n// two\n",
		"a.rs": "//! one\n/// ```\n/// no\n/// ```\n/// two\nfn f() {}\n",
		"a.sh": "#!/bin/sh\n# one\necho '# no'\n  # two",
	} {
		var got []string
		for _, s := range Comments(path, []byte(src)) {
			got = append(got, src[s.Start:s.End])
		}
		if diff := cmp.Diff([]string{" one", " two"}, got); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}
