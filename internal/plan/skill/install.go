package skill

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/sys/proc"
)

// Folder returns where an agent CLI looks for skills: in the repository at root, or for the user if root is "".
func Folder(cli, root string, env []string) (string, error) {
	folder := map[string]string{"claude": ".claude", "codex": ".agents", "gemini": ".gemini"}[cli]
	home := proc.Getenv(env, "HOME")
	switch moved := proc.Getenv(env, "CLAUDE_CONFIG_DIR"); {
	case folder == "":
		return "", fault.Input("usage",
			"dojo does not know where %.80q keeps skills: choose claude, codex or gemini, or give --dir", cli)
	case root != "":
		return filepath.Join(root, folder, "skills"), nil
	case cli == "claude" && moved != "":
		return filepath.Join(moved, "skills"), nil
	case cli == "gemini":
		home = cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), home)
	}
	if home == "" {
		return "", fault.Input("usage", "HOME is not set: say where the skills go with --dir")
	}
	return filepath.Join(home, folder, "skills"), nil
}

// An Installation says what happened in one folder.
type Installation struct {
	Dir       string   `json:"dir"`
	Installed []string `json:"installed"`
	// Kept names the skills whose file there is someone else's, or has been edited.
	Kept []string `json:"kept"`
}

// sealMark starts a file's last line, which holds a hash of the rest. If the hash
// no longer matches, the user has edited the file, and dojo keeps it.
const sealMark = "\n<!-- installed by dojo "

func seal(text string) string {
	return fmt.Sprintf("%s%s%.6x -->\n", text, sealMark, sha256.Sum256([]byte(text)))
}

func untouched(file string) bool {
	file = plaintext.Normalize(file)
	text, _, _ := strings.Cut(file, sealMark)
	return seal(text) == file
}

// Install writes each skill to dir/<name>/SKILL.md. Only with force does it replace a file that is not its own.
func Install(dir string, force bool) (Installation, error) {
	done := Installation{Dir: dir, Installed: []string{}, Kept: []string{}}
	for _, s := range All() {
		path := filepath.Join(dir, s.Name, "SKILL.md")
		old, err := os.ReadFile(path)
		replaceable := errors.Is(err, fs.ErrNotExist) || untouched(string(old))
		if !replaceable && !force {
			done.Kept = append(done.Kept, s.Name)
			continue
		}
		text, err := s.File()
		if err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err == nil {
			err = renameio.WriteFile(path, []byte(seal(text)), 0o644)
		}
		if err != nil {
			return done, fault.Outside("skill", "cannot install %s: %w", s.Name, err)
		}
		done.Installed = append(done.Installed, s.Name)
	}
	return done, nil
}
