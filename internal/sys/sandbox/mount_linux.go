package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func harmlessDevices() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
}

// A mounter gives the keeper's namespace the folders of a plan.
type mounter struct {
	Plan
	// stage is a folder in memory, in which the new mounts are put together.
	stage  string
	staged int
}

// A detachedMount is one that open_tree has made, and that is attached nowhere yet.
type detachedMount struct {
	rule
	fd int
}

// mount opens every source before it attaches any, since the first mounts hide the sources of later ones.
func (p Plan) mount() error {
	if err := errors.Join(os.Chdir("/"), unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")); err != nil {
		return err
	}
	m := &mounter{Plan: p, stage: filepath.Join(p.TempStore, "stage")}
	if err := errors.Join(os.MkdirAll(m.stage, 0o700), unix.Mount("tmpfs", m.stage, "tmpfs", unix.MS_NOSUID, "mode=755")); err != nil {
		return err
	}
	mounts, err := m.system()
	if err != nil {
		return err
	}
	for _, r := range p.Layout.Rules {
		source, err := m.source(r)
		if err == nil {
			mounts, err = appendMount(mounts, r, source)
		}
		// A path may have gone since the plan was made. That is harmless unless the rule hides something.
		hides := r.Access == closed || r.Access == private
		if err != nil && (hides || !errors.Is(err, os.ErrNotExist)) {
			return fmt.Errorf("%s: %w", r.Path, err)
		}
	}
	if err := setReadOnly(unix.AT_FDCWD, "/", unix.AT_RECURSIVE); err != nil {
		return err
	}
	for _, d := range mounts {
		if err := d.attach(); err != nil {
			return fmt.Errorf("%s: %w", d.Path, err)
		}
	}
	for name, target := range p.Layout.Links {
		// These fail for the links that are still in view, which most are.
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		_ = os.Symlink(target, name)
	}
	for _, d := range mounts {
		if d.Access == closed {
			err = errors.Join(err, setReadOnly(d.fd, "", unix.AT_EMPTY_PATH))
		}
		err = errors.Join(err, unix.Close(d.fd))
	}
	return err
}

func setReadOnly(fd int, path string, flags uint) error {
	return unix.MountSetattr(fd, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func appendMount(mounts []detachedMount, r rule, source string) ([]detachedMount, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return mounts, err
	}
	if r.Access == readable || r.Access == replaced {
		err = setReadOnly(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
	}
	return append(mounts, detachedMount{r, fd}), err
}

func (d detachedMount) attach() error {
	if _, err := os.Lstat(d.Path); err != nil {
		if d.Access == closed && d.IsFile {
			return nil // the file has gone, so there is nothing to hide
		}
		if err := d.makeMountPoint(); err != nil {
			return err
		}
	}
	return unix.MoveMount(d.fd, "", unix.AT_FDCWD, d.Path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func (r rule) makeMountPoint() error {
	if err := os.MkdirAll(filepath.Dir(r.Path), 0o755); err != nil {
		return err
	}
	if r.IsFile {
		return os.WriteFile(r.Path, nil, 0o600)
	}
	return os.Mkdir(r.Path, 0o755)
}

// system returns the mounts of /dev and /proc. A read-only mount would not keep root from a disk's device.
func (m *mounter) system() (mounts []detachedMount, err error) {
	dev := m.next()
	err = errors.Join(
		os.MkdirAll(dev+"/pts", 0o755), os.Mkdir(dev+"/shm", 0o755), os.Chmod(dev+"/shm", os.ModeSticky|0o777),
		unix.Mount("devpts", dev+"/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666"),
		os.Symlink("pts/ptmx", dev+"/ptmx"), os.Symlink("/proc/self/fd", dev+"/fd"),
		os.Symlink("fd/0", dev+"/stdin"), os.Symlink("fd/1", dev+"/stdout"), os.Symlink("fd/2", dev+"/stderr"),
	)
	if err != nil {
		return nil, err
	}
	if mounts, err = appendMount(nil, rule{Path: "/dev", Access: writable}, dev); err != nil {
		return nil, err
	}
	rules := []rule{{Path: "/proc", Access: writable}}
	for _, device := range harmlessDevices() {
		rules = append(rules, rule{Path: device, Access: writable, IsFile: true})
	}
	// The kernel lets root change these in any namespace.
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs"} {
		rules = append(rules, rule{Path: "/proc/" + name, Access: readable})
	}
	for _, r := range rules {
		if mounts, err = appendMount(mounts, r, r.Path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
	}
	return mounts, nil
}

// next returns an unused path in the stage.
func (m *mounter) next() string {
	m.staged++
	return filepath.Join(m.stage, strconv.Itoa(m.staged))
}

// source returns the path of what is to be seen at a rule's path.
func (m *mounter) source(r rule) (string, error) {
	switch {
	case r.Access == readable || r.Access == writable:
		return r.Path, nil
	case r.IsFile:
		name := m.next()
		return name, os.WriteFile(name, r.Content, 0o644)
	case r.Access == closed:
		name := m.next()
		return name, os.Mkdir(name, 0o755)
	case r.Access == temporary:
		return m.temporary(r.Path)
	}

	var lower []string
	for _, store := range slices.Backward(m.Stores[:len(m.Stores)-1]) {
		if _, err := os.Stat(pathInStore(store, r.Path)); err == nil {
			lower = append(lower, pathInStore(store, r.Path))
		}
	}
	if r.Access == cached {
		lower = append(lower, r.Path)
	}
	upper := pathInStore(m.Stores[len(m.Stores)-1], r.Path)
	if err := os.MkdirAll(upper, 0o755); err != nil || len(lower) == 0 {
		return upper, err
	}
	if merged, err := m.overlay(upper, lower); err == nil {
		return merged, nil
	}
	// Not every file system can be a layer. The process then starts with an empty cache.
	return upper, nil
}

// temporary returns an overlay on a temporary folder. Its writes go to the TempStore, or to memory
// if that lies in the folder, since an overlay's upper layer cannot lie within its lower one.
func (m *mounter) temporary(dir string) (string, error) {
	uppers := []string{pathInStore(m.TempStore, dir), m.next()}
	for _, upper := range uppers {
		if err := errors.Join(os.MkdirAll(upper, 0o755), os.Chmod(upper, os.ModeSticky|0o777)); err != nil {
			return "", err
		}
		if upper == uppers[0] && Within(upper, dir) {
			continue
		}
		if merged, err := m.overlay(upper, []string{dir}); err == nil {
			return merged, nil
		}
	}
	return uppers[0], nil
}

// overlay returns a folder that shows some others, and writes only to upper.
func (m *mounter) overlay(upper string, lower []string) (string, error) {
	merged, work := m.next(), upper+".work"
	// A volatile overlay never waits for the disk, and leaves a mark that would stop the next mount.
	err := errors.Join(os.RemoveAll(filepath.Join(work, "work/incompat")), os.MkdirAll(work, 0o700), os.Mkdir(merged, 0o755))
	if err != nil {
		return "", err
	}
	// Descriptors stand for the paths, which may hold commas and colons.
	var names []string
	for _, dir := range append([]string{upper, work}, lower...) {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return "", err
		}
		defer unix.Close(fd)
		names = append(names, "/proc/self/fd/"+strconv.Itoa(fd))
	}
	options := fmt.Sprintf("upperdir=%s,workdir=%s,lowerdir=%s,userxattr,volatile", names[0], names[1], strings.Join(names[2:], ":"))
	return merged, unix.Mount("overlay", merged, "overlay", 0, options)
}
