package markdown

import (
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

var (
	fileDirective = lazy.New(`^\s*\.\. (?:\|[^|]+\| )?(?:include|literalinclude|image|figure)::\s+(\S+)\s*$`)
	fileRole      = lazy.New(":(doc|download):`(?:[^`<]*<([^`>]+)>|([^`<\\s]+))`")
	// opensLiteral matches a line under which indented text is shown as it is, or is a comment.
	opensLiteral = lazy.New(`^\s*(?:\.\. (?:code|code-block|sourcecode|parsed-literal|raw)::.*|(?:[^.\s].*)?::|\.\.|\.\. [^:]*)\s*$`)
)

// FileReferences lists the files that a reStructuredText document includes,
// shows or links to with a directive or a role. That of :doc: has the Text "doc".
func FileReferences(src string) []Link {
	var links []Link
	literal := -1 // the indentation of the line that opened a literal block
	at, number := 0, 0
	for raw := range strings.Lines(src) {
		line := plaintext.Trim(raw)
		at, number = at+len(raw), number+1
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if strings.TrimSpace(line) == "" || literal >= 0 && indent > literal {
			continue
		}
		add := func(start, end int, text string) {
			span := Span{at - len(line) + start, at - len(line) + end}
			links = append(links, Link{Dest: line[start:end], Span: span, Line: number, At: span.Start, Text: text})
		}
		literal = -1
		if !strings.Contains(line, ":") && !strings.HasPrefix(line[indent:], "..") {
			continue
		}
		if m := fileDirective.FindStringSubmatchIndex(line); m != nil {
			add(m[2], m[3], "")
		} else if opensLiteral.MatchString(line) {
			literal = indent
		}
		for _, m := range fileRole.FindAllStringSubmatchIndex(line, -1) {
			inCode := literal == indent || strings.Count(line[:m[0]], "``")%2 == 1
			if !inCode || strings.HasSuffix(strings.TrimSpace(line), "::") {
				add(max(m[4], m[6]), max(m[5], m[7]), line[m[2]:m[3]])
			}
		}
	}
	return links
}
