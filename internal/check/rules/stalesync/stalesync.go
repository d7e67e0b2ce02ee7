// Package stalesync reports the SYNC files that their modules have left behind.
package stalesync

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	//go:embed doc.md
	doc string
	//go:embed instructions.md
	instructions string
)

const day = 24 * time.Hour

// Rule returns the rule STALE_SYNC. Age is measured by the clock, since by the
// newest commit's date any repair would age the other files into new defects.
func Rule(now func() time.Time) check.Rule {
	return check.Rule{
		Type:         "STALE_SYNC",
		Doc:          doc,
		Depth:        check.DepthDocs,
		Thresholds:   map[string]int{"stale_sync_days": 14},
		Subject:      "Bring {path} up to date",
		Instructions: instructions,
		DocsOnly:     true,
		Scope:        func(path string) []string { return []string{path} },
		Run:          func(ctx context.Context, pass *check.Pass) error { return run(ctx, pass, now()) },
		Repaired: check.Judge(func(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
			reason, err := judge(ctx, base, head, findings[0].Path, now())
			return []string{reason}, err
		}).Repaired,
	}
}

var stamp = lazy.New(`(?m)^[^\w\n]*(?:LAST_)?UPDATED[*_]*:[*_ \t]*(\d{4}-\d\d-\d\d)`)

// dateOf returns the date that a SYNC file gives itself and its line, which is 0 if it has none.
func dateOf(src string) (time.Time, int) {
	m := stamp.FindStringSubmatchIndex(src)
	if m == nil {
		return time.Time{}, 0
	}
	date, err := time.Parse(time.DateOnly, src[m[2]:m[3]])
	if err != nil {
		return time.Time{}, 0
	}
	return date, 1 + strings.Count(src[:m[2]], "\n")
}

func run(ctx context.Context, pass *check.Pass, now time.Time) error {
	limit := time.Duration(pass.Thresholds["stale_sync_days"]+1) * day
	err := pass.Each(ctx, func(name string) bool { return chain.Kind(name) == "SYNC" }, func(ctx context.Context, name string) error {
		src, err := pass.Tree.Read(ctx, name)
		date, line := dateOf(string(src))
		if line == 0 || now.Sub(date) < limit {
			return err
		}
		missed, err := missedBy(ctx, pass.Tree, name, date, 1)
		for _, rev := range missed {
			changed := time.Unix(rev.Time, 0).UTC()
			message := fmt.Sprintf("last updated on %s, and its module has changed since: %s on %s, in %s",
				date.Format(time.DateOnly), rev.Path, changed.Format(time.DateOnly), git.Short(rev.Commit))
			pass.Report(check.Finding{Path: name, Line: line, Message: message})
		}
		return err
	})
	if tree.NoHistory(err) {
		pass.Skipf("SYNC files were not checked, because %v", err)
		return nil
	}
	return err
}

// missedBy lists up to n of the changes that a SYNC file does not account for,
// newest first. A commit that also touched the file, or only comments, is not one.
func missedBy(ctx context.Context, t *tree.Tree, name string, date time.Time, n int) ([]git.Revision, error) {
	covered, err := chain.Covered(ctx, t, path.Dir(name))
	if err != nil {
		return nil, err
	}
	matters := func(file string) bool {
		return tree.Match(covered, file) && link.IsCode(file) && !strings.HasPrefix(file, ".")
	}
	if len(covered) == 0 {
		matters = func(file string) bool { return strings.HasPrefix(file, path.Dir(name)+"/") }
	}
	return tree.Recall(t, fmt.Sprint("unsynced ", name, date, n, covered), func() ([]git.Revision, error) {
		later, err := tree.Once(t, fmt.Sprint("revisions after ", date), func() ([]git.Revision, error) {
			return t.Revisions(ctx, date.Add(day).Unix())
		})
		if err != nil {
			return nil, err
		}
		synced := map[string]bool{}
		for _, rev := range later {
			synced[rev.Commit] = synced[rev.Commit] || rev.Path == name
		}
		var missed []git.Revision
		for _, rev := range later {
			if len(missed) == n || synced[rev.Commit] || !matters(rev.Path) {
				continue
			}
			if before, after, err := t.Versions(ctx, rev); err != nil {
				return nil, err
			} else if before == nil || !syntax.SameCode(rev.Path, before, after) {
				missed = append(missed, rev)
			}
		}
		return missed, nil
	})
}

var (
	header = lazy.New(`^\W*(?:(?:LAST_)?UPDATED|UPDATED_BY|STATUS)\W*:`)
	camel  = lazy.New(`([a-z])([A-Z])`)
)

func judge(ctx context.Context, base, head *tree.Tree, name string, now time.Time) (string, error) {
	const fewestWords, mostChanges = 3, 200
	r, err := link.RewriteOf(ctx, base, head, name)
	if err != nil {
		return "", err
	}
	was, _ := dateOf(r.Before)
	date, line := dateOf(r.After)
	before := link.Words(r.Before)
	added := link.Without(link.Words(strings.Join(slices.DeleteFunc(r.Added(), header.MatchString), " ")), before)
	switch {
	case line == 0 || !date.After(was) || date.After(now.Add(day)):
		return "the file needs today's date after LAST_UPDATED:", nil
	case len(added) < fewestWords:
		return "only the date changed: say what has happened to the module since", nil
	case link.Kept(before, link.Words(r.After)) < 0.3 && 2*len(added) < len(before):
		return "the file lost most of its text: keep what is still true", nil
	}
	missed, err := missedBy(ctx, base, name, was, mostChanges)
	if err != nil {
		return "", err
	}
	for _, rev := range missed {
		before, after, err := base.Versions(ctx, rev)
		forward := link.Rewrite{Before: string(before), After: string(after)}
		backward := link.Rewrite{Before: forward.After, After: forward.Before}
		diff := slices.Concat(forward.Added(), backward.Added())
		subject := strings.Join(append(diff, strings.TrimSuffix(path.Base(rev.Path), path.Ext(rev.Path))), " ")
		if link.Tells(added, link.Words(subject+" "+camel.ReplaceAllString(subject, "$1 $2"))) || err != nil {
			return "", err
		}
	}
	return "the new text says nothing of what changed in the module: name the files or functions", nil
}
