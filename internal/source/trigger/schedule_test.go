package trigger

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/workspace"
)

func TestDueTimesOutliveTheWatcher(t *testing.T) {
	repo := gittest.New(t)
	daily := check.Trigger{Name: "cron.daily"}
	triggers := []check.Trigger{{Name: "cron.every", Arg: "15"}, {Name: "cron.hourly"}, daily, daily, {Name: "cron.weekly"}, {Name: "event.on", Arg: "5"}}
	const all = "cron.every:15 cron.hourly cron.daily cron.weekly"
	for _, c := range []struct{ why, at, want string }{
		{"never fired", "2030-01-01 10:30:00", all},
		{"restarted", "2030-01-01 10:44:59", ""},
		{"a quarter later", "2030-01-01 10:45:00", "cron.every:15"},
		{"on the hour", "2030-01-01 11:00:00", "cron.every:15 cron.hourly"},
		{"past midnight", "2030-01-02 00:00:01", "cron.every:15 cron.hourly cron.daily"},
		{"after a long sleep", "2030-02-01 09:00:00", all},
		{"with no catching up", "2030-02-01 09:00:01", ""},
		{"after the clock was corrected", "2029-06-01 09:00:00", all},
	} {
		now, err := time.ParseInLocation(time.DateTime, c.at, time.FixedZone("", 5*3600+1800))
		must(t, err)
		var fired []string
		must(t, fireDue(t.Context(), workspace.NewManager(repo.Repo, t.TempDir(), toolchain.Set{}), triggers, now, func(t check.Trigger) { fired = append(fired, t.String()) }))
		if got := strings.Join(fired, " "); got != c.want {
			t.Errorf("%s: fired %q, want %q", c.why, got, c.want)
		}
	}
}

func TestOneWatcherFiresAndAnInterruptedFiringStaysDue(t *testing.T) {
	clone, now := workspace.NewManager(gittest.New(t).Repo, t.TempDir(), toolchain.Set{}), time.Now()
	triggers := []check.Trigger{{Name: "cron.daily"}}
	fired := 0
	count := func(check.Trigger) { fired++ }
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	must(t, fireDue(ctx, clone, triggers, now, func(check.Trigger) {
		must(t, fireDue(ctx, clone, triggers, now, func(check.Trigger) { t.Error("a second watcher fired too") }))
		interrupt()
	}))
	must(t, fireDue(t.Context(), clone, triggers, now, count))
	must(t, fireDue(t.Context(), clone, triggers, now, count))
	if fired != 1 {
		t.Errorf("fired %d times after the interruption", fired)
	}

	must(t, os.WriteFile(clone.Path("cron.json"), []byte(`{"version": 2}`), 0o644))
	if err := fireDue(t.Context(), clone, triggers, now, count); err == nil || fired != 1 {
		t.Errorf("a newer format gave %v, and %d firings", err, fired)
	}
}
