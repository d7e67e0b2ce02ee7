package sandbox

import (
	"context"
	"os"
	"time"
)

// followReplacements is for writable files that a store only links to. A program that saves one by renaming, as a CLI
// does with its login, replaces the link. Until stop is called, such a file is passed on to the user's, and the link put back.
func (l layout) followReplacements(store string) (stop func()) {
	var files []string
	for _, r := range l.Rules {
		if r.Access == writable && r.IsFile && l.place(r.Path) != "" {
			files = append(files, r.Path)
		}
	}
	if len(files) == 0 {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for last := false; !last; {
			select {
			case <-ctx.Done():
				last = true
			case <-time.After(100 * time.Millisecond):
			}
			for _, file := range files {
				_ = passOn(store, l.place(file), file) // most often nothing has been replaced
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// passOn copies what has replaced a link in a store to the file that the link led to, and puts the link back.
func passOn(store, name, file string) error {
	const largest = 1 << 20
	root, err := os.OpenRoot(store)
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := root.Lstat(name)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largest {
		return nil
	}
	content, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return err
	}
	if err := root.Symlink(file, name+".link"); err != nil {
		return err
	}
	return root.Rename(name+".link", name)
}
