package workspace

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

var (
	// history matches the entries of a git directory that a sandbox may read: those that git needs there, and harmless ones.
	history = lazy.New(`^(?:objects|refs|packed-refs|reftable|shallow|info|logs|config|index|hooks|branches|description|` +
		`lfs|git-crypt|crypt|[A-Z_]+|.*\.lock)$`)
	// everydaySetting matches those of the user's git settings that tests and tools rely on.
	everydaySetting = lazy.New(`^(?:user\.(?:name|email)|(?:init\.defaultbranch|pull\.\w+|safe\.\w+|protocol\..*|filter\..*|url\..*)|` +
		`core\.(?:autocrlf|eol|safecrlf|quotepath)|http\.(?:.*\.)?ssl(?:verify|cainfo))$`)
)

// findGitNeeds opens git's history, and nothing else of this clone or of the others that dojo has checkouts of.
func (c *Checkout) findGitNeeds(ctx context.Context) sandbox.Needs {
	common, env := c.repo.Common, c.manager.repo.Env()
	n := sandbox.Needs{Read: append(alternates(common), common, c.repo.Dir), Files: map[string][]byte{}}
	entries, _ := os.ReadDir(common) // git has just used it
	for _, entry := range entries {
		if !history.MatchString(entry.Name()) {
			n.Closed = append(n.Closed, filepath.Join(common, entry.Name()))
		}
	}
	for _, w := range c.manager.Warm() {
		if !w.Here {
			n.Closed = append(n.Closed, strings.TrimSuffix(w.Clone, "/.git"))
		}
	}

	// A remote's URL may have a token in it.
	name := filepath.Join(common, "config")
	if settings, err := os.ReadFile(name); err == nil && !bytes.Equal(settings, sandbox.Redact(settings)) {
		n.Files[name] = sandbox.Redact(settings)
	}
	global := cmp.Or(proc.Getenv(env, "GIT_CONFIG_GLOBAL"), filepath.Join(proc.Getenv(env, "HOME"), ".gitconfig"))
	if settings := c.everydaySettings(ctx); len(settings) > 0 {
		n.Files[global] = settings
	}
	return n
}

// everydaySettings returns some of the user's git settings as one file, from wherever they are included.
func (c *Checkout) everydaySettings(ctx context.Context) (text []byte) {
	listed, _ := c.manager.repo.List(ctx, "config", "--global", "--includes", "--list", "-z") // a user need not have any
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, entry := range listed {
		hasSecret := string(sandbox.Redact([]byte(entry))) != entry
		key, value, hasValue := strings.Cut(entry, "\n")
		if hasSecret || !everydaySetting.MatchString(key) {
			continue
		}
		if !hasValue {
			value = "true"
		}
		last := strings.LastIndex(key, ".")
		section, subsection, nested := strings.Cut(key[:last], ".")
		if nested {
			section += ` "` + quote(subsection) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n%s = \"%s\"\n", section, key[last+1:], quote(value))
	}
	return text
}

// alternates returns the folders that a git directory borrows objects from.
func alternates(gitDir string) (dirs []string) {
	objects := filepath.Join(gitDir, "objects")
	list, _ := os.ReadFile(filepath.Join(objects, "info/alternates")) // few have any
	for line := range strings.Lines(string(list)) {
		dir := strings.TrimSpace(line)
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(objects, dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}
