package git

import (
	"context"
	"strconv"
	"time"
)

// Churn counts, for each of some files, the commits that changed it in the
// period that ends at tip's own date. Merges are left out.
func (r *Repo) Churn(ctx context.Context, tip string, period time.Duration, paths []string) (map[string]int, error) {
	date, err := r.Line(ctx, "log", "-1", "--format=%cI", tip, "--")
	if err != nil {
		return nil, err
	}
	end, err := time.Parse(time.RFC3339, date)
	if err != nil {
		return nil, err
	}
	changed, err := r.WithConfig("log.follow=false").List(ctx, append([]string{"log", "--format=", "--name-only", "-z",
		"--no-renames", "--no-merges", "--root", "--since=" + end.Add(-period).Format(time.RFC3339), tip, "--"}, paths...)...)
	counts := map[string]int{}
	for _, path := range changed {
		counts[path]++
	}
	return counts, err
}

// Depth counts the commits that lead to tip, and stops at most.
func (r *Repo) Depth(ctx context.Context, tip string, most int) (int, error) {
	count, err := r.Line(ctx, "rev-list", "--count", "--max-count="+strconv.Itoa(most), tip, "--")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}
