// Package workspace makes dojo's own checkouts of a repository, runs commands
// in them and clears them away, also after a crash.
//
// Every checkout has a record in the git directory, written before anything
// else and locked for as long as the checkout is in use. A record that nobody
// has locked marks a checkout that may be deleted, and dojo deletes no other.
// A checkout that is closed stays warm: git forgets it, and its files wait for the next use.
package workspace

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Manager owns the checkouts of one repository, together with the managers
// of other processes. It is safe for concurrent use.
type Manager struct {
	repo *git.Repo
	// places returns where checkouts lie. It looks at the machine only when one is first needed.
	places func() (Places, error)
	state  string
	tools  Tools
	key    string // tells this clone from others on the machine
	// withheld, if set, returns more variables that may hold secrets. records are the folders that are dojo's alone.
	withheld func() []string
	records  []string
	// maskers holds, by its key, a function that returns each masker.
	maskers *sync.Map
	// remote is nil unless other clones share the tasks.
	remote *git.Remote
}

// Tools is what a manager needs to know of the programs that run in its checkouts.
type Tools interface {
	// Caches returns the folders in which they keep what they download and build, and the locks on those.
	Caches(env []string) (dirs, locks []string)
	// Needed and Access return the variables, and all else, that they need in a sandbox. logins are those of registries.
	Needed(env []string, logins bool) []string
	Access(env []string, logins bool) sandbox.Needs
	// Isolate returns the user's environment without what would lead them from a checkout back to the user's own tree.
	Isolate(env []string, own, checkout string) []string
}

// NewManager returns a manager. state is dojo's own folder for checkouts: see [Places].
func NewManager(repo *git.Repo, state string, tools Tools) *Manager {
	sum := sha256.Sum256([]byte(repo.Common))
	return &Manager{
		repo: repo, state: state, maskers: &sync.Map{}, tools: tools, key: fmt.Sprintf("%x", sum[:4]),
		places: sync.OnceValues(func() (Places, error) { return findPlaces(state, sharedRoot()) }),
	}
}

// Path joins names to the folder that dojo keeps in the git directory.
func (m *Manager) Path(names ...string) string {
	return filepath.Join(m.repo.Common, "dojo", filepath.Join(names...))
}

// Mark returns the tag of the processes that work on the named thing in this clone.
func (m *Manager) Mark(name string) string { return "dojo-" + m.key + "-" + name }

// adminDir returns git's own folder for the worktree with a name.
func (m *Manager) adminDir(name string) string {
	return filepath.Join(m.repo.Common, "worktrees", name)
}
