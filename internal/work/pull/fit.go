package pull

import (
	"strings"
	"unicode/utf8"
)

// fit cuts Markdown to some number of characters. It cuts outside any block, so that the text after it is not swallowed by one.
func fit(text string, most int) string {
	const notice = "\n\n_The rest is cut, to fit the forge's limit._"
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	var blocks openBlocks
	end, offset, length := 0, 0, len(notice)
	for line := range strings.Lines(text) {
		length += utf8.RuneCountInString(line)
		if length > most {
			break
		}
		offset += len(line)
		blocks.read(strings.TrimSpace(line))
		if blocks.none() {
			end = offset
		}
	}
	return strings.TrimSpace(text[:end]) + notice
}

// openBlocks are those that some lines of Markdown have begun and not ended: code, <details> and comments.
type openBlocks struct {
	fence     string
	details   int
	inComment bool
}

func (b *openBlocks) read(line string) {
	switch {
	case b.fence != "":
		if line == b.fence {
			b.fence = ""
		}
	case strings.HasPrefix(line, "```"):
		b.fence = line[:len(line)-len(strings.TrimLeft(line, "`"))]
	case strings.HasPrefix(line, "<details"):
		b.details++
	case strings.HasPrefix(line, "</details"):
		b.details--
	case b.inComment || strings.HasPrefix(line, "<!--"):
		b.inComment = !strings.Contains(line, "-->")
	}
}

func (b *openBlocks) none() bool { return b.fence == "" && b.details <= 0 && !b.inComment }
