// Package demo makes the little repository that `dojo demo` works in. It needs
// nothing but git and a shell.
package demo

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/repo/git"
)

//go:embed files
var files embed.FS

// The demo's tasks and agents.
const (
	FirstTitle  = "Orders of exactly 50.00 are charged for delivery"
	SecondTitle = "Coupons should work in any letter case, but welcome is refused"
	Agent       = "scripted"
	Examiner    = "examiner"
)

// Create makes the repository in dir, with two bugs that its tests miss and
// scripted agents. The environment has to give git an identity.
func Create(ctx context.Context, dir string, env []string) error {
	repoFiles, err := fs.Sub(files, "files/repo")
	if err != nil {
		return err
	}
	err = errors.Join(os.CopyFS(dir, repoFiles), os.Mkdir(filepath.Join(dir, ".dojo"), 0o755))
	for _, name := range []string{"agent.sh", "examiner.sh", "config.toml"} {
		content, readErr := files.ReadFile("files/" + name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, ".dojo", name), content, 0o644))
	}
	if err != nil {
		return err
	}
	repo, err := git.Init(ctx, dir, env)
	if err != nil {
		return err
	}
	if _, err := repo.Run(ctx, "add", "--all"); err != nil {
		return err
	}
	_, err = repo.Run(ctx, "commit", "--quiet", "--message", "Work out delivery fees")
	return err
}

// AllowUnconfined lets the scripted agents run with no sandbox. Only a user's own
// settings can allow that, so it writes those of the demo's own DOJO_HOME.
func AllowUnconfined(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "config.toml"), []byte("[work]\nconfine = false\n"), 0o600)
}
