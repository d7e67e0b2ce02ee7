package trigger

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"
	"github.com/robfig/cron/v3"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/fault"
)

const timetableVersion = 1

// A timetable is when each cron trigger last fired in this clone.
type timetable struct {
	Version int                  `json:"version"`
	Fired   map[string]time.Time `json:"fired"`
}

// scheduleOf returns nil for a trigger that no clock fires.
func scheduleOf(t check.Trigger) cron.Schedule {
	period, ok := strings.CutPrefix(t.Name, "cron.")
	if !ok {
		return nil
	}
	const century = 100 * 365 * 24 * 60 // in minutes; a few centuries would overflow a duration
	if minutes, err := strconv.Atoi(t.Arg); err == nil {
		return cron.Every(time.Duration(min(max(minutes, 1), century)) * time.Minute)
	}
	schedule, _ := cron.ParseStandard("@" + period)
	return schedule
}

// fireDue calls fire for each cron trigger that has never fired, or whose time
// has come since it last did, however often. It goes by the wall clock, which
// runs on while the machine sleeps. Other watchers find the lock taken, and a
// firing that is interrupted stays due.
func fireDue(
	ctx context.Context, clone *workspace.Manager, triggers []check.Trigger, now time.Time, fire func(check.Trigger),
) error {
	if len(triggers) == 0 {
		return nil
	}
	lock, err := clone.TryLock("cron")
	if lock == nil {
		return err
	}
	defer lock.Close()
	path := clone.Path("cron.json")
	table, err := readTimetable(path)
	if err != nil {
		return err
	}
	for _, t := range triggers {
		schedule := scheduleOf(t)
		if schedule == nil || !isDue(schedule, table.Fired[t.String()], now) {
			continue
		}
		fire(t)
		if ctx.Err() != nil {
			return nil
		}
		table.Fired[t.String()] = now
		content, err := json.Marshal(table)
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(path, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func isDue(schedule cron.Schedule, last, now time.Time) bool {
	// A last firing far in the future was recorded by a clock that has been corrected since.
	if !last.Before(now.Add(time.Hour)) {
		return true
	}
	return !schedule.Next(last.In(now.Location())).After(now)
}

func readTimetable(path string) (timetable, error) {
	table := timetable{Version: timetableVersion}
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &table)
	}
	switch {
	case table.Version > timetableVersion:
		return table, fault.Input("version", "no cron trigger fires, because a newer dojo wrote %s: upgrade this one", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return table, fault.Input("state", "no cron trigger fires until %s is mended or deleted: %w", path, err)
	case table.Fired == nil:
		table.Fired = map[string]time.Time{}
	}
	return table, nil
}
