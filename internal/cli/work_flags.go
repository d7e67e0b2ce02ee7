package cli

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/fault"
)

// requirePositive refuses a flag that was given with anything but a finite number above 0.
func requirePositive(cmd *cobra.Command, flag string, value float64) error {
	positive := value > 0 && !math.IsInf(value, 1)
	if cmd.Flags().Changed(flag) && !positive {
		return fault.Input("usage", "--%s must be a number above 0", flag)
	}
	return nil
}

func (o *workOptions) parse(ctx context.Context, repo *app.Repository, now time.Time) (err error) {
	filtered := len(o.Types) > 0 || o.Path != "" || o.depth != ""
	if len(o.IDs) > 0 && filtered {
		return fault.Input("usage", "give either task ids or --type, --path and --depth, not both")
	}
	if o.Types, err = repo.Types(ctx, o.Types); err != nil {
		return err
	}
	if o.Depth, err = parseDepth(o.depth); err != nil {
		return err
	}
	if o.until != "" {
		if o.Until, err = parseUntil(o.until, now); err != nil {
			return err
		}
	}
	if o.Path != "" {
		o.Path, err = pathAtHead(ctx, repo, o.Path)
	}
	return err
}

// parseDepth returns 0 for no name, which leaves the depth to the run.
func parseDepth(name string) (check.Depth, error) {
	switch strings.ToLower(name) {
	case "":
		return 0, nil
	case "links":
		return check.DepthLinks, nil
	case "docs":
		return check.DepthDocs, nil
	case "full":
		return check.DepthFull, nil
	}
	return 0, fault.Input("usage", "--depth is %q, and must be links, docs or full", name)
}

// pathAtHead returns a typed path as one from the repository's root, provided that HEAD has something there.
func pathAtHead(ctx context.Context, repo *app.Repository, typed string) (string, error) {
	paths, err := repo.Paths(typed)
	if err != nil {
		return "", err
	}
	head, err := repo.Trees.Head(ctx)
	if err != nil {
		return "", err
	}
	return paths[0], head.Require(paths...)
}

// parseUntil reads a length of time, a date with a time, or a time of day, which means its next occurrence.
func parseUntil(text string, now time.Time) (time.Time, error) {
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return now.Add(d), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04", "2006-01-02 15:04"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil && t.After(now) {
			return t, nil
		}
	}
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	for _, layout := range []string{"15:04", time.TimeOnly, "3pm", "3:04pm"} {
		if clock, err := time.Parse(layout, compact); err == nil {
			t := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if !t.After(now) {
				t = t.AddDate(0, 0, 1)
			}
			return t, nil
		}
	}
	return time.Time{}, fault.Input("usage",
		"--until is %q, and must be in the future: a time of day like 07:00, or a length of time like 8h", text)
}
