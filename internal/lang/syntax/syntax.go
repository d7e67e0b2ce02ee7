// Package syntax tells a source file's code from its comments. It reads Go with
// the standard library, five more languages with tree-sitter when built with
// cgo, and the rest with a line scanner that takes anything doubtful for code.
package syntax

import (
	"bytes"
	"slices"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Span is the bytes of a file from Start up to End.
type Span struct{ Start, End int }

// Known reports whether the path names a file in a language that can be read.
func Known(path string) bool {
	_, ok := languageOf(path)
	return ok
}

// Parses reports whether a file is in a language that can be read, and has no syntax error.
func Parses(path string, src []byte) bool {
	_, ok := read(path, src)
	return ok
}

// LineComment returns the mark that begins a comment of one line in a file, or "" if none is known.
func LineComment(path string) string {
	lang, _ := languageOf(path)
	if lang.grammar == grammarGo {
		return "//"
	}
	return lang.lexicon.line
}

// Comments returns the lines of comments and docstrings that are written for
// people, in order and without their markers. Lines that tools act on are left out.
func Comments(path string, src []byte) []Span {
	r, _ := read(path, src)
	return r.prose
}

// SameCode reports whether two versions of a file are known to differ in
// nothing but comments, docstrings and insignificant blank space. A comment
// that a tool acts on counts as code.
func SameCode(path string, before, after []byte) bool {
	if bytes.Equal(before, after) {
		return true
	}
	a, ok := read(path, before)
	if !ok {
		return false
	}
	b, ok := read(path, after)
	return ok && slices.Equal(a.code, b.code)
}

// read reports false for an unknown language or a syntax error. The comments
// found in spite of an error are still returned.
func read(path string, src []byte) (*reading, bool) {
	lang, ok := languageOf(path)
	r := &reading{src: src, fences: lang.fences}
	switch {
	case !ok:
		return r, false
	case lang.grammar == grammarGo:
		return r, r.scanGo()
	case lang.grammar != noGrammar && treeSitter:
		return r, r.scanTree(lang.grammar)
	}
	return r, r.scanLines(lang.lexicon)
}

// A reading is a file divided into what machines read and what people read.
type reading struct {
	src   []byte
	code  []string
	prose []Span

	// fences means that the code blocks in doc comments run as tests.
	fences bool
	// inFence and inDoctest mean that the comment being read is in such a block, or in one of Python's examples.
	inFence, inDoctest bool
}

func (r *reading) token(text string) {
	r.code = append(r.code, text)
	r.inFence, r.inDoctest = false, false
}

var (
	marker = lazy.New(`^\s*(?:/[/*][/*!]?|\*+/?|#+|--|[rRuU]?(?:"""|'''))?`)
	// directive matches the text of a comment line that a compiler, linter,
	// bundler, test runner or generator acts on.
	directive = lazy.New(`^(?:[a-z0-9]+:[a-z]|line |export |extern |sys(?:nb)?\s|!|/ ?<|[#@] ?source)` +
		`|^\s*(?:\+[a-z]|import "|want ["\x60]|type:|(?:syntax|escape|check)=|globals? \w+[,:]|<(?:reference|amd)|/// )` +
		`|^\s*(?:eslint|[jt]s[hl]int|oxlint|shellcheck|hadolint|yamllint|clang-(?:format|tidy)|pragma|noinspection|falls? ?through\W*$)` +
		`|\b(?:pylint|mypy|pyright|ruff|flake8|fmt|isort|yapf|cython|rubocop|typed|frozen_string_literal|swiftlint|renovate|` +
		`yaml-language-server|CHECKSTYLE|dojo):` +
		`|(?i:\b(?:noqa|nolint|nosec|nosonar|nopmd|nosemgrep))|coding[:=]|\b(?:istanbul|[cv]8|prettier|biome|deno-lint)[ -]ignore` +
		`|@(?:ts-|jsx|flow|vite|jest-|generated|license|preserve|internal|deprecated|import\b)|@\w+\s*\{[^@]|__[A-Z_]+__\s*$|` +
		`webpack[A-Z]|LCOV_|DO NOT EDIT`)
)

// comment sorts the lines of one comment into prose and code.
func (r *reading) comment(start, end int) {
	// Only Rust's doc comments, which have a third character in their marker, hold tests.
	tested := r.fences && end-start > 2 && bytes.ContainsAny(r.src[start+2:start+3], "/*!")
	for line := range bytes.Lines(r.src[start:end]) {
		from := start + len(marker.Find(line))
		start += len(line)
		text := bytes.TrimRight(r.src[from:start], " \t\r\n")
		for _, closer := range []string{"*/", `"""`, "'''"} {
			text = bytes.TrimSuffix(text, []byte(closer))
		}
		words := bytes.TrimSpace(text)
		fence := tested && (bytes.HasPrefix(words, []byte("```")) || bytes.HasPrefix(words, []byte("~~~")))
		r.inFence = r.inFence != fence
		r.inDoctest = len(words) > 0 && (r.inDoctest || bytes.HasPrefix(words, []byte(">>>")))
		switch {
		case len(words) == 0:
		case fence, r.inFence, r.inDoctest, tested && bytes.HasPrefix(text, []byte("     ")), directive.Match(text):
			r.code = append(r.code, string(bytes.TrimRight(line, " \t\r\n")))
		default:
			r.prose = append(r.prose, Span{from, from + len(text)})
		}
	}
}
