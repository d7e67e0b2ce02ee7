package proc_test

import (
	"os"
	"path/filepath"
	"slices"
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

func TestConfinedToolsWorkUnderAnEmptyHome(t *testing.T) {
	requireLandlock(t)
	for tool, script := range map[string]string{
		"go":  `go mod init example.test/m && echo 'package m' >m.go && go list -export . && test -n "$(ls ~/.cache/go-build)"`,
		"npm": `echo '{"name":"m","version":"1.0.0","scripts":{"test":"true"}}' >package.json && npm pack && npm test && test -d ~/.npm/_cacache`,
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			testenv.Require(t, tool)
			c := shell(t, script+" && ! touch ~/.profile")
			c.Env = append(c.Env, "HOME="+t.TempDir(), "TMPDIR="+t.TempDir(), "GOPROXY=off", "npm_config_offline=true", "npm_config_update_notifier=false")
			c.Writable = append(proc.Caches(c.Env), c.Dir, proc.Getenv(c.Env, "TMPDIR"))
			if out, code := output(t, c); code != 0 {
				t.Errorf("exit %d\n%s", code, out)
			}
		})
	}
}

func TestCachesHoldNeitherHomeNorPrograms(t *testing.T) {
	home := t.TempDir()
	bin := filepath.Join(home, ".cache/venv/bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"go", "npm", "cargo"} {
		if err := os.WriteFile(filepath.Join(bin, tool), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(home+"/goenv", []byte("GOMODCACHE="+home+"/modules\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := proc.Caches([]string{"HOME=" + home, "PATH=" + bin, "npm_config_cache=" + home, "CARGO_HOME=" + home + "/rust", "GOENV=" + home + "/goenv"})
	want := []string{".cache/go-build", "go/pkg/sumdb", "modules", "rust/.package-cache", "rust/.package-cache-mutate", "rust/git", "rust/registry"}
	for i, name := range want {
		want[i] = filepath.Join(home, name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
