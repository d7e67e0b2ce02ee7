package packet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

const (
	// fileVersion is the version of a session's file, which is apart from the packet's own.
	fileVersion = 1
	// longestName leaves room in a file name for the suffix of a temporary copy.
	longestName = 200
	lockWait    = 30 * time.Second
)

// A Store keeps each session in a file of its own under Dir. Any number of processes may share it.
type Store struct{ Dir string }

type file struct {
	Version int `json:"version"`
	Session
}

// fileName escapes capitals too, since some file systems do not tell them apart.
func fileName(id string) string {
	var name strings.Builder
	for _, b := range []byte(id) {
		if 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b == '-' || b == '_' {
			name.WriteByte(b)
		} else {
			fmt.Fprintf(&name, "%%%02X", b)
		}
	}
	return name.String() + ".json"
}

func (st Store) path(id string) string { return filepath.Join(st.Dir, fileName(id)) }

func (st Store) ids() ([]string, error) {
	entries, err := os.ReadDir(st.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Outside("session", "cannot list the sessions: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if id, err := url.PathUnescape(strings.TrimSuffix(entry.Name(), ".json")); err == nil && fileName(id) == entry.Name() {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// resolve returns the id that prefix is, or else the only one that it begins.
func (st Store) resolve(prefix string) (string, error) {
	if _, err := os.Stat(st.path(prefix)); err == nil {
		return prefix, nil
	}
	ids, err := st.ids()
	if err != nil {
		return "", err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch {
	case len(ids) == 0:
		return "", fault.Input("session", "there is no session %q: `dojo session list` shows them", prefix)
	case len(ids) > 1:
		return "", fault.Input("session",
			"%q begins the ids of %d sessions, among them %s and %s: give more of it", prefix, len(ids), ids[0], ids[1])
	}
	return ids[0], nil
}

// Get returns the session whose id is, or alone begins with, id.
func (st Store) Get(id string) (Session, error) {
	id, err := st.resolve(id)
	if err != nil {
		return Session{}, err
	}
	text, err := os.ReadFile(st.path(id))
	if err != nil {
		return Session{}, fault.Outside("session", "cannot read the session: %w", err)
	}
	var f file
	err = json.Unmarshal(text, &f)
	switch {
	case f.Version > fileVersion:
		return Session{}, fault.Input("session", "%s was written by a newer dojo: upgrade to open it", st.path(id))
	case err != nil:
		return Session{}, fault.Input("session", "%s is damaged, or is no session: %w", st.path(id), err)
	case f.Packet.Session.ID != id:
		return Session{}, fault.Input("session", "%s does not hold the session %q", st.path(id), id)
	}
	f.Packet = f.Packet.Clone() // so that no list is nil
	return f.Session, nil
}

// List returns the sessions, the last updated first. It tells skip about each file that it cannot read.
func (st Store) List(skip func(error)) ([]Session, error) {
	ids, err := st.ids()
	var sessions []Session
	for _, id := range ids {
		if s, err := st.Get(id); err != nil {
			skip(err)
		} else {
			sessions = append(sessions, s)
		}
	}
	slices.SortStableFunc(sessions, func(a, b Session) int {
		return Time(b.Packet.Session.UpdatedAt).Compare(Time(a.Packet.Session.UpdatedAt))
	})
	return sessions, err
}

// Latest returns the id of the session that was last written to.
func (st Store) Latest() (latest string, _ error) {
	ids, err := st.ids()
	var newest time.Time
	for _, id := range ids {
		if info, err := os.Stat(st.path(id)); err == nil && !info.ModTime().Before(newest) {
			latest, newest = id, info.ModTime()
		}
	}
	if err == nil && latest == "" {
		err = fault.Input("session", "there is no session to continue: start one with `dojo think`")
	}
	return latest, err
}

// Add stores a session and returns its id. That is the packet's own, unless a
// different packet already has it. Adding the same packet again changes nothing.
func (st Store) Add(ctx context.Context, s Session) (string, error) {
	id := &s.Packet.Session.ID
	if *id == "" || len(fileName(*id)) > longestName {
		return "", fault.Input("packet", "session.id is empty or too long to name a file: give it up to 64 plain characters")
	}
	err := st.locked(ctx, func() error {
		if _, err := os.Lstat(st.path(*id)); err == nil {
			if old, err := st.Get(*id); err == nil && reflect.DeepEqual(old.Packet, s.Packet) {
				return nil
			}
			*id = newID()
		}
		return st.write(s)
	})
	return *id, err
}

// Update changes a session as it now stands, while no other process can, and returns it.
func (st Store) Update(ctx context.Context, id string, change func(*Session) error) (Session, error) {
	var s Session
	err := st.locked(ctx, func() (err error) {
		if s, err = st.Get(id); err != nil {
			return err
		}
		if err := change(&s); err != nil {
			return err
		}
		return st.write(s)
	})
	return s, err
}

// Delete removes a session, even a damaged one, and returns its whole id.
func (st Store) Delete(ctx context.Context, id string) (string, error) {
	err := st.locked(ctx, func() (err error) {
		if id, err = st.resolve(id); err != nil {
			return err
		}
		return os.Remove(st.path(id))
	})
	return id, err
}

// locked takes one lock for all sessions: it is never held across a model's call.
func (st Store) locked(ctx context.Context, do func() error) error {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(st.Dir, ".lock"))
	err := os.MkdirAll(st.Dir, 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if err != nil {
		return fault.Outside("session", "cannot lock the sessions in %s: %w", st.Dir, err)
	}
	defer lock.Close()
	return do()
}

func (st Store) write(s Session) error {
	text, err := json.Marshal(file{fileVersion, s})
	if err == nil {
		err = renameio.WriteFile(st.path(s.Packet.Session.ID), text, 0o600, renameio.WithTempDir(st.Dir))
	}
	if err != nil {
		return fault.Outside("session", "cannot save the session: %w", err)
	}
	// A rename lasts through a power cut only once its directory is synced.
	dir, err := os.Open(st.Dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}
