package task

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/db"
)

// A Period is what happened in a span of time.
type Period struct {
	Start Stamp `json:"start"`
	// Defects is what the latest scan by the period's end found, less what has landed since. It is nil before the first scan.
	Defects *int `json:"defects"`
	// Verified counts the changes that passed the referee in the period. Accepted
	// and Rejected count those of them that a person has decided on since.
	Verified int   `json:"verified"`
	Accepted int   `json:"accepted"`
	Rejected int   `json:"rejected"`
	Spent    Spend `json:"spent"`
}

// History returns the periods between each of the times and the next.
func (s *Store) History(ctx context.Context, bounds []time.Time) ([]Period, error) {
	fields := func(p *Period) []any {
		return []any{&p.Verified, &p.Accepted, &p.Rejected, &p.Spent.USD, &p.Spent.Tokens}
	}
	return read(ctx, s, func(x tx) ([]Period, error) {
		periods := []Period{}
		for i := 1; i < len(bounds); i++ {
			for _, p := range db.Rows(x.Tx, fields, "period", x.repo, bounds[i-1].UnixMilli(), bounds[i].UnixMilli()) {
				p.Start = Stamp{bounds[i-1]}
				p.Defects = x.openDefects(bounds[i])
				periods = append(periods, p)
			}
		}
		return periods, nil
	})
}

// openDefects returns how many defects were open just before a time, or nil if no scan had counted them.
func (x tx) openDefects(before time.Time) *int {
	for _, open := range db.Column[int](x.Tx, "open_defects", x.repo, before.UnixMilli()) {
		return new(max(0, open))
	}
	return nil
}

// noteRepairs records the defects that a task repairs, as it lands.
func (x tx) noteRepairs(t Task) {
	if repaired := (check.Report{Findings: t.Spec.Findings}).Count(check.Defect); repaired > 0 {
		x.Exec("insert_repair", t.ID, x.repo, db.Time(&x.now), repaired)
	}
}

// recordScan stores a scan, unless it says nothing new. One of only some rules or files
// cannot tell that the count has fallen, so it keeps the count from before.
func (x tx) recordScan(scan Scan, held []Hold) {
	defects := scan.Defects
	known := x.openDefects(x.now.Add(time.Millisecond))
	if scan.Partial && known != nil {
		defects = max(defects, *known)
	}
	last := x.lastScan()
	sameCount := known != nil && *known == defects
	if last == nil || !sameCount || last.Commit != scan.Commit || !sameHolds(last.Held, held) {
		x.Exec("insert_scan", x.repo, db.Time(&x.now), scan.Commit, defects, db.JSON(&held))
	}
}

// StateDigest returns a text that changes when a task changes its status, an agent
// takes a turn, or a scan or a pause is recorded. It is cheap enough to poll.
func (s *Store) StateDigest(ctx context.Context) (string, error) {
	return read(ctx, s, func(x tx) (string, error) {
		counts := make([]int, len(Statuses()))
		for i, status := range Statuses() {
			counts[i] = x.count(Filter{Statuses: []Status{status}})
		}
		return fmt.Sprint(counts, db.Value[int64](x.Tx, "latest_completion", x.repo),
			db.Column[string](x.Tx, "leased_progress", x.repo), x.lastScan(), x.pauses()), nil
	})
}

func sameHolds(a, b []Hold) bool {
	return slices.EqualFunc(a, b, func(a, b Hold) bool { return a.Reason == b.Reason && a.Findings == b.Findings })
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
