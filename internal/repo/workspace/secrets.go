package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dojo/dojo/internal/repo/leak"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/secret"
)

// mostRead is how many bytes of a copied file or folder are read for secrets.
const mostRead = 4 << 20

// Withholding returns a manager of the same checkouts that knows what dojo keeps from
// all that it starts: the secrets among some variables, and some folders of records.
func (m *Manager) Withholding(env func() []string, records ...string) *Manager {
	withholding := *m
	withholding.withheld, withholding.records = env, records
	return &withholding
}

// maskerKey is the digest of all that a masker is made from.
type maskerKey [sha256.Size]byte

// Masker knows the secrets that any checkout of a recipe could come by: those in
// the environment and in the copied files. It reads the files again only if they change.
func (m *Manager) Masker(recipe Recipe) proc.Masker {
	env := m.repo.Env()
	if m.withheld != nil {
		env = append(env, m.withheld()...)
	}
	var files []copiedFile
	for _, name := range recipe.Copy {
		files = append(files, m.copiedFiles(name)...)
	}
	key := maskerKey(sha256.Sum256(fmt.Append(nil, env, files)))
	masker, _ := m.maskers.LoadOrStore(key, sync.OnceValue(func() proc.Masker {
		var values []string
		for _, f := range files {
			content, _ := os.ReadFile(filepath.Join(m.repo.Root, f.name)) // what cannot be read is not copied either
			values = append(values, secret.InFile(f.name, content)...)
		}
		return proc.NewMasker(env, values...).Sparing(m.committed(values))
	}))
	return masker.(func() proc.Masker)()
}

// committed returns those of some values that the user's commit holds. They are names and settings
// rather than secrets, and masking them would garble paths and the names of tests.
func (m *Manager) committed(values []string) map[string]bool {
	if len(values) == 0 {
		return nil
	}
	// The result is shared, so it must not depend on the context of whoever asks first.
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	held, _ := leak.Held(ctx, m.repo, proc.NewMasker(nil, values...), "HEAD") // a failure only masks more
	return held
}

// A copiedFile is one state of a file in the user's working tree.
type copiedFile struct {
	name           string
	size, modified int64
}

// copiedFiles lists the file that a recipe names or, of a folder, the smallest files: keys and settings are small.
func (m *Manager) copiedFiles(name string) (files []copiedFile) {
	root := os.DirFS(m.repo.Root)
	_ = fs.WalkDir(root, path.Clean(name), func(name string, _ fs.DirEntry, _ error) error { // the walk passes over errors
		if info, err := fs.Stat(root, name); err == nil && info.Mode().IsRegular() {
			files = append(files, copiedFile{name, info.Size(), info.ModTime().UnixNano()})
		}
		return nil
	})
	slices.SortStableFunc(files, func(a, b copiedFile) int { return cmp.Compare(a.size, b.size) })
	var total int64
	for i, f := range files {
		total += f.size
		if total > mostRead {
			return files[:i]
		}
	}
	return files
}
