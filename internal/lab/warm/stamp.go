package warm

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// A stamp tells whether a file has been written since it was last seen.
type stamp struct {
	Mode           uint32
	Size, Modified int64
	// Changed is the ctime, which no program can set. It is 0 for a file with other hard links, since making one changes it.
	Changed int64
}

func (s stamp) isDir() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

func (s stamp) isRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// same ignores a time of change that either side lacks.
func (s stamp) same(other stamp) bool {
	if s.Changed == 0 || other.Changed == 0 {
		s.Changed, other.Changed = 0, 0
	}
	return s == other
}

// A listing maps paths, from the root of a checkout, to their stamps.
type listing map[string]stamp

func stampOf(stat *unix.Stat_t) stamp {
	s := stamp{Mode: uint32(stat.Mode)} //nolint:unconvert // Its type differs between systems.
	if s.isDir() {
		return s // what a folder holds is stamped file by file
	}
	s.Size, s.Modified = stat.Size, stat.Mtim.Nano()
	if stat.Nlink == 1 {
		s.Changed = stat.Ctim.Nano()
	}
	return s
}

// list stamps everything under root. It does not look into the folders that skip selects.
func list(root string, skip func(dir string) bool) (listing, error) {
	found := listing{}
	for prefixes := []string{""}; len(prefixes) > 0; prefixes = prefixes[1:] {
		folders, err := found.addFolder(root, prefixes[0])
		// A test of permissions, or of long paths, may leave a folder that cannot be read. It will be removed whole.
		if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.ENAMETOOLONG) {
			return nil, err
		}
		for _, folder := range folders {
			if !skip(folder) {
				prefixes = append(prefixes, folder+"/")
			}
		}
	}
	return found, nil
}

// addFolder stamps the entries whose paths begin with a prefix, and returns those that are folders.
func (l listing) addFolder(root, prefix string) (folders []string, err error) {
	dir, err := os.Open(root + "/" + prefix)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	descriptor := int(dir.Fd())
	for _, name := range names {
		var stat unix.Stat_t
		if unix.Fstatat(descriptor, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
			continue
		}
		name, s := prefix+name, stampOf(&stat)
		l[name] = s
		if s.isDir() {
			folders = append(folders, name)
		}
	}
	return folders, err
}

// since returns what is new or different in a listing, and the paths that are gone from it.
func (l listing) since(before listing) (written listing, gone []string) {
	written = listing{}
	for name, now := range l {
		if was, ok := before[name]; !ok || !was.same(now) {
			written[name] = now
		}
	}
	for name := range before {
		if _, ok := l[name]; !ok {
			gone = append(gone, name)
		}
	}
	return written, gone
}
