package task

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/sys/db"
	"github.com/dojo/dojo/internal/sys/inorder"
)

// exportBatch is how many tasks are read in one transaction.
const exportBatch = 200

// Export encodes the newest tasks that pass a filter, oldest first, in batches and on all cores.
// Each is as it stood when its batch was read, and no batch is empty. A limit of zero is no limit.
func (s *Store) Export(ctx context.Context, f Filter, limit int, encode func([]Task) []byte) ([][]byte, error) {
	seqs, err := read(ctx, s, func(x tx) ([]int64, error) {
		return db.Column[int64](x.Tx, "newest_seqs", f.args(x, Window{Limit: limit}.limit())...), nil
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(seqs)

	s.db.ReadOnAllCores()
	encodeBatch := func(ctx context.Context, seqs []int64) ([]byte, error) {
		tasks, err := read(ctx, s, func(x tx) ([]Task, error) {
			return x.load("matching_between", f.args(x, seqs[0], seqs[len(seqs)-1])...), nil
		})
		if err != nil || len(tasks) == 0 {
			return nil, err
		}
		return encode(tasks), nil
	}
	var batches [][]byte
	err = inorder.Batches(ctx, seqs, exportBatch, encodeBatch, func(batch []byte) {
		if batch != nil {
			batches = append(batches, batch)
		}
	})
	return batches, err
}
