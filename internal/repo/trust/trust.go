// Package trust remembers which of a repository's commands the user has
// agreed to run.
package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

// CodeUntrusted is the code of the error from [Store.Require].
const CodeUntrusted = "untrusted"

// A Store holds the trust given in one clone. Its records lie outside the
// repository, so a repository cannot arrive already trusted.
type Store struct {
	// Dir holds the records of all clones.
	Dir string
	// Clone is the repository's common git directory.
	Clone string
	// Also, if set, is another clone whose trust counts here.
	Also string
	// Everything trusts all commands without a record, for CI.
	Everything bool
	// Flags make `dojo trust` look at the settings that are in force.
	Flags string
}

// record returns the path and content of the file that vouches for commands.
func (s Store) record(commands []string) (string, []byte) {
	content := fmt.Appendf(nil, "dojo trust 1\n%s\n%s\n", s.Clone, strings.Join(commands, "\n"))
	return filepath.Join(s.Dir, fmt.Sprintf("%x", sha256.Sum256(content))), content
}

// Trusted reports whether exactly these commands have been granted. Having
// none needs no trust.
func (s Store) Trusted(commands []string) bool {
	if s.Everything || len(commands) == 0 {
		return true
	}
	path, _ := s.record(commands)
	if _, err := os.Stat(path); err == nil {
		return true
	}
	return s.Also != "" && Store{Dir: s.Dir, Clone: s.Also}.Trusted(commands)
}

// Require returns an error that shows the commands and the remedy, unless they are trusted.
func (s Store) Require(source string, commands []string) error {
	if s.Trusted(commands) {
		return nil
	}
	return fault.Input(CodeUntrusted,
		"%s has commands that you have not trusted in this clone:\n  %s\nRead them, then run `%s` (in CI, set DOJO_TRUST=1)",
		source, strings.Join(commands, "\n  "), strings.TrimSpace("dojo trust "+s.Flags))
}

// Grant records the user's trust in exactly these commands.
func (s Store) Grant(commands []string) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return fmt.Errorf("recording trust: %w", err)
	}
	path, content := s.record(commands)
	if err := renameio.WriteFile(path, content, 0o600); err != nil {
		return fmt.Errorf("recording trust: %w", err)
	}
	return nil
}
