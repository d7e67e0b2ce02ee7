package memo_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/sys/memo"
)

func TestADamagedFileHasNoValue(t *testing.T) {
	file := filepath.Join(t.TempDir(), "numbers")
	if err := os.WriteFile(file, []byte(`[1, "two"]`), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, found := memo.Load[[]int](file); found || got != nil {
		t.Errorf("got %v", got)
	}
}

func TestOnlyTheNewestAreKept(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	older, newer := filepath.Join(dir, "b"), filepath.Join(dir, "a")
	if err := errors.Join(memo.Store(older, 1), memo.Store(newer, 2), os.Chtimes(older, time.Time{}, time.Unix(1, 0))); err != nil {
		t.Fatal(err)
	}
	memo.KeepNewest(dir, 1)
	_, kept := memo.Load[int](older)
	if got, _ := memo.Load[int](newer); got != 2 || kept {
		t.Errorf("the newer has %d, and the older is kept: %t", got, kept)
	}
}
