package syntax

import (
	"bytes"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A lexicon is what the line scanner knows of a language.
type lexicon struct {
	line   string  // starts a comment that runs to the end of the line
	block  bool    // has /* */ comments
	quotes []quote // longest mark first
	// verbatim is given the source from the start of a line of code. It returns
	// the length of a construct there that the scanner must not look into, or 0.
	verbatim func(src []byte) int
}

// A quote is a kind of string literal.
type quote struct {
	mark string
	long bool // may span lines
	raw  bool // a backslash escapes nothing
}

// scanLines takes a comment for prose only when it starts its line. One that
// follows code may be part of a literal that the scanner does not know.
func (r *reading) scanLines(lex lexicon) bool {
	for at := 0; at < len(r.src); {
		rest := r.src[at:]
		line := firstLine(rest)
		text := bytes.TrimSpace(line)
		n := len(line)
		switch {
		case len(text) == 0:
		case bytes.HasPrefix(text, []byte(lex.line)) && !bytes.HasSuffix(text, []byte(`\`)):
			r.comment(at+bytes.Index(line, text), at+n)
		case lex.block && bytes.HasPrefix(text, []byte("/*")):
			start := bytes.Index(line, text)
			n = start + commentLength(rest[start:])
			if comment := rest[start:n]; !bytes.HasSuffix(comment, []byte("*/")) || bytes.Contains(comment[2:], []byte("/*")) {
				return false // unclosed, or nested in some languages and not in others
			}
			r.comment(at+start, at+n)
		default:
			n = lex.statement(rest)
			r.token(string(bytes.TrimRight(rest[:n], "\r\n")))
		}
		at += n
	}
	return true
}

// statement measures a line of code, with the lines that its strings, comments
// and backslashes carry it on to.
func (lex lexicon) statement(src []byte) int {
	if lex.verbatim != nil {
		if n := lex.verbatim(src); n > 0 {
			return n
		}
	}
	for i := 0; i < len(src); {
		rest := src[i:]
		switch {
		case rest[0] == '\n':
			return i + 1
		case bytes.HasPrefix(rest, []byte("\\\r\n")):
			i += 3
		case rest[0] == '\\':
			i += 2
		case lex.block && bytes.HasPrefix(rest, []byte("/*")):
			i += commentLength(rest)
		case i > 0 && src[i-1] <= ' ' && lex.startsLineComment(rest):
			return i + len(firstLine(rest))
		default:
			i += max(1, lex.literal(rest))
		}
	}
	return len(src)
}

// startsLineComment reports whether src begins with a comment that no backslash carries on to the next line.
func (lex lexicon) startsLineComment(src []byte) bool {
	return bytes.HasPrefix(src, []byte(lex.line)) && !bytes.HasSuffix(firstLine(src), []byte("\\\n"))
}

// literal measures the string at the start of src, or returns 0.
func (lex lexicon) literal(src []byte) int {
	for _, q := range lex.quotes {
		if !bytes.HasPrefix(src, []byte(q.mark)) {
			continue
		}
		for i := len(q.mark); i < len(src); i++ {
			switch {
			case src[i] == '\\' && !q.raw:
				i++
			case src[i] == '\n' && !q.long:
				return 0
			case bytes.HasPrefix(src[i:], []byte(q.mark)):
				return i + len(q.mark)
			}
		}
		return len(src)
	}
	return 0
}

func firstLine(src []byte) []byte {
	if i := bytes.IndexByte(src, '\n'); i >= 0 {
		return src[:i+1]
	}
	return src
}

// through measures src up to the end of the first later line that is just word.
func through(src []byte, word string) int {
	n := len(firstLine(src))
	for line := range bytes.Lines(src[n:]) {
		n += len(line)
		if string(bytes.TrimSpace(line)) == word {
			break
		}
	}
	return n
}

var (
	heredocStart = lazy.New(`(?:^|[^<])<<[-~]?\s*['"\\]?([A-Za-z_][\w-]*)`)
	rubyOpaque   = lazy.New(`%[qQwWirx]?[(\[{<|]|^=begin|^__END__`)
	rawStart     = lazy.New(`\bR"|@\$?"|\b[bc]?r#*"`)
	yamlValue    = lazy.New(`^([\s-]*)(?:[^\s#].*?:\s+[^\s#]|[^\s#-][^:]*$)`)
)

func heredoc(src []byte) int {
	if m := heredocStart.FindSubmatch(firstLine(src)); m != nil {
		return through(src, string(m[1]))
	}
	return 0
}

// rubyLiteral and rawString give up on the rest of the file, having no sure way to find the end.
func rubyLiteral(src []byte) int {
	if rubyOpaque.Match(firstLine(src)) {
		return len(src)
	}
	return heredoc(src)
}

func rawString(src []byte) int {
	if rawStart.Match(firstLine(src)) {
		return len(src)
	}
	return 0
}

func makeBody(src []byte) int {
	if words := bytes.Fields(firstLine(src)); string(words[0]) == "define" || len(words) > 1 && string(words[1]) == "define" {
		return through(src, "endef")
	}
	return 0
}

// yamlScalar measures a value along with the more deeply indented lines that continue it.
func yamlScalar(src []byte) int {
	first := firstLine(src)
	m := yamlValue.FindSubmatch(first)
	if m == nil {
		return 0
	}
	depth := len(m[1])
	if !bytes.Contains(first, []byte(":")) {
		depth -= 2 // an item of a list, which continues under its own first letter
	}
	n, end := len(first), len(first)
	for line := range bytes.Lines(src[n:]) {
		n += len(line)
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if len(line)-len(bytes.TrimLeft(line, " ")) <= max(depth, 0) {
			break
		}
		end = n
	}
	return end
}
