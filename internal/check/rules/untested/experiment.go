package untested

import (
	"bytes"
	"context"
	"fmt"
	"go/format"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/outline"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// experiment objects to tests that pass although the code no longer works.
func experiment(ctx context.Context, base, head *tree.Tree, findings []check.Finding, lab check.Lab) (objections []string, err error) {
	for _, f := range findings {
		u, err := subject(ctx, base, head, f)
		if err != nil {
			return nil, err
		}
		files := map[string][]byte{}
		for _, name := range u.files {
			src, err := outline.Open(ctx, head, name)
			if tree.Unreadable(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			if content := broken(src); !bytes.Equal(content, src.Content) {
				files[name] = content
			}
		}
		if len(files) == 0 {
			continue
		}
		if ran, passed, err := lab(ctx, files); err != nil {
			return nil, err
		} else if ran && passed {
			objections = append(objections, fmt.Sprintf("%s:%d: the tests still pass when every function is made to do nothing, "+
				"so they check no result of the code, or the verify commands do not run them", f.Path, f.Line))
		}
	}
	return objections, nil
}

// broken returns a file in which each function ends before it does anything.
// The bodies stay, so that every import and variable is still used.
func broken(src *outline.Source) []byte {
	content := slices.Clone(src.Content)
	for _, def := range slices.Backward(src.Definitions) {
		// Without these, a test would fail before it got to check anything.
		setsUp := def.Name == def.Owner || def.Name == "constructor" || def.Name == "init" || def.Name == "new" || strings.HasPrefix(def.Name, "__")
		if def.Lower != nil && !setsUp && !outline.IsTest(def) {
			at, text := exit(src, def.Body)
			content = slices.Insert(content, at, []byte(text)...)
		}
	}
	if syntax.DialectOf(src.Path) == syntax.Go && len(content) > len(src.Content) {
		// A verify command that checks formatting must not be what fails.
		if formatted, err := format.Source(content); err == nil {
			return formatted
		}
	}
	return content
}

// exit returns an early way out of the body at an offset, and its place. Where
// the language allows, it is a quiet return, which only a check of the result notices.
func exit(src *outline.Source, body int) (at int, text string) {
	switch syntax.DialectOf(src.Path) {
	case syntax.Go:
		return body + 1, `defer func() { _ = recover() }(); if true { panic("broken") };`
	case syntax.Python:
		indent := src.Content[bytes.LastIndexByte(src.Content[:body], '\n')+1 : body]
		if len(bytes.TrimSpace(indent)) > 0 {
			return body, "return None; "
		}
		return body, "return None\n" + string(indent)
	case syntax.Rust:
		return body + 1, ` if true { panic!("broken") };`
	case syntax.Java:
		return body + 1, ` if (true) { throw new IllegalStateException("broken"); }`
	default:
		nothing := "undefined"
		if strings.Contains(path.Ext(src.Path), "ts") {
			nothing = "(undefined as never)"
		}
		if src.Content[body] != '{' {
			return body, "Date.now() ? " + nothing + " : "
		}
		return body + 1, " if (Date.now()) return " + nothing + ";"
	}
}
