package inorder_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dojo/dojo/internal/sys/inorder"
)

func TestResultsKeepTheOrderOfTheirInputsUpToAFailure(t *testing.T) {
	items := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	for _, failing := range []int{0, 4, len(items)} {
		synctest.Test(t, func(t *testing.T) {
			var want error
			if failing < len(items) {
				want = errors.New("failed")
			}
			laterIsFaster := func(_ context.Context, batch []int) ([]int, error) {
				time.Sleep(time.Duration(len(items)-batch[0]) * time.Second)
				if batch[0] == failing {
					return nil, want
				}
				return batch, nil
			}
			var used []int
			err := inorder.Batches(t.Context(), items, 2, laterIsFaster, func(batch []int) { used = append(used, batch...) })
			if !errors.Is(err, want) || !slices.Equal(used, items[:failing]) {
				t.Errorf("with a failure at %d, it used %v and returned %v", failing, used, err)
			}
		})
	}
}
