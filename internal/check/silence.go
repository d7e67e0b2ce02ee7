package check

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// silencer matches "dojo:ignore TYPE" at the start of a comment in any common syntax.
var silencer = lazy.New(`(?:<!--|//|/\*|#|--|;|\.\.|^\s*\*|\]: # [("])\s*dojo:ignore\s+(\w+)`)

// Silenced reports whether a comment on the finding's line, or on the line before, covers it.
func Silenced(ctx context.Context, t *tree.Tree, f Finding) (bool, error) {
	silenced, err := silences(ctx, t, f.Path)
	if tree.Unreadable(err) {
		return false, nil
	}
	return slices.Contains(silenced[f.Line], f.Type), err
}

func silences(ctx context.Context, t *tree.Tree, path string) (map[int][]string, error) {
	return tree.Derive(ctx, t, path, "silenced", silencedTypes)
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
