package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// relocate is for a mechanism that cannot mount. The private folders and the caches become folders of the store,
// which the environment then names. It returns a layout that has only closed, readable and writable paths.
// copies is an empty folder for the files that have other content. No store has those, since one may hold a login.
func (p *Policy) relocate(env []string, copies string) (layout, []string, error) {
	store := p.topStore()
	if err := p.seed(store); err != nil {
		return layout{}, nil, err
	}
	root, err := os.OpenRoot(store)
	if err != nil {
		return layout{}, nil, err
	}
	defer root.Close()
	p.Caches = slices.DeleteFunc(slices.Clone(p.Caches), func(cache string) bool { return slices.Contains(p.Read, cache) })
	l := p.layout()
	if err := l.populate(root, copies); err != nil {
		return layout{}, nil, fmt.Errorf("making a home folder for the sandbox: %w", err)
	}

	env = slices.Clone(env)
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !filepath.IsAbs(value) || strings.Contains(value, ":") {
			continue
		}
		path := l.resolve(value)
		isMoved := slices.Contains([]access{private, cached, replaced}, l.ruleFor(path).Access)
		if isMoved && l.place(path) != "" {
			env[i] = name + "=" + filepath.Join(store, l.place(path))
		}
	}
	env = withJavaOptions(env, `"-Duser.home=`+getenv(env, "HOME")+`"`, `"-Djava.io.tmpdir=`+getenv(env, "TMPDIR")+`"`)

	plain := Policy{Needs: Needs{
		Closed: slices.Concat(p.Closed, p.Private, p.Caches, []string{p.TempStore}),
		Read:   slices.Concat(p.Read, p.Stores, []string{copies}), Write: append(slices.Clone(p.Write), store),
	}}
	// A file that lies where no copy can take its place is needed as it is.
	for path := range p.Files {
		if l.place(l.resolve(path)) == "" {
			plain.Read = append(plain.Read, path)
		}
	}
	return plain.layout(), env, nil
}

// seed makes a new store, as a copy of the one beneath it.
func (p *Policy) seed(store string) error {
	if _, err := os.Stat(store); err == nil || len(p.Stores) == 1 {
		return os.MkdirAll(store, 0o700)
	}
	// cp clones files where the file system can.
	cp := &exec.Cmd{Path: "/bin/cp", Args: []string{"cp", "-pPR", p.Stores[len(p.Stores)-2], store}}
	if output, err := cp.CombinedOutput(); err != nil {
		return fmt.Errorf("copying the sandbox's caches: %w: %.300s", err, output)
	}
	return nil
}

// place returns where in a store a real path is kept, or "" if it lies in no private folder or cache.
func (l layout) place(path string) string {
	for _, r := range l.Rules {
		if (r.Access == private || r.Access == cached) && Within(path, r.Path) {
			return pathInStore("", r.Path) + strings.TrimPrefix(path, r.Path)
		}
	}
	return ""
}

// populate gives a store the folders, files and links that stand for the rules.
func (l layout) populate(store *os.Root, copies string) (err error) {
	link := func(name, target string) error {
		if old, _ := store.Readlink(name); old == target {
			return nil
		}
		return errors.Join(store.MkdirAll(filepath.Dir(name), 0o700), store.RemoveAll(name), store.Symlink(target, name))
	}
	var linked []string
	isLinked := func(path string) bool {
		return slices.ContainsFunc(linked, func(dir string) bool { return Within(path, dir) })
	}
	for _, r := range l.Rules {
		name := l.place(r.Path)
		switch {
		case name == "" || isLinked(r.Path):
		case r.Access == readable || r.Access == writable:
			linked = append(linked, r.Path)
			err = errors.Join(err, link(name, r.Path))
		case r.Access == replaced:
			err = errors.Join(err, os.WriteFile(pathInStore(copies, r.Path), r.Content, 0o600), link(name, pathInStore(copies, r.Path)))
		case r.Access != closed:
			err = errors.Join(err, store.MkdirAll(name, 0o700))
		}
	}
	for path := range l.Links {
		name, target := l.place(path), l.resolve(path)
		if name == "" || isLinked(path) {
			continue
		}
		if inStore := l.place(target); inStore != "" {
			target, _ = filepath.Rel(filepath.Dir(name), inStore) // both are relative
		}
		if _, statErr := store.Lstat(name); errors.Is(statErr, fs.ErrNotExist) {
			err = errors.Join(err, link(name, target))
		}
	}
	return err
}

// withJavaOptions tells Java what other programs take from the environment. Each JVM then prints a line.
func withJavaOptions(env []string, options ...string) []string {
	all := strings.TrimSpace(strings.Join(options, " ") + " " + getenv(env, "JAVA_TOOL_OPTIONS"))
	return append(slices.Clone(env), "JAVA_TOOL_OPTIONS="+all)
}
