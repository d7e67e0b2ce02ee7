package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
)

// window is the span of the limit per module, and of the bar on duplicates.
const window = time.Hour

// A Scan is the result of checking a commit, offered to the queue.
type Scan struct {
	Commit string
	// Found is all that the check reported, and Covers tells which tasks'
	// findings it would have reported if they were still there.
	Found  []check.Finding
	Covers func(Task) bool
	// Follows, if set, tells whether Commit has another in its history. Where clones
	// share the tasks, one may have been queued from a commit that this scan has yet to see.
	Follows func(commit string) bool
	// Wanted are the findings to queue, and Draft makes the task for some of one type in one file.
	Wanted []check.Finding
	Draft  func([]check.Finding) Task

	Limits config.Work
	// DryRun works out the result and stores none of it.
	DryRun bool
}

// Queued is what a scan did to the queue.
type Queued struct {
	Created, Obsolete []Task
	Held              []Hold
	// Waiting are the findings that are held, and Ahead the ids of the tasks whose findings are only in a later commit.
	Waiting []check.Finding
	Ahead   []string
}

// A Hold is a reason that work waits.
type Hold struct {
	Reason string `json:"reason"`
	// Findings counts those that are not yet tasks because of it.
	Findings int `json:"findings"`
	// Until is when it lifts by itself, if that is known.
	Until Stamp `json:"until"`
}

var errDryRun = errors.New("dry run")

// Queue makes tasks of a scan's new findings as far as the throttle allows,
// and retires the pending tasks and open questions whose findings are gone.
func (s *Store) Queue(ctx context.Context, scan Scan) (q Queued, err error) {
	err = s.write(ctx, func(x tx) error {
		q = Queued{Held: []Hold{}}
		x.retire(scan, &q)
		for _, group := range groups(x.fresh(scan.Wanted, &q)) {
			x.admit(scan, group, &q)
		}
		if scan.DryRun {
			return errDryRun
		}
		if last := x.lastScan(); last == nil || last.Commit != scan.Commit || !sameHolds(last.Held, q.Held) {
			defects := check.Report{Findings: scan.Found}.Count(check.Defect)
			x.Exec("insert_scan", x.repo, db.Time(&x.now), scan.Commit, defects, db.JSON(&q.Held))
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return q, err
}

func sameHolds(a, b []Hold) bool {
	return slices.EqualFunc(a, b, func(a, b Hold) bool { return a.Reason == b.Reason && a.Findings == b.Findings })
}

func (x tx) retire(scan Scan, q *Queued) {
	found := map[string]bool{}
	for _, f := range scan.Found {
		found[f.ID] = true
	}
	for _, t := range x.list(Pending, Blocked) {
		if t.Status == Blocked && !t.Spec.IsQuestion() {
			continue
		}
		remains := slices.ContainsFunc(t.Spec.Findings, func(f check.Finding) bool { return found[f.ID] })
		switch {
		case len(t.Spec.Findings) == 0 || remains || !scan.Covers(t):
		case scan.Follows != nil && t.Lease == 0 && !scan.Follows(t.Base):
			q.Ahead = append(q.Ahead, t.ID)
		default:
			t.Status, t.Reason = Obsolete, "its findings are gone"
			q.Obsolete = append(q.Obsolete, x.save(t))
		}
	}
}

// fresh drops the findings that a task already answers for.
func (x tx) fresh(findings []check.Finding, q *Queued) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
		latest := db.Rows(x.Tx, func(t *Task) []any { return []any{&t.Status, &t.PullRequest, db.Time(&t.CreatedAt.Time)} }, "finding_history", x.repo, f.ID)
		if len(latest) == 0 {
			return false
		}
		// A finding outlives its pull request's opening, and one that was closed is a no.
		if t := latest[0]; t.Status != Accepted && t.Status != Obsolete || t.PullRequest != "" {
			return true
		}
		again := latest[0].CreatedAt.Add(window)
		if x.now.Before(again) {
			q.hold("each had a task within the last hour", []check.Finding{f}, again)
		}
		return x.now.Before(again)
	})
}

