package trigger

import (
	"path/filepath"
	"testing"
)

func TestTimetableOfEachReleaseOpens(t *testing.T) {
	paths, err := filepath.Glob("../../cli/testdata/formats/*/clone/cron.json")
	if len(paths) == 0 {
		t.Fatal("there is no fixture", err)
	}
	for _, path := range paths {
		if table, err := readTimetable(path); err != nil || table.Fired["cron.daily"].IsZero() {
			t.Errorf("%s: got %+v, %v", path, table, err)
		}
	}
}
