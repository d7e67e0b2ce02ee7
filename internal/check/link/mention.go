package link

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Mention is something that a document writes as code: a symbol, a command or a file.
type Mention struct {
	Text        string
	Start, Line int
}

var past = lazy.New(`\b(?:formerly|previous(?:ly)?|used to be|no longer|removed|renamed|replace[sd]|dropped|deprecat\w+` +
	`|obsolete|legacy|older|migrat(?:e|ing) (?:from|to)|migration|upgrading|breaking|changelog|version(?:changed|added|removed)` +
	`|(?:before|until|prior to|since|in) (?:version |v)?\d+\.\d+|planned|proposed)\b`)

// Current drops the mentions whose paragraph or headings say that they are not about the present.
func Current(ctx context.Context, t *tree.Tree, name string, mentions []Mention) ([]Mention, error) {
	if len(mentions) == 0 {
		return nil, nil
	}
	return tree.Derive(ctx, t, name, fmt.Sprint("current ", mentions), func(src []byte) ([]Mention, error) {
		lines := slices.Collect(markdown.Lines(string(src)))
		return slices.DeleteFunc(slices.Clone(mentions), func(m Mention) bool {
			i, ok := slices.BinarySearchFunc(lines, m.Line, func(l markdown.Line, n int) int { return l.Number - n })
			return !ok || past.MatchString(strings.ToLower(strings.Join(lines[i].Headings[:], " ")+" "+around(lines, i)))
		}), nil
	})
}

var item = lazy.New(`^\s*(?:[-*+] |\d+\. |\|)`)

// around returns the paragraph, list item or table row that a line is in, with
// the line that introduces it if it is fenced or indented.
func around(lines []markdown.Line, at int) string {
	blank := func(i int) bool { return strings.TrimSpace(lines[i].Text) == "" }
	first, last := at, at
	for first > 0 && !blank(first-1) && !item.MatchString(lines[first].Text) {
		first--
	}
	for last+1 < len(lines) && !blank(last+1) && !item.MatchString(lines[last+1].Text) {
		last++
	}
	if first > 1 && blank(first-1) && (lines[first].Fenced || strings.HasPrefix(lines[first].Text, " ")) {
		first -= 2
	}
	var text strings.Builder
	for _, l := range lines[first : last+1] {
		text.WriteString(l.Text + " ")
	}
	return text.String()
}
