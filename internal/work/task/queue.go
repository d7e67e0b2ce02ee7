package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db"
)

// window is the period of the limit on new tasks per module, and the least time between two tasks for one finding.
const window = time.Hour

// A Scan is the result of checking a commit, as it is offered to the queue.
type Scan struct {
	Commit string
	// Defects counts all that the check found, wanted or not. Partial means that it left out some rules or files.
	Defects int
	Partial bool
	// Gone are the tasks whose findings the commit no longer has, as they were when that was seen.
	Gone []Task
	// Wanted are the findings to queue. Batches are the tasks for some of them, and Drafts has the task for each group of the others.
	Wanted  []check.Finding
	Batches []Task
	Drafts  map[Group]Task
	Limits  config.Work
	// DryRun works out the result and stores none of it.
	DryRun bool
}

// A Group is the findings that share a task: those of one rule that have one cause or, without any, are in one file.
type Group struct{ Type, Rule, Cause, Path string }

// GroupOf returns the group of a finding.
func GroupOf(f check.Finding) Group {
	if f.Cause != "" {
		return Group{Type: f.Type, Rule: f.Rule, Cause: f.Cause}
	}
	return Group{Type: f.Type, Rule: f.Rule, Path: f.Path}
}

// Queued is what a scan did to the queue.
type Queued struct {
	Created, Obsolete []Task
	Held              []Hold
	// Waiting are the findings that are held.
	Waiting []check.Finding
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
// and retires the tasks whose findings are gone.
func (s *Store) Queue(ctx context.Context, scan Scan) (q Queued, err error) {
	err = s.write(ctx, func(x tx) error {
		q = Queued{Held: []Hold{}}
		q.Obsolete = x.retire(scan.Gone)
		fresh := x.fresh(scan.Wanted, &q)
		for _, group := range groups(withoutBatched(fresh, scan.Batches)) {
			x.admit(scan, group, &q)
		}
		isFresh := check.IDs(fresh)
		for _, batch := range scan.Batches {
			x.admitBatch(scan.Limits, batch, isFresh, &q)
		}
		if scan.DryRun {
			return errDryRun
		}
		x.recordScan(scan, q.Held)
		return nil
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return q, err
}

// retirable reports whether the task becomes obsolete once its findings are gone:
// it has some, and it is either pending or a question that nobody has answered.
// A revision does not, since it starts from its pull request's target and not from the commit that was scanned.
func (t Task) retirable() bool {
	waits := t.Status == Pending || t.Status == Blocked && t.Spec.IsQuestion()
	return waits && len(t.Spec.Findings) > 0 && !t.HasOpenProposal()
}

// Without returns the tasks that could be retired, and have none of the given findings.
func (s *Store) Without(ctx context.Context, findings []check.Finding) ([]Task, error) {
	found := check.IDs(findings)
	waiting, err := s.List(ctx, Pending, Blocked)
	return slices.DeleteFunc(waiting, func(t Task) bool {
		return !t.retirable() || slices.ContainsFunc(t.Spec.Findings, func(f check.Finding) bool { return found[f.ID] })
	}), err
}

// retire makes tasks obsolete, unless some process has taken them on since they were read.
func (x tx) retire(gone []Task) (retired []Task) {
	for _, seen := range gone {
		t := x.get(seen.ID)
		if t.retirable() && t.Lease == seen.Lease {
			t.Status, t.Reason = Obsolete, "its findings are gone"
			retired = append(retired, x.save(t))
		}
	}
	return retired
}

// Fresh returns those of some findings that may get a task now.
func (s *Store) Fresh(ctx context.Context, findings []check.Finding) ([]check.Finding, error) {
	return read(ctx, s, func(x tx) ([]check.Finding, error) { return x.fresh(findings, &Queued{}), nil })
}

// fresh drops the findings that already have a task.
func (x tx) fresh(findings []check.Finding, q *Queued) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool {
		latest := x.latestFor(f)
		switch {
		case latest == nil:
			return false
		case latest.Status != Accepted && latest.Status != Obsolete:
			return true
		case latest.mergedOnRemote():
			// The caller has seen that the scanned commit has the merge, so the defect has come back: see [Store.MergedFixes].
			return false
		case latest.Status == Obsolete && db.Value[int](x.Tx, "count_needless_attempts", latest.ID) > 0:
			// An agent has found that nothing can be done about it.
			return true
		}
		again := latest.CreatedAt.Add(window)
		if x.now.Before(again) {
			q.hold("each had a task within the last hour", []check.Finding{f}, again)
		}
		return x.now.Before(again)
	})
}

// latestFor returns a few fields of the latest task that a finding had, or nil.
func (x tx) latestFor(f check.Finding) *Task {
	fields := func(t *Task) []any {
		return []any{&t.ID, &t.Status, &t.PullRequest, db.JSON(&t.Proposal), db.Time(&t.CreatedAt.Time)}
	}
	if latest := db.Rows(x.Tx, fields, "finding_history", x.repo, f.ID); len(latest) > 0 {
		return &latest[0]
	}
	return nil
}

// MergedFixes returns the tasks that fixed some of the findings by a pull request. A
// branch has those findings until it has the merge, and they must not be offered meanwhile.
func (s *Store) MergedFixes(ctx context.Context, findings []check.Finding) ([]Task, error) {
	return read(ctx, s, func(x tx) (merged []Task, _ error) {
		for _, f := range findings {
			if latest := x.latestFor(f); latest != nil && latest.mergedOnRemote() && !Contains(merged, latest.ID) {
				merged = append(merged, x.get(latest.ID))
			}
		}
		return merged, nil
	})
}

// groups gathers findings by their [Group], the critical ones first.
func groups(findings []check.Finding) [][]check.Finding {
	var all [][]check.Finding
	index := map[Group]int{}
	for _, f := range findings {
		key := GroupOf(f)
		if _, ok := index[key]; !ok {
			index[key] = len(all)
			all = append(all, nil)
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

// admit makes the tasks for one group of new findings. Only those that need an agent are throttled.
func (x tx) admit(scan Scan, group []check.Finding, q *Queued) {
	draft := scan.Drafts[GroupOf(group[0])]
	if group[0].Tier == check.Question {
		t := x.insert(draft.about(group, FromQuestion))
		t.Status = Blocked
		t.Reason = fmt.Sprintf("it is a question for you: %s. `dojo work %s` has the steward draft options",
			group[0].Message, t.ID)
		q.Created = append(q.Created, x.save(t))
		return
	}

	fixable, rest := check.SplitByFix(group)
	if len(fixable) > 0 {
		fix := x.insert(draft.about(fixable, FromFix))
		q.Created = append(q.Created, fix)
		if len(rest) > 0 {
			q.Created = append(q.Created, x.insert(draft.about(rest, FromRemainder, fix.ID)))
		}
		return
	}

	if reason, until := x.creationLimit(scan.Limits, module(group[0].Path)); reason != "" {
		q.hold(reason, group, until)
		return
	}
	q.Created = append(q.Created, x.insert(draft.about(group, FromFinding)))
}

func withoutBatched(findings []check.Finding, batches []Task) []check.Finding {
	batched := map[string]bool{}
	for _, batch := range batches {
		maps.Copy(batched, check.IDs(batch.Spec.Findings))
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return batched[f.ID] })
}

// admitBatch makes the task for a batch, less the findings that another process has queued since it was drafted.
func (x tx) admitBatch(limits config.Work, batch Task, isFresh map[string]bool, q *Queued) {
	findings := slices.DeleteFunc(slices.Clone(batch.Spec.Findings), func(f check.Finding) bool { return !isFresh[f.ID] })
	if len(findings) == 0 {
		return
	}
	origin := FromFix
	if !batch.Fixable {
		origin = FromFinding
		if reason, until := x.creationLimit(limits, module(batch.Path)); reason != "" {
			q.hold(reason, findings, until)
			return
		}
	}
	q.Created = append(q.Created, x.insert(batch.about(findings, origin)))
}

// about returns a draft as the task for some of its group's findings.
func (t Task) about(findings []check.Finding, origin Origin, after ...string) Task {
	t.Spec.Findings = findings
	t.Origin = origin
	t.Fixable = origin == FromFix
	t.Critical = critical(findings)
	t.DependsOn = after
	// An agent may only add options to a question, whatever the rule lets a repair change.
	if t.Spec.IsQuestion() {
		t.Spec.Scope = referee.Scope{AddOnly: true, DocsOnly: true, Paths: []string{t.Path}}
	}
	return t
}

// creationLimit returns the reason, if there is one, that a module may have no new task now, and when that lifts.
func (x tx) creationLimit(limits config.Work, name string) (reason string, until time.Time) {
	if db.Value[int](x.Tx, "count_runnable_findings", x.repo) >= limits.MaxPendingNoAgent {
		return fmt.Sprintf("the queue is full (max_pending_no_agent is %d)", limits.MaxPendingNoAgent), time.Time{}
	}
	most := limits.MaxPerModuleHour
	recent := db.Column[int64](x.Tx, "module_creations", x.repo, x.now.Add(-window).UnixMilli(), name)
	if len(recent) < most {
		return "", time.Time{}
	}
	if most > 0 {
		until = time.UnixMilli(recent[len(recent)-most]).Add(window)
	}
	return fmt.Sprintf("%s/ has had its new tasks for this hour (max_per_module_hour is %d)", name, most), until
}

func (q *Queued) hold(reason string, findings []check.Finding, until time.Time) {
	i := slices.IndexFunc(q.Held, func(h Hold) bool { return h.Reason == reason })
	if i < 0 {
		i = len(q.Held)
		q.Held = append(q.Held, Hold{Reason: reason, Until: Stamp{until}})
	}
	q.Held[i].Findings += len(findings)
	q.Waiting = append(q.Waiting, findings...)
	if until.Before(q.Held[i].Until.Time) {
		q.Held[i].Until.Time = until
	}
}
