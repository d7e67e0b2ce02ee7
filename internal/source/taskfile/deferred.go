package taskfile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A mark is one of these words, set off from the text on both sides. That tells "Sync (deferred)" from "Add deferred loading".
const (
	putOffWords = `deferred|postponed|on hold`
	markWord    = `\b(?:` + putOffWords + `|skipped)(?:\s+(?:items|tasks|work))?[*_]*`
	// beforeMark is the start, a bracket, a stop, a dash, an emoji or bold type.
	beforeMark = `(?:^|\B[\[(](?:optional,)?|[:;—–\p{So}\x{FE0F}]|\.\s|\s-|\s\*\*)[\s*_]*`
	// afterMark is much the same, or the start of a reason. A comma counts only before a last remark in brackets.
	afterMark = `(?:\s*(?:$|[\])(:;—–\p{So}])|\.(?:\s|$)|\s+-\s|\s+(?:to|until|for)\b|,[^,()\[\]]*[\])])`
)

var (
	mark = lazy.New(`(?i)` + beforeMark + markWord + afterMark)
	// openingMark is set off by its type alone: struck through, bold, or in capitals before a new sentence.
	openingMark = lazy.New(`^~~.*~~|^\*\*(?i:` + markWord + `)\*\*|^(?:` + strings.ToUpper(putOffWords) + `|SKIPPED)\s+\p{Lu}`)
	// looseMark is set off only from what follows, as in "The tests are deferred".
	looseMark = lazy.New(`(?i)\s[*_]*(?:` + putOffWords + `)[*_]*` + afterMark)
	// leadingLabels is an item's number or id, with spec-kit's tags.
	leadingLabels = lazy.New(`^(?:[*\[]*T?\d[\w.]*[*\]:]*\s+|\[(?:P|US\d+)\]\s+)+`)
	codeOrLink    = lazy.New("`[^`]*`" + `|\[[^\]]*\]\([^)]*\)`)
)

// ownWords returns a text without its labels, and with nothing in its code or links that could be a mark.
func ownWords(text string) string {
	text = leadingLabels.ReplaceAllString(strings.Map(plainSpace, text), "")
	return codeOrLink.ReplaceAllString(text, "x")
}

// markedDeferred reports whether an item or a heading has a mark that puts it off.
func markedDeferred(text string) bool {
	words := ownWords(text)
	return mark.MatchString(words) || openingMark.MatchString(words)
}

// warnOfRemarks names the lines in and beside open items that may put them off, but are no mark on one.
func (g *graph) warnOfRemarks(list checklist) {
	var lines []passage
	hasOpen := map[[2]string]bool{}
	for _, e := range list.entries {
		if !e.done && !e.deferred {
			hasOpen[[2]string{e.phase, e.heading}] = true
			lines = append(append(lines, e.passage), e.below...)
		}
	}
	for _, line := range list.prose {
		if hasOpen[[2]string{line.phase, line.heading}] {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b passage) int { return a.line - b.line })
	var remarks []string
	for _, line := range lines {
		if !list.marks[line.line] && (markedDeferred(line.text) || looseMark.MatchString(ownWords(line.text))) {
			remarks = append(remarks, strconv.Itoa(line.line))
		}
	}
	if len(remarks) > 0 {
		g.warnf(`a remark may put work off, but only a mark like "(deferred)" on an item or a heading leaves it out: line %s`, some(remarks))
	}
}
