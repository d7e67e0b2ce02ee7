package trigger

import (
	"context"
	"maps"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A step is a script, and what it changes.
type step struct {
	script string
	want   changes
}

// follow starts a notifier and takes it through the steps. Each ends by writing
// a marker, so that what it must not report has had its chance.
func follow(t *testing.T, n *notifier, steps ...step) {
	t.Helper()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.md": "a", "docs/deep/b.md": "b", ".gitignore": "build/\n*.log\n", "build/out": "", "marker": ""})
	n.repo = repo.Repo
	defer n.close()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // so that a fault cannot hang the suite
	defer cancel()
	must(t, n.rewatch(ctx, changes{}))
	for _, s := range steps {
		cmd := exec.CommandContext(ctx, "sh", "-ec", s.script+"; echo >>marker")
		cmd.Dir, cmd.Env = repo.Root, repo.Env()
		must(t, cmd.Run())
		found := changes{}
		for found["marker"] == "" {
			must(t, n.next(ctx, found))
			must(t, ctx.Err())
		}
		if delete(found, "marker"); !maps.Equal(found, s.want) {
			t.Errorf("%s: got %v, want %v", s.script, found, s.want)
		}
	}
}

func TestNotifierReportsNetChanges(t *testing.T) {
	n := &notifier{add: (*fsnotify.Watcher).Add, warn: func(text string) { t.Error(text) }}
	follow(t, n,
		step{"for n in 1 2 3; do echo $n >>a.md; done", changes{"a.md": check.OnModify}},
		step{"echo new >a.tmp; mv a.tmp a.md", changes{"a.md": check.OnModify}},
		step{"touch .a.md.swp; mv a.md a.md~; echo vim >a.md", changes{"a.md": check.OnModify}},
		step{"mkdir -p new/er 'new/:(odd)'; echo >new/er/c.md", changes{"new/er/c.md": check.OnCreate}},
		step{"echo >'new/:(odd)/d.md'", changes{"new/:(odd)/d.md": check.OnCreate}},
		step{"mv docs manual", changes{"docs/deep/b.md": check.OnDelete, "manual/deep/b.md": check.OnCreate}},
		step{"echo >>manual/deep/b.md", changes{"manual/deep/b.md": check.OnModify}},
		step{"echo >>build/out; echo >run.log; chmod +x a.md", changes{}},
		step{"git worktree add --quiet inner; echo >>inner/a.md", changes{}},
		step{"rm -r new a.md", changes{"a.md": check.OnDelete, "new/er/c.md": check.OnDelete, "new/:(odd)/d.md": check.OnDelete}},
		step{"echo build/ >.gitignore", changes{".gitignore": check.OnModify, "run.log": check.OnCreate}},
	)
}

func TestIgnoredFoldersTakeNoWatch(t *testing.T) {
	var watched []string
	n := &notifier{}
	n.add = func(w *fsnotify.Watcher, dir string) error {
		watched = append(watched, strings.TrimPrefix(dir, n.repo.Root))
		return w.Add(dir)
	}
	follow(t, n)
	if got := strings.Join(watched, ","); got != ",/docs,/docs/deep" {
		t.Errorf("watched %s", got)
	}
}

func TestWatchLimitFallsBackToPolling(t *testing.T) {
	var warnings []string
	n := &notifier{warn: func(text string) { warnings = append(warnings, text) }, add: func(w *fsnotify.Watcher, dir string) error {
		if strings.HasSuffix(dir, "/new") {
			return syscall.ENOSPC
		}
		return w.Add(dir)
	}}
	follow(t, n,
		step{"mkdir new; echo >new/c.md", changes{"new/c.md": check.OnCreate}},
		step{"echo >>new/c.md; rm a.md; echo >run.log", changes{"new/c.md": check.OnModify, "a.md": check.OnDelete}},
	)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "max_user_watches") {
		t.Errorf("warned %q", warnings)
	}
}

func TestChangesThatCancelOut(t *testing.T) {
	c := changes{"brief": check.OnCreate, "new": check.OnCreate, "replaced": check.OnDelete, "gone": check.OnModify}
	for path, kind := range (changes{"brief": check.OnDelete, "new": check.OnModify, "replaced": check.OnCreate, "gone": check.OnDelete}) {
		c.add(path, kind)
	}
	if want := (changes{"new": check.OnCreate, "replaced": check.OnModify, "gone": check.OnDelete}); !maps.Equal(c, want) {
		t.Errorf("got %v, want %v", c, want)
	}
}