// groups gathers findings by type, file and check, the critical ones first.
func groups(findings []check.Finding) [][]check.Finding {
	var all [][]check.Finding
	index := map[[3]string]int{}
	for _, f := range findings {
		key := [3]string{f.Type, f.Path, capability.Owner(f)}
		if _, ok := index[key]; !ok {
			index[key], all = len(all), append(all, nil)
		}
		all[index[key]] = append(all[index[key]], f)
	}
	slices.SortStableFunc(all, func(a, b []check.Finding) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

func rank(findings []check.Finding) int {
	if critical(findings) {
		return 0
	}
	return 1
}

func critical(findings []check.Finding) bool {
	return slices.ContainsFunc(findings, func(f check.Finding) bool { return f.Signal == check.Critical })
}

func (x tx) admit(scan Scan, group []check.Finding, q *Queued) {
	create := func(findings []check.Finding, origin Origin, after ...string) string {
		t := scan.Draft(findings)
		t.Origin, t.Fixable, t.Critical, t.DependsOn = origin, origin == FromFix, critical(findings), after
		q.Created = append(q.Created, x.insert(t))
		return q.Created[len(q.Created)-1].ID
	}
	if group[0].Tier == check.Question {
		create(group, FromQuestion)
		asked := &q.Created[len(q.Created)-1]
		asked.Status = Blocked
		asked.Reason = fmt.Sprintf("it is a question for you: %s. `dojo work %s` has the steward draft options", group[0].Message, asked.ID)
		*asked = x.save(*asked)
		return
	}
	fixable := slices.DeleteFunc(slices.Clone(group), func(f check.Finding) bool { return f.Fix == nil })
	if len(fixable) > 0 {
		fix := create(fixable, FromFix)
		if rest := slices.DeleteFunc(group, func(f check.Finding) bool { return f.Fix != nil }); len(rest) > 0 {
			create(rest, FromRemainder, fix)
		}
		return
	}

	limits, name := scan.Limits, module(group[0].Path)
	recent := db.Column[int64](x.Tx, "module_creations", x.repo, x.now.Add(-window).UnixMilli(), name)
	switch {
	case db.Value[int](x.Tx, "count_runnable_findings", x.repo) >= limits.MaxPendingNoAgent:
		q.hold(fmt.Sprintf("the queue is full (max_pending_no_agent is %d)", limits.MaxPendingNoAgent), group, time.Time{})
	case len(recent) >= limits.MaxPerModuleHour:
		var until time.Time
		if limits.MaxPerModuleHour > 0 {
			until = time.UnixMilli(recent[len(recent)-limits.MaxPerModuleHour]).Add(window)
		}
		q.hold(fmt.Sprintf("%s/ has had its new tasks for this hour (max_per_module_hour is %d)", name, limits.MaxPerModuleHour), group, until)
	default:
		create(group, FromFinding)
	}
}

func (q *Queued) hold(reason string, findings []check.Finding, until time.Time) {
	i := slices.IndexFunc(q.Held, func(h Hold) bool { return h.Reason == reason })
	if i < 0 {
		i, q.Held = len(q.Held), append(q.Held, Hold{Reason: reason, Until: Stamp{until}})
	}
	q.Held[i].Findings += len(findings)
	q.Waiting = append(q.Waiting, findings...)
	if until.Before(q.Held[i].Until.Time) {
		q.Held[i].Until.Time = until
	}
}

// A ScanRecord is what is kept of a scan.
type ScanRecord struct {
	At      Stamp  `json:"at"`
	Commit  string `json:"commit"`
	Defects int    `json:"defects"`
	Held    []Hold `json:"held"`
}

// LastScan returns the latest scan that found something different, or nil before the first.
func (s *Store) LastScan(ctx context.Context) (*ScanRecord, error) {
	return read(ctx, s, func(x tx) (*ScanRecord, error) { return x.lastScan(), nil })
}

func (x tx) lastScan() *ScanRecord {
	rows := db.Rows(x.Tx, func(r *ScanRecord) []any {
		return []any{db.Time(&r.At.Time), &r.Commit, &r.Defects, db.JSON(&r.Held)}
	}, "last_scan", x.repo)
	if len(rows) == 0 {
		return nil
	}
	return &rows[0]
}
