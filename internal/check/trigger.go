package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// The names of the triggers that dojo itself fires, other than by the clock.
const (
	Startup = "init.startup"
	// AfterScan is the trigger that `dojo check` and `dojo work` count as.
	AfterScan  = "init.after_scan"
	PreCommit  = "git.pre_commit"
	PostCommit = "git.post_commit"
	OnCreate   = "file.on_create"
	OnModify   = "file.on_modify"
	OnDelete   = "file.on_delete"
)

// A Trigger is an occasion to run checks. Arg is the minutes of cron.every,
// the glob of a file trigger, or the name of an event.
type Trigger struct{ Name, Arg string }

// ParseTrigger reads a trigger such as "cron.daily" or "file.on_modify:**/*.py".
func ParseTrigger(text string) (Trigger, error) {
	known := []string{
		"cron.hourly", "cron.daily", "cron.weekly", "cron.every", OnCreate, OnModify, OnDelete,
		Startup, AfterScan, PreCommit, PostCommit, "event.on",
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
	case t.AboutFiles() && !doublestar.ValidatePattern(arg):
		problem = "its glob is not valid"
	case arg != "" && !t.AboutFiles() && t.Name != "cron.every" && t.Name != "event.on":
		problem = "it takes nothing after a colon"
	default:
		return t, nil
	}
	return Trigger{}, fault.Input("trigger", "%q is not a trigger: %s", text, problem)
}

// AboutFiles reports whether the trigger fires when files change.
func (t Trigger) AboutFiles() bool { return strings.HasPrefix(t.Name, "file.") }

func (t Trigger) String() string { return strings.TrimSuffix(t.Name+":"+t.Arg, ":") }

// MarshalText implements [encoding.TextMarshaler].
func (t Trigger) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// covers reports whether the glob of a file trigger matches a file. As in .gitignore,
// one with no slash matches at any depth.
func (t Trigger) covers(file string) bool {
	globs := []string{t.Arg}
	if !strings.Contains(t.Arg, "/") {
		globs = append(globs, "**/"+t.Arg)
	}
	return tree.Match(globs, file)
}
