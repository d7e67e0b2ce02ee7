package trigger

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// scratch matches the files that editors make on their way to saving another.
var scratch = lazy.New(`(?:^|/)(?:4913|\.#[^/]*|#[^/]*#|\.[^/]*\.sw[a-px]|\.goutputstream-\w+)$|` +
	`(?:~|___jb_(?:tmp|old)___|\.crswap)$`)

// A snapshot is the files that git does not ignore, as they last were on disk.
// Notifications only say where to look: comparing with it says what happened,
// so a save by rename is a modification and a file that came and went is nothing.
type snapshot struct {
	repo  *git.Repo
	files map[string]fs.FileInfo
	// ignored holds files that git ignores, so that one which is written all day, like a log, causes no rescans.
	ignored map[string]bool
}

func (s *snapshot) stat(name string) fs.FileInfo {
	info, err := os.Lstat(filepath.Join(s.repo.Root, name))
	if err != nil {
		return nil
	}
	return info
}

// update looks at the named paths, and at all files if one of them is new.
func (s *snapshot) update(ctx context.Context, names map[string]bool, found changes) error {
	var unknown []string
	for name := range names {
		was, is := s.files[name], s.stat(name)
		switch {
		case is != nil && (was == nil || is.IsDir()):
			unknown = append(unknown, name)
		case is == nil:
			found.compare(name, was, nil)
			delete(s.files, name)
		default:
			found.compare(name, was, is)
			s.files[name] = is
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	if err := s.rescan(ctx, found); err != nil {
		return err
	}
	const remembered = 1000
	for _, name := range unknown {
		info := s.stat(name)
		isFile := info != nil && !info.IsDir()
		if isFile && s.files[name] == nil && len(s.ignored) < remembered {
			s.ignored[name] = true
		}
	}
	return nil
}

// rescan looks at all files.
func (s *snapshot) rescan(ctx context.Context, found changes) error {
	names, err := s.repo.List(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return err
	}
	files := make(map[string]fs.FileInfo, len(names))
	for _, name := range names {
		if info := s.stat(name); info != nil && !info.IsDir() && !scratch.MatchString(name) {
			found.compare(name, s.files[name], info)
			files[name] = info
		}
	}
	for name := range s.files {
		// A file that is still there has only come to be ignored.
		if files[name] == nil {
			if info := s.stat(name); info == nil || info.IsDir() {
				found.add(name, check.OnDelete)
			}
		}
	}
	s.files = files
	s.ignored = map[string]bool{}
	return nil
}

// folders visits each folder before it reads it, leaving out what git ignores
// and other working trees, which dojo's own checkouts are.
func (s *snapshot) folders(ctx context.Context, visit func(name string) error) error {
	for level := []string{"."}; len(level) > 0; {
		var below []string
		for _, dir := range level {
			if dir != "." && s.stat(path.Join(dir, ".git")) != nil {
				continue
			}
			if err := visit(path.Clean(dir)); err != nil {
				return err
			}
			entries, _ := os.ReadDir(filepath.Join(s.repo.Root, dir)) // what is gone or unreadable has no files for git either
			for _, entry := range entries {
				if entry.IsDir() && entry.Name() != ".git" {
					below = append(below, dir+"/"+entry.Name())
				}
			}
		}
		// This command refuses literal paths. The leading ./ keeps a name from being read as magic.
		out, err := s.repo.WithEnv("GIT_LITERAL_PATHSPECS=0").Feed(ctx, git.Join(below), "check-ignore", "-z", "--stdin")
		if err != nil && !git.Exited(err, 1) {
			return err
		}
		ignored := git.Split(out)
		slices.Sort(ignored)
		level = slices.DeleteFunc(below, func(dir string) bool {
			_, found := slices.BinarySearch(ignored, dir)
			return found
		})
	}
	return nil
}
