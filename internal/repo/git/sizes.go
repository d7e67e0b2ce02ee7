package git

import (
	"context"
	"strconv"
	"strings"
)

// Sizes returns the size in bytes of each of some objects, without reading them. One that is missing has none.
func (r *Repo) Sizes(ctx context.Context, objects []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	if len(objects) == 0 {
		return sizes, nil
	}
	out, err := r.Feed(ctx, []byte(strings.Join(objects, "\n")+"\n"),
		"cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	for line := range strings.Lines(string(out)) {
		id, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.ParseInt(text, 10, 64); err == nil {
			sizes[id] = size
		}
	}
	return sizes, err
}
