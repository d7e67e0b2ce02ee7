package trigger

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
)

// atHead repeats a scan on the commit that its tree builds on, and tells by id
// which of the first scan's findings that commit lacks.
func (s *Service) atHead(ctx context.Context, scan capability.Scan, opts check.Options) (head capability.Scan, lacks map[string]bool, err error) {
	t := scan.Tree
	if t.Commit == "" {
		return head, ids(check.IntroducedFirst(scan.Findings)), nil
	}
	base, err := s.Trees.Commit(ctx, t.Commit)
	if err != nil || slices.Equal(base.Files(), t.Files()) {
		return scan, nil, err
	}
	// A command that found nothing has nothing to queue, and is spared a second run.
	calls := slices.DeleteFunc(slices.Clone(scan.Calls), func(c capability.Call) bool {
		return !slices.ContainsFunc(scan.Findings, func(f check.Finding) bool { return capability.Owner(f) == c.Check })
	})
	if head, err = s.Checks.Scan(ctx, base, scan.Builtin, calls, opts); err != nil {
		return head, nil, err
	}
	renames, err := t.RenamesSince(ctx, base)
	if err != nil {
		return head, nil, err
	}
	fresh, err := check.Change{Base: base, Head: t, Renames: renames}.Introduced(ctx, head.Findings, scan.Findings)
	return head, ids(fresh), err
}

// wanting returns a scan with all but the given findings turned into advice.
// They are then not queued, and not taken for resolved either.
func wanting(scan capability.Scan, findings []check.Finding) capability.Scan {
	wanted := ids(findings)
	scan.Findings = slices.Clone(scan.Findings)
	for i, f := range scan.Findings {
		if !wanted[f.ID] {
			scan.Findings[i].Tier = check.Advice
		}
	}
	return scan
}

func ids(findings []check.Finding) map[string]bool {
	set := make(map[string]bool, len(findings))
	for _, f := range findings {
		set[f.ID] = true
	}
	return set
}
