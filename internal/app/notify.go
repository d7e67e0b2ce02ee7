package app

import (
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/notify"
)

// Notifier returns what runs work.notify. It does nothing if the user's settings cannot be read, which stops a run too.
func (r *Repository) Notifier() notify.Notifier {
	own, err := r.app.load(config.File{})
	if err != nil || len(own.Work.Notify) == 0 {
		return notify.Notifier{}
	}
	dirs, err := r.app.dirs()
	if err != nil {
		return notify.Notifier{}
	}
	command := own.Work.Notify
	if rest, ok := strings.CutPrefix(command[0], "~/"); ok {
		command[0] = filepath.Join(r.app.getenv("HOME"), rest)
	}
	// A bad settings file should be notified too. No file is copied into a checkout then, so there is none to mask.
	cfg, _ := r.Config()
	return notify.New(notify.Deps{
		// The command runs in the settings folder, so that a relative path cannot name a program of the repository's.
		Command: command, Dir: dirs.Config, Env: proc.WithoutSecrets(r.app.childEnv()),
		Root: r.Git.Root, Secrets: r.clone.workspaces.Masker(workspace.Recipe{Copy: cfg.Verify.Copy}), Warn: r.app.Warn,
	})
}
