package outline

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A Size is an amount of source text.
type Size struct {
	// Lines counts the lines that are neither blank nor only a comment.
	Lines int
	// Code and Comments count the bytes of each kind of line, less indentation.
	Code, Comments int
}

// A Summary is what can be learned about a file without parsing it.
type Summary struct {
	Size
	// Suspect means that a function may have a [Gap].
	Suspect bool
	// Tests means that the file holds Rust tests, or imports Go's testing package.
	Tests bool
	// Constrained means that it has a Go build constraint.
	Constrained bool
	// Huge means that the file is passed over.
	Huge bool
}

// Scan measures a source file without parsing it. If the file is huge, binary, minified or deeply
// nested, the error is a [tree.UnreadableError].
func Scan(ctx context.Context, t *tree.Tree, name string) (Summary, error) {
	const largest = 1 << 20
	summary, err := tree.Derive(ctx, t, name, "summary "+path.Ext(name), func(content []byte) (Summary, error) {
		if len(content) > largest {
			return Summary{Huge: true}, nil
		}
		lines := split(name, content)
		summary := Summary{Size: measure(lines), Suspect: suspect(content, lines)}
		for _, l := range lines {
			summary.Constrained = summary.Constrained || bytes.HasPrefix(l.text, []byte("//go:build "))
			summary.Tests = summary.Tests || bytes.HasPrefix(l.text, []byte("#[")) && testMark.Match(l.text) ||
				string(bytes.TrimPrefix(l.text, []byte("import "))) == `"testing"`
		}
		return summary, nil
	})
	if summary.Huge {
		err = &tree.UnreadableError{Path: name, Reason: errors.New("it is too large to have been written by hand")}
	}
	return summary, err
}

// A line is classed without a parse. That is good enough to count and to filter, but not to report a finding.
type line struct {
	text []byte // trimmed
	code bool
}

func split(name string, content []byte) []line {
	python := syntax.DialectOf(name) == syntax.Python
	lines := make([]line, 0, bytes.Count(content, []byte("\n"))+1)
	var inComment, inString bool
	for text := range bytes.Lines(plaintext.Trim(content)) {
		text = bytes.TrimSpace(text)
		starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
		var comment bool
		if python {
			docstring := !inString && (starts(`"""`) || starts(`r"""`)) || inComment
			inString = inString != (bytes.Count(text, []byte(`"""`))%2 == 1)
			comment, inComment = docstring || starts("#"), docstring && inString
		} else {
			block := inComment || starts("/*")
			comment, inComment = block || starts("//"), block && !bytes.Contains(text, []byte("*/"))
		}
		lines = append(lines, line{text, len(text) > 0 && !comment})
	}
	return lines
}

func measure(lines []line) (size Size) {
	for _, l := range lines {
		if l.code {
			size.Lines++
			size.Code += len(l.text)
		} else {
			size.Comments += len(l.text)
		}
	}
	return size
}

func hasNote(text []byte) bool {
	words := []string{"TODO", "FIXME", "todo", "Todo"}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

var (
	opensBody  = lazy.New(`(?:\)|=>|->).*[{:]\s*(?:(?://|#).*)?$|=>\s*\{|^\{$`)
	opensOther = lazy.New(`^(?:\}\s*)?(?:if|elif|else|for|while|switch|match|case|catch|except|try|with)\b`)
	idleLine   = lazy.New(`^(?:\}|pass\b|\.\.\.|return\b|Ok\(|None\b|true\b|false\b|\d|vec!|\w+::(?:new|default)\(|(?:let )?_ =)`)
	inlineBody = lazy.New(`\{\s*(?:return\b[^/]*)?/\*|:\s*(?:pass|\.\.\.|return\b.*)\s*#`)
)

// suspect sifts out the many notes that stand in the midst of working code.
func suspect(content []byte, lines []line) bool {
	if !hasNote(content) {
		return false
	}
	for i, l := range lines {
		if !hasNote(l.text) || !noteWord.Match(l.text) {
			continue
		}
		before, after := nearestCode(slices.Backward(lines[:i]), 2), nearestCode(slices.All(lines[i:]), 4)
		for _, text := range slices.Concat(before, after) {
			if unimplemented.Match(text) || failsWithNote.Match(text) {
				return true
			}
		}
		opens := func(text []byte) bool { return opensBody.Match(text) && !opensOther.Match(text) }
		isIdle := func(n int) bool { return n < len(after) && idleLine.Match(after[n]) }
		inIdleBody := isIdle(0) && slices.ContainsFunc(before, opens)
		onIdleFunction := l.code && (inlineBody.Match(l.text) || opens(l.text) && isIdle(1))
		if inIdleBody || onIdleFunction {
			return true
		}
	}
	return false
}

func nearestCode(lines iter.Seq2[int, line], n int) (code [][]byte) {
	for _, l := range lines {
		if l.code {
			code = append(code, l.text)
			if len(code) == n {
				break
			}
		}
	}
	return code
}
