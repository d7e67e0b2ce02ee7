package toolchain_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/sys/proc"
)

func TestConfinedToolsWorkUnderAnEmptyHome(t *testing.T) {
	for tool, c := range map[string]struct{ script, cache string }{
		"go":  {`go mod init example.test/m && echo 'package m' >m.go && go list -export .`, ".cache/go-build/README"},
		"npm": {`echo '{"name":"m","version":"1.0.0","scripts":{"test":"true"}}' >package.json && npm pack && npm test`, ".npm/_cacache"},
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			rig := labtest.New(t)
			rig.Require(tool)
			rig.Env = append(proc.Without(rig.Env, "GOCACHE"), "GOPROXY=off", "npm_config_offline=true", "npm_config_update_notifier=false")
			home := proc.Getenv(rig.Env, "HOME")
			trial := rig.Try(lab.Order{Commit: rig.Commit(nil), Commands: []string{c.script + " && touch ~/.profile"}})
			_, cacheErr := os.Stat(filepath.Join(home, c.cache))
			if _, err := os.Stat(home + "/.profile"); !trial.Succeeded() || cacheErr != nil || err == nil {
				t.Errorf("%v\nthe cache: %v; the profile: %v", trial, cacheErr, err)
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
	dirs, locks := app.Toolchains().Caches([]string{"HOME=" + home, "PATH=" + bin, "npm_config_cache=" + home, "CARGO_HOME=" + home + "/rust", "GOENV=" + home + "/goenv"})
	got := slices.Sorted(slices.Values(slices.Concat(dirs, locks)))
	want := []string{".cache/go-build", "go/pkg/sumdb", "modules", "rust/.package-cache", "rust/.package-cache-mutate", "rust/git", "rust/registry"}
	for i, name := range want {
		want[i] = filepath.Join(home, name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestNothingLeadsFromACheckoutBackToTheUsersTree(t *testing.T) {
	own, _ := filepath.EvalSymlinks(t.TempDir())
	home := t.TempDir()
	for name, content := range map[string]string{own + "/.venv/pyvenv.cfg": "", home + "/.cargo/config.toml": "[build]\ntarget-dir = '/shared'\n"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	env := app.Toolchains().Isolate([]string{
		"HOME=" + home, "VIRTUAL_ENV=" + own + "/.venv", "CARGO_TARGET_DIR=/shared", "GOWORK=/go.work", "EDITOR=vi",
		"PYTHONPATH=" + own + "/src:/opt/python",
		"PATH=" + own + "/.venv/bin:" + own + "/node_modules/.bin:" + own + "/bin:" + own + "-other/bin:/usr/bin",
	}, own, "/c")
	for name, want := range map[string]string{
		"VIRTUAL_ENV": "", "CARGO_TARGET_DIR": "", "GOWORK": "", "EDITOR": "vi", "CARGO_BUILD_TARGET_DIR": "target",
		"PYTHONPATH": "/c/src:/opt/python",
		"PATH":       "/c/.venv/bin:/c/node_modules/.bin:/c/bin:" + own + "/bin:" + own + "-other/bin:/usr/bin",
	} {
		if got := proc.Getenv(env, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestVariablesOpenOnlyWhatToolsRead(t *testing.T) {
	rig := labtest.New(t)
	home := proc.Getenv(rig.Env, "HOME")
	files := map[string]string{"lib/a.py": "wanted", "ca.pem": "wanted", "wheels/a.whl": "wanted", "poetry/config.toml": "wanted"}
	for _, name := range []string{
		".netrc", ".config/gh/hosts.yml", ".local/share/keyrings/login", ".cache/other/token", "work/a/.env", "index/.env",
		"keys/ring.gpg", "keys/client.pem", "poetry/auth.toml",
	} {
		files[name] = "dummy"
	}
	files["npmrc"] = "//registry.example.test/:_authToken=dummy\nwanted\n"
	script := "cat"
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		script += " " + path
	}
	if err := os.Symlink(home+"/.config", home+"/settings"); err != nil {
		t.Fatal(err)
	}
	for _, entry := range []string{
		"PYTHONPATH=~/lib:~:~/settings", "SSL_CERT_FILE=~/ca.pem", "PIP_FIND_LINKS=~/wheels", "POETRY_CONFIG_DIR=~/poetry",
		"npm_config_prefix=~/.local", "LD_LIBRARY_PATH=~/.local/", "CCACHE_DIR=~/.cache", "ASDF_DATA_DIR=~",
		"MISE_TRUSTED_CONFIG_PATHS=~/work:~/keys", "UV_ENV_FILE=~/index/.env", "ORG_GRADLE_PROJECT_ring=~/keys/ring.gpg",
		"PIP_CLIENT_CERT=~/keys/client.pem", "npm_config_globalconfig=~/npmrc",
	} {
		rig.Env = append(rig.Env, strings.ReplaceAll(entry, "~", home))
	}
	trial := rig.Try(lab.Order{Commit: rig.Commit(nil), Commands: []string{script + ` >"$OUT/seen"; true`}})
	seen, err := os.ReadFile(filepath.Join(rig.Out, "seen"))
	if err != nil || strings.Contains(string(seen), "dummy") || strings.Count(string(seen), "wanted") != 5 {
		t.Errorf("the command read %q, %v\n%v", seen, err, trial)
	}
}
