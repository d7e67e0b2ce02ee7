package capability

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// AfterScan is the trigger that `dojo check` and `dojo work` count as.
const AfterScan = "init.after_scan"

// A Trigger is an occasion to run checks. Arg is the minutes of cron.every,
// the glob of a file trigger, or the name of an event.
type Trigger struct{ Name, Arg string }

// ParseTrigger reads a trigger such as "cron.daily" or "file.on_modify:**/*.py".
func ParseTrigger(text string) (Trigger, error) {
	known := []string{
		"cron.hourly", "cron.daily", "cron.weekly", "cron.every", "file.on_create", "file.on_modify", "file.on_delete",
		"init.startup", AfterScan, "git.pre_commit", "git.post_commit", "event.on",
	}
	name, arg, _ := strings.Cut(strings.TrimSpace(text), ":")
	t := Trigger{strings.ToLower(name), arg}
	var problem string
	switch minutes, _ := strconv.Atoi(arg); {
	case !slices.Contains(known, t.Name):
		problem = "did you mean " + config.Nearest(t.Name, known) + "? They are " + strings.Join(known, ", ")
	case t.Name == "cron.every" && minutes < 1:
		problem = "it takes a number of minutes, as in cron.every:15"
	case t.Name == "event.on" && arg == "":
		problem = "it takes a name, as in event.on:deploy"
	case t.isFile() && !doublestar.ValidatePattern(arg):
		problem = "its glob is not valid"
	case arg != "" && !t.isFile() && t.Name != "cron.every" && t.Name != "event.on":
		problem = "it takes nothing after a colon"
	default:
		return t, nil
	}
	return Trigger{}, fault.Input("trigger", "%q is not a trigger: %s", text, problem)
}

func (t Trigger) isFile() bool { return strings.HasPrefix(t.Name, "file.") }

func (t Trigger) String() string { return strings.TrimSuffix(t.Name+":"+t.Arg, ":") }

// MarshalText implements [encoding.TextMarshaler].
func (t Trigger) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// hears reports whether the check listens to a trigger that fires with these
// changed files, and returns those of them that it should be told of.
func (c Check) hears(fired Trigger, files []string) (matched []string, ok bool) {
	if !fired.isFile() {
		return files, slices.Contains(c.Triggers, fired)
	}
	for _, file := range files {
		if slices.ContainsFunc(c.Triggers, func(t Trigger) bool {
			// As in .gitignore, a glob with no slash matches at any depth.
			return t.Name == fired.Name && (tree.Match([]string{t.Arg}, file) || !strings.Contains(t.Arg, "/") && tree.Match([]string{"**/" + t.Arg}, file))
		}) {
			matched = append(matched, file)
		}
	}
	return matched, len(matched) > 0
}

// A Call is one check and the occasion of its run. A task keeps it, so that
// the check can be asked the same question about the fix.
type Call struct {
	Check   string   `json:"check"`
	Trigger string   `json:"trigger"`
	Files   []string `json:"files"`
}

// Merge returns one call for each check: the given ones, with their files
// joined, and then those of others for a check that has none yet.
func Merge(calls, others []Call) (merged []Call) {
	for i, call := range slices.Concat(calls, others) {
		switch at := slices.IndexFunc(merged, func(m Call) bool { return m.Check == call.Check }); {
		case at < 0:
			merged = append(merged, call)
		case i >= len(calls) || len(merged[at].Files) == 0:
		case len(call.Files) == 0:
			merged[at] = call
		default:
			merged[at].Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(merged[at].Files, call.Files))))
		}
	}
	return merged
}
