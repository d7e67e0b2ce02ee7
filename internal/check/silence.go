package check

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/tree"
)

// silencer matches "dojo:ignore TYPE" at the start of a comment in any common syntax.
var silencer = regexp.MustCompile(`(?:<!--|//|/\*|#|--|;|\.\.|^\s*\*|\]: # [("])\s*dojo:ignore\s+(\w+)`)

// dropSilenced removes the findings that a comment on their line, or on the line before, covers.
func dropSilenced(ctx context.Context, t *tree.Tree, findings []Finding) ([]Finding, error) {
	kept := findings[:0]
	for _, f := range findings {
		silenced, err := tree.Derive(ctx, t, f.Path, "silenced", silencedTypes)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		if !slices.Contains(silenced[f.Line], f.Type) {
			kept = append(kept, f)
		}
	}
	return kept, nil
}

// silencedTypes maps line numbers to the types that are silenced there.
func silencedTypes(content []byte) (map[int][]string, error) {
	silenced := map[int][]string{}
	n := 0
	for line := range bytes.Lines(content) {
		n++
		if !bytes.Contains(line, []byte("dojo:ignore")) {
			continue
		}
		for _, match := range silencer.FindAllSubmatch(line, -1) {
			name := strings.ToUpper(string(match[1]))
			silenced[n] = append(silenced[n], name)
			silenced[n+1] = append(silenced[n+1], name)
		}
	}
	return silenced, nil
}
