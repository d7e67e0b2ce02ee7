package lab

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/proc"
)

// incidental matches the variables that differ from one terminal or command to the
// next, and say nothing of how code is built. A checkout sets some of them itself.
var incidental = []string{
	"_", "PWD", "OLDPWD", "SHLVL", "TMPDIR", "CI", "COLUMNS", "LINES", "DOJO_*", "GIT_*", "DIRENV_*", "__*",
	"TERM*", "*TERM", "TMUX*", "STY", "WINDOW*", "ITERM_*", "KITTY_*", "WEZTERM_*", "ALACRITTY_*", "GNOME_*", "KONSOLE_*", "VSCODE_*",
	"SSH_*", "GPG_TTY", "*SESSION*", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", "FNM_MULTISHELL_PATH",
}

// Conditions stands for all that a run goes by besides its commit: the settings for checkouts, and this machine's tools.
func (l *Lab) Conditions() string { return fmt.Sprintf("%#v %s", l.recipe, l.fingerprint()) }

// fingerprint stands for what a run takes from this machine: the environment,
// every program on the PATH, the user's settings for those, and the copied files.
func (l *Lab) fingerprint() string {
	sum := sha256.New()
	env := toolchain.Environment(l.toolchains.Isolate(l.repo.Env(), l.repo.Root, "/checkout"))
	seen := proc.WithoutSecrets(env)
	if l.recipe.Confine {
		seen = append(l.toolchains.Needed(seen, true), proc.Only(env, l.recipe.Env...)...)
	}
	fmt.Fprintf(sum, "%q %s", slices.Sorted(slices.Values(proc.Without(seen, append(incidental, "PATH")...))), l.recipe.Support().Mechanism)

	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		// A version manager may give each shell a link of its own to the same folder.
		if dir, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) {
			entries, _ := os.ReadDir(dir) // nothing can be found in it then
			for _, entry := range entries {
				describe(sum, filepath.Join(dir, entry.Name()))
			}
		}
	}
	for _, name := range l.toolchains.UserSettings(env) {
		describe(sum, name)
	}
	for _, name := range l.recipe.Copy {
		// A path that is absent adds nothing, as it adds nothing to a checkout.
		_ = filepath.WalkDir(filepath.Join(l.repo.Root, name), func(path string, _ fs.DirEntry, err error) error {
			describe(sum, path)
			return err
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func describe(to io.Writer, path string) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		fmt.Fprintln(to, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
	}
}
