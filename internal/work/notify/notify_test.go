package notify_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/notify"
	"github.com/dojo/dojo/internal/work/task"
)

func TestASummaryIsOneShortLineWithNoSecret(t *testing.T) {
	dir := t.TempDir()
	notify.New(notify.Deps{
		Command: []string{"/bin/sh", "-c", `printf %s "$0" >summary`}, Dir: dir, Env: nil, Root: "/src/-shop",
		Secrets: proc.NewMasker(nil, "open-sesame"), Warn: func(text string) { t.Error(text) },
	}).Send(t.Context(), notify.Notice{Summary: "$(date)\nopen-sesame\x00" + strings.Repeat("é", 1000)})
	got, err := os.ReadFile(filepath.Join(dir, "summary"))
	if err != nil || !strings.HasPrefix(string(got), "dojo in -shop: $(date) [masked] é") || utf8.RuneCount(got) != 200 {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestAlertsAreGatheredAndNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		alerts := notify.NewAlerts(func(n notify.Notice) { got = append(got, n.Summary) })
		paused := attempt.Event{Kind: attempt.Paused, Text: "log in"}
		ended := func(id string, status task.Status) {
			alerts.Report(attempt.Event{Kind: attempt.Ended, Task: task.Task{ID: id, Status: status, Reason: "which one?"}})
		}
		ended("a", task.Blocked)
		alerts.Report(paused)
		time.Sleep(time.Minute)
		ended("b", task.Completed)
		alerts.Report(paused)
		time.Sleep(time.Minute)
		ended("c", task.Blocked) // the notice of the run's end covers it
		alerts.Stop()
		if diff := cmp.Diff([]string{"1 task blocked; log in; a: which one?"}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAWatcherTellsOnlyWhatIsNew(t *testing.T) {
	tried := func(status task.Status) work.Result {
		return work.Result{Tasks: []task.Task{{ID: "a", Status: status}}, Attempted: []string{"a"}}
	}
	login := fault.Outside("login", "log in")
	var rounds notify.Rounds
	for i, round := range []struct {
		result work.Result
		err    error
		want   bool
	}{
		{work.Result{}, nil, false},
		{tried(task.Pending), login, true},
		{tried(task.Pending), login, false},
		{tried(task.Completed), nil, true},
		{work.Result{}, nil, false},
		{tried(task.Pending), login, true},
	} {
		if got := rounds.IsNews(t.Context(), round.result, round.err); got != round.want {
			t.Errorf("round %d: got %v", i, got)
		}
	}
}
