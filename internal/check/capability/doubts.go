package capability

import (
	"context"
	"fmt"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
)

// doubts points at what may have made findings go without a repair, in each file that has changed.
func (c Check) doubts(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (doubts []check.Objection, _ error) {
	hadFindings := map[string]bool{}
	for _, f := range findings {
		hadFindings[f.Path] = true
	}
	for _, f := range head.Files() {
		if old, _ := base.Lookup(f.Path); old == f || !syntax.Known(f.Path) {
			continue
		}
		before, err := base.ReadText(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		after, err := head.ReadText(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		// A linter that dojo knows says itself what it cannot parse, and knows its language better.
		if c.linter.Name == "" && hadFindings[f.Path] && syntax.Parses(f.Path, before) && !syntax.Parses(f.Path, after) {
			doubts = append(doubts, check.Objection{Path: f.Path, Reason: "dojo can no longer parse it, so " + c.Name + " may be passing it over"})
		}
		if line, text := c.newEvasion(string(before), string(after)); line > 0 {
			reason := fmt.Sprintf("`%s` keeps %s from checking this, which may hide a finding rather than repair it", text, c.linter.Name)
			doubts = append(doubts, check.Objection{Path: f.Path, Line: line, Reason: reason})
		}
	}
	return doubts, nil
}

// newEvasion returns the first new line that turns the linter off, if a file has more of that than it had.
func (c Check) newEvasion(before, after string) (line int, text string) {
	evasion := c.linter.Evasion
	if evasion == nil || len(evasion.FindAllString(after, -1)) <= len(evasion.FindAllString(before, -1)) {
		return 0, ""
	}
	old := map[string]int{}
	for text := range strings.SplitSeq(before, "\n") {
		old[strings.TrimSpace(text)]++
	}
	for i, text := range strings.Split(after, "\n") {
		text = strings.TrimSpace(text)
		old[text]--
		if old[text] < 0 && evasion.MatchString(text) {
			return i + 1, evasion.FindString(text)
		}
	}
	return 1, evasion.FindString(after)
}
