package task

import (
	"context"
	"fmt"
	"time"

	"github.com/dojo/dojo/internal/sys/db"
)

// A Period is what happened in a span of time.
type Period struct {
	Start Stamp `json:"start"`
	// Defects is what the latest scan by the period's end found, or nil before the first scan.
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
		return []any{&p.Verified, &p.Accepted, &p.Rejected, &p.Spent.USD, &p.Spent.Tokens, &p.Defects}
	}
	return read(ctx, s, func(x tx) ([]Period, error) {
		periods := []Period{}
		for i := 1; i < len(bounds); i++ {
			for _, p := range db.Rows(x.Tx, fields, "period", x.repo, bounds[i-1].UnixMilli(), bounds[i].UnixMilli()) {
				p.Start = Stamp{bounds[i-1]}
				periods = append(periods, p)
			}
		}
		return periods, nil
	})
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
