package packet_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

func add(t *testing.T, store packet.Store, id string) string {
	t.Helper()
	p := packet.New(time.Now())
	p.Session.ID = id
	id, err := store.Add(t.Context(), packet.Open(p, nil))
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestAnyIdStaysInsideTheStore(t *testing.T) {
	parent := t.TempDir()
	store := packet.Store{Dir: filepath.Join(parent, "sessions")}
	ids := []string{"../up", "/root", ".lock", "a", "A", "%41", "café"}
	for _, id := range ids {
		if s, err := store.Get(add(t, store, id)); err != nil || s.Packet.Session.ID != id {
			t.Errorf("%q: %+v, %v", id, s.Packet.Session, err)
		}
	}
	listed, err := store.List(func(err error) { t.Error(err) })
	if beside, _ := os.ReadDir(parent); err != nil || len(listed) != len(ids) || len(beside) != 1 {
		t.Errorf("%d listed, %v, beside %v", len(listed), err, beside)
	}
}

func TestAPrefixMustBeUnique(t *testing.T) {
	store := packet.Store{Dir: t.TempDir()}
	for _, id := range []string{"ab", "abc", "abd1"} {
		add(t, store, id)
	}
	for prefix, want := range map[string]string{"ab": "ab", "abd": "abd1", "a": "", "x": "", "": ""} {
		s, err := store.Get(prefix)
		if class, _ := fault.Of(err); s.Packet.Session.ID != want || want == "" && class != fault.ClassInput {
			t.Errorf("%q: got %q, %v", prefix, s.Packet.Session.ID, err)
		}
	}
}

func TestAddingNeverReplacesASession(t *testing.T) {
	store := packet.Store{Dir: t.TempDir()}
	_, p := sample(t)
	changed := p.Clone()
	changed.Situation = "Another"
	for i, next := range []packet.Packet{p, p, changed} {
		if id, err := store.Add(t.Context(), packet.Open(next, nil)); err != nil || (id == p.Session.ID) != (i < 2) {
			t.Errorf("add %d: %q, %v", i, id, err)
		}
	}
	if s, err := store.Get(p.Session.ID); err != nil || !cmp.Equal(p, s.Packet) {
		t.Error(err, cmp.Diff(p, s.Packet))
	}
}

func TestAFileThatCannotBeReadIsNamedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{`{"version": 2, "packet": 7}`: "newer dojo", `{"version": 1, "pack`: "damaged"} {
		store := packet.Store{Dir: t.TempDir()}
		add(t, store, "good")
		path := filepath.Join(store.Dir, "bad.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := store.Update(t.Context(), "bad", func(*packet.Session) error { return nil })
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) || string(after) != content {
			t.Errorf("got %v and %q", err, after)
		}
		skipped := 0
		if listed, err := store.List(func(error) { skipped++ }); err != nil || len(listed) != 1 || skipped != 1 {
			t.Errorf("listed %d, skipped %d, %v", len(listed), skipped, err)
		}
	}
}
