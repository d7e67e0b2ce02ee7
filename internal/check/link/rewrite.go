package link

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Rewrite is a document before and after a change that is said to bring it up to date.
type Rewrite struct{ Before, After string }

// RewriteOf reads a document in both trees.
func RewriteOf(ctx context.Context, base, head *tree.Tree, name string) (Rewrite, error) {
	before, err := base.Read(ctx, name)
	if err != nil {
		return Rewrite{}, err
	}
	after, err := head.Read(ctx, name)
	return Rewrite{string(before), string(after)}, err
}

var (
	sentenceEnd = lazy.New(`[.!?]\s+|\r?\n`)
	htmlComment = lazy.New(`(?s)<!--.*?-->`)
)

// sentences cuts the text that readers see at full stops and line breaks.
func sentences(text string) []string {
	return sentenceEnd.Split(htmlComment.ReplaceAllString(text, ""), -1)
}

// Added returns the sentences that the change brought.
func (r Rewrite) Added() []string { return Without(sentences(r.After), sentences(r.Before)) }

// Objections judges findings whose keys are stale terms, as a [check.Judge] does.
func (r Rewrite) Objections(findings []check.Finding) []string {
	var terms, reasons []string
	for _, f := range findings {
		terms = append(terms, f.Key)
	}
	for _, term := range terms {
		reasons = append(reasons, r.object(term, terms))
	}
	return reasons
}

func (r Rewrite) object(term string, all []string) string {
	exact := lazy.New(`(?:^|[^\w/-])` + regexp.QuoteMeta(term) + `(?:$|[^\w:-]|:\W)`)
	asked := len(slices.DeleteFunc(slices.Clone(all), func(other string) bool { return other != term }))
	if len(exact.FindAllString(r.Before, -1))-len(exact.FindAllString(r.After, -1)) < asked {
		return term + " is still there, only silenced, hidden or explained away: correct it"
	}
	var own, others []string
	for _, s := range Without(sentences(r.Before), sentences(r.After)) {
		if slices.ContainsFunc(all, func(stale string) bool { return strings.Contains(s, stale) }) {
			own = append(own, Words(s)...)
		} else {
			others = append(others, Words(s)...)
		}
	}
	added := Words(strings.Join(r.Added(), " "))
	switch {
	case len(Without(others, added)) > 2*len(own) && Kept(others, added) < 0.5:
		return term + " went together with the text around it: change only what is no longer true"
	case 3*len(Without(added, others)) < max(len(own), 1):
		return term + " was deleted with its sentence: say what is true now"
	}
	return ""
}
