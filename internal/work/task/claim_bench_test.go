package task_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/db/dbtest"
	"github.com/dojo/dojo/internal/work/task"
)

// BenchmarkClaim has three claimants share a repository that stores 100,000 tasks. For "claim" each
// lease is ended at once; for "task" it goes through every write of a task with one attempt.
// Give it a -benchtime such as 2000x, since the day's attempts add to the cost.
func BenchmarkClaim(b *testing.B) {
	for name, open := range map[string]func(*testing.B) *task.Store{
		"SQLite": func(b *testing.B) *task.Store {
			store := must(task.Open(b.Context(), filepath.Join(b.TempDir(), "dojo.db"), time.Now))
			b.Cleanup(func() { ok(store.Close()) })
			return store
		},
		"PostgreSQL": func(b *testing.B) *task.Store {
			shared := must(task.Connect(b.Context(), dbtest.Start(b, "autovacuum_naptime = 5").URL))
			b.Cleanup(func() { ok(shared.Close()) })
			return shared.Store("example.com/shop")
		},
	} {
		b.Run(name, func(b *testing.B) {
			store := open(b)
			ids := fill(b, store, 100_000)
			var next atomic.Int64
			for _, whole := range []bool{false, true} {
				b.Run(map[bool]string{false: "claim", true: "task"}[whole], func(b *testing.B) {
					last := next.Load() + int64(b.N)
					var claimants sync.WaitGroup
					for range 3 {
						claimants.Go(func() {
							for n := next.Add(1); n <= last; n = next.Add(1) {
								claimAndEnd(b, store, ids[n], whole)
							}
						})
					}
					claimants.Wait()
					b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "claims/s")
				})
			}
		})
	}
}

func fill(b *testing.B, store *task.Store, n int) (ids []string) {
	for len(ids) < n {
		batch := make([]task.Task, 1000)
		for i := range batch {
			name := fmt.Sprintf("docs/page%d.md", len(ids)+i)
			batch[i] = task.Task{Type: task.Request, Title: "Write " + name, Path: name, Source: name, Posture: "fixer", Origin: task.FromPerson}
		}
		for _, t := range must(store.AddAll(b.Context(), batch)) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

func claimAndEnd(b *testing.B, store *task.Store, id string, whole bool) {
	ctx := b.Context()
	lease, denial, err := store.Claim(ctx, id, task.Claim{Holder: "here", Agent: "claude", ReportsCost: true, Config: config.Default()})
	if lease == nil {
		b.Errorf("%+v, %v", denial, err)
		return
	}
	if !whole {
		must(lease.End(ctx, task.Obsolete, ""))
		return
	}
	must(store.Beneath(ctx, lease.Task))
	ok(lease.Start(ctx, "base", "refs/heads/main"))
	attempt := must(lease.Begin(ctx))
	ok(must(lease.Record(ctx, attempt, "checkout")).Charge(ctx, new(0.0), 0))
	ok(lease.SaveDraft(ctx, "commit", true, task.Account{}))
	ok(lease.Beat(ctx))
	must(lease.Complete(ctx, "branch", referee.Receipt{Passed: true, Head: "commit"}))
}
