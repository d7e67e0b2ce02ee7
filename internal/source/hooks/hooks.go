// Package hooks adds dojo to a repository's git hooks, and takes it out again.
//
// A shell script gains a few marked lines where it stands, so its name and its
// folder stay what it expects. Any other hook is set aside, and a script in its
// place calls dojo and then it.
package hooks

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// The hooks that dojo uses, by git's names for them.
const (
	PreCommit  = "pre-commit"
	PostCommit = "post-commit"
)

var (
	//go:embed call.sh
	call string
	//go:embed blank.sh
	blank []byte
	//go:embed forward.sh
	forward []byte

	// marked matches the lines that dojo adds to a hook.
	marked  = lazy.New(`(?ms)^# >>> dojo\b.*?^# <<< dojo <<<\n`)
	shebang = lazy.New(`\A#!.*[/ ](?:ba|da|a|k|z)?sh(?:[ \t].*)?\n`)
)

// A Folder is where git looks for a working tree's hooks.
type Folder struct {
	Path string
	// InTree means that it lies in the working tree, where it may be committed,
	// and Shared that it lies outside the repository, where others may use it.
	InTree, Shared bool
}

// Find returns the folder that core.hooksPath names, or else git's own.
func Find(ctx context.Context, repo *git.Repo) (Folder, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return Folder{}, err
	}
	if dir == "" {
		return Folder{}, fault.Input("hooks", "core.hooksPath switches all hooks off: unset it, or name a folder")
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	under := func(parent string) bool { return strings.HasPrefix(dir+"/", parent+"/") }
	private := under(repo.Common)
	return Folder{Path: filepath.Clean(dir), InTree: !private && under(repo.Root), Shared: !private && !under(repo.Root)}, nil
}

// Install has both hooks call dojo: the one on their PATH, or else program. It may be repeated.
func (f Folder) Install(program string) (paths []string, err error) {
	if f.InTree {
		program = "" // a path on this machine has no place in a commit
	}
	made := f.missing()
	if err := os.MkdirAll(f.Path, 0o755); err != nil {
		return nil, fault.Outside("hooks", "cannot make the folder for hooks: %w", err)
	}
	for _, name := range []string{PreCommit, PostCommit} {
		if err := f.install(name, program, made); err != nil {
			return nil, fault.Outside("hooks", "cannot install the %s hook: %w", name, err)
		}
		paths = append(paths, filepath.Join(f.Path, name))
	}
	return paths, f.linkNeighbours()
}

func (f Folder) install(name, program string, made int) error {
	const ownerExecutes = 0o100
	path := filepath.Join(f.Path, name)
	script, mode, err := read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		script, mode, err = blank, 0o755, nil
	case err != nil:
	case marked.Match(script):
		made = foldersMade(script)
		script = marked.ReplaceAll(script, nil)
		mode |= ownerExecutes
	case mode&ownerExecutes == 0 || !isShell(script):
		err = f.setAside(name)
		script, mode = forward, 0o755
	}
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	data := struct {
		Name, Program string
		Made          int
	}{name, "'" + strings.ReplaceAll(program, "'", `'\''`) + "'", made}
	if err := template.Must(template.New(name).Parse(call)).Execute(&lines, data); err != nil {
		return err
	}
	// The call comes first, because a script may end in exit or exec.
	start := len(shebang.Find(script))
	return write(path, slices.Concat(script[:start], lines.Bytes(), script[start:]), mode)
}

// Uninstall takes dojo out of the hooks, and returns those that called it. Edits made since it was installed stay.
func (f Folder) Uninstall() (paths []string, err error) {
	paths = []string{}
	made := 0
	for _, name := range []string{PreCommit, PostCommit} {
		path := filepath.Join(f.Path, name)
		script, mode, err := read(path)
		rest := marked.ReplaceAll(script, nil)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && len(rest) == len(script):
			continue
		case err != nil:
		case bytes.Equal(rest, blank):
			err = os.Remove(path)
		case bytes.Equal(rest, forward):
			err = os.Rename(filepath.Join(f.aside(), name), path)
		default:
			err = write(path, rest, mode)
		}
		if err != nil {
			return nil, fault.Outside("hooks", "cannot restore the %s hook: %w", name, err)
		}
		paths = append(paths, path)
		made = max(made, foldersMade(script))
	}
	err = f.unlinkNeighbours()
	f.removeEmpty(made)
	return paths, err
}

// read returns a hook's content and permissions. A symlink has neither, since its target is not dojo's to edit.
func read(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, err
	}
	content, err := os.ReadFile(path)
	return content, info.Mode().Perm(), err
}

func write(path string, script []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, script, mode, renameio.WithStaticPermissions(mode), renameio.WithTempDir(filepath.Dir(path)))
}

// isShell includes text that names no interpreter, which git hands to sh.
func isShell(script []byte) bool {
	return shebang.Match(script) || !bytes.HasPrefix(script, []byte("#!")) && !bytes.Contains(script, []byte{0})
}
