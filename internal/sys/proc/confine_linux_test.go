package proc_test

import (
	"path/filepath"
	"testing"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func requireLandlock(t *testing.T) {
	t.Helper()
	if err := proc.CanConfine(); err != nil {
		testenv.Missing(t, "Landlock ("+err.Error()+")")
	}
}

func TestConfinementLimitsWrites(t *testing.T) {
	requireLandlock(t)
	for script, allowed := range map[string]bool{
		`mkdir a b && echo x >a/f && ln a/f b/g && mv a b && rm -r b`: true,
		`echo x >/dev/null && echo x >/dev/stderr && cat "$OUT/kept"`: true,
		`echo x >"$OUT/granted"`:                 true,
		`echo x >"$OUT/new"`:                     false,
		`echo x >>"$OUT/kept"`:                   false,
		`rm "$OUT/kept"`:                         false,
		`mv "$OUT/kept" .`:                       false,
		`ln "$OUT/kept" link`:                    false,
		`ln -s "$OUT/kept" link && echo x >link`: false,
	} {
		outside := shell(t, "touch kept granted")
		output(t, outside)
		c := shell(t, script)
		c.Env = append(c.Env, "OUT="+outside.Dir)
		c.Writable = []string{c.Dir, filepath.Join(outside.Dir, "granted"), filepath.Join(outside.Dir, "absent")}
		if out, code := output(t, c); (code == 0) != allowed {
			t.Errorf("%s: exit %d, want allowed=%v\n%s", script, code, allowed, out)
		}
	}
}

func TestAnEmptyWritableSetStillConfines(t *testing.T) {
	requireLandlock(t)
	c := shell(t, "touch file")
	c.Writable = []string{}
	if _, code := output(t, c); code == 0 {
		t.Error("the write succeeded")
	}
}
