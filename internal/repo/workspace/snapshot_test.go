package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/limit"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, root string, files gittest.Files) {
	t.Helper()
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		check(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
}

// named returns a small file for each of some names, which are set apart by spaces.
func named(names string) gittest.Files {
	files := gittest.Files{}
	for name := range strings.FieldsSeq(names) {
		files[name] = name + "\n"
	}
	return files
}

func openHead(t *testing.T, repo *gittest.Repo) *Checkout {
	t.Helper()
	c, err := NewManager(repo.Repo, t.TempDir(), toolchain.Set{}).Open(t.Context(), "work", repo.Git("rev-parse", "HEAD"), Recipe{})
	check(t, err)
	t.Cleanup(func() { check(t, c.Remove(t.Context())) })
	return c
}

func collect(t *testing.T, c *Checkout) (work Work, paths string) {
	t.Helper()
	work, err := c.Collect(t.Context())
	check(t, err)
	for _, o := range work.LeftOut.Stranded() {
		paths += " " + o.Path
	}
	return work, strings.TrimSpace(paths)
}

func TestIgnoredWorkIsToldFromOutput(t *testing.T) {
	for name, c := range map[string]struct{ committed, own, users, added, setUp, made, want string }{
		"source beside source":   {committed: "pkg/a.py", own: "local_*", made: "pkg/local_b.py", want: "pkg/local_b.py"},
		"a package named lib":    {committed: "app/a.py", own: "lib/", made: "lib/a.py lib/b.py", want: "lib/"},
		"a package named build":  {committed: "go.mod internal/a/a.go", own: "build/", made: "internal/build/b.go", want: "internal/build/b.go"},
		"scripts among scripts":  {committed: "src/index.js", own: "lib", made: "src/lib/index.js", want: "src/lib/index.js"},
		"data beside its like":   {committed: "testdata/a.log", own: "/testdata/b*", made: "testdata/b.log", want: "testdata/b.log"},
		"a template of secrets":  {own: ".env*", made: ".env .env.example", want: ".env.example"},
		"the user's rule":        {users: "*.yaml *.log .idea", made: "conf.yaml run.log .idea/a.xml", want: "conf.yaml"},
		"a new rule":             {own: "*.csv", added: "notes/ dist/", made: "notes/a.md dist/a.js a.csv", want: "notes/a.md"},
		"a name like a pathspec": {own: "*.py", made: ":(glob)*.py", want: ":(glob)*.py"},

		"python": {
			committed: "pkg/a.py setup.py", own: "build dist *.egg-info htmlcov .tox coverage.xml _version.py *_pb2.py site",
			made: "build/lib/pkg/a.py dist/a.whl a.egg-info/PKG-INFO htmlcov/a.js .tox/a.py coverage.xml pkg/_version.py " +
				"pkg/a_pb2.py pkg/__pycache__/a.pyc site/a/b.js",
		},
		"typescript": {
			committed: "web/package.json web/vite.config.js web/src/a.ts web/public/index.html",
			own:       "dist lib coverage .next assets /web/src/*.js *.d.ts",
			made: "web/dist/b.js web/lib/a.js web/lib/a.d.ts web/coverage/sorter.js web/.next/b.js web/public/assets/b-3f2a.js " +
				"web/src/a.js web/node_modules/b/b.js web/next-env.d.ts",
		},
		"rust and java": {committed: "a/Cargo.toml pom.xml", users: "target Cargo.lock", made: "a/target/out/b.rs target/B.java a/Cargo.lock"},
		"set-up":        {committed: "a.py", own: "tools conf.py", setUp: "tools/a.py conf.py", made: "tools/b.py"},
	} {
		t.Run(name, func(t *testing.T) {
			lines := func(words string) string { return strings.Join(strings.Fields(words), "\n") + "\n" }
			repo := gittest.New(t)
			repo.Commit(named(c.committed))
			repo.Commit(gittest.Files{".gitignore": lines(c.own)})
			put(t, repo.Dir, gittest.Files{"global": lines(c.users)})
			repo.Git("config", "core.excludesFile", filepath.Join(repo.Dir, "global"))
			checkout := openHead(t, repo)
			put(t, checkout.Path, named(c.setUp))
			check(t, checkout.NoteMade(t.Context()))
			put(t, checkout.Path, named(c.made))
			put(t, checkout.Path, gittest.Files{".gitignore": lines(c.own + " " + c.added)})
			if _, got := collect(t, checkout); got != c.want {
				t.Errorf("left out %q, want %q", got, c.want)
			}
		})
	}
}

func TestNewSourceBesideWhatWasPreparedIsCommitted(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(gittest.Files{".gitignore": "*.gen.go\nnode_modules\n", "config/a.go": ""})
	repo.Write(named("config/local.json keys/a"))
	c := openHead(t, repo)
	c.recipe.Copy = []string{"config/", "keys"}
	check(t, c.CopyExtras())
	put(t, c.Path, named("api/client/a.gen.go web/node_modules/a/a.js"))
	check(t, os.Mkdir(filepath.Join(c.Path, "empty"), 0o755))
	check(t, c.NoteMade(t.Context()))

	const written = "api/client/b.go api/handler.go config/b.go empty/a.go web/a.js"
	put(t, c.Path, named(written+" config/local.json keys/b"))
	work, left := collect(t, c)
	committed := strings.Join(strings.Fields(repo.Git("diff", "--name-only", "HEAD", work.Tree)), " ")
	if committed != written || left != "" {
		t.Errorf("committed %q, and left out %q", committed, left)
	}
}

func TestNewFilesInASubmoduleAreLeftOut(t *testing.T) {
	for name, c := range map[string]struct {
		setUp, made, want string
		unfilled          bool
	}{
		"source":                {made: "deps/b.c deps/sub/c.c", want: "deps/b.c deps/sub/c.c"},
		"output":                {made: "deps/a.o deps/build/b.c deps/ignored.c deps/__pycache__/a.pyc"},
		"set-up":                {setUp: "deps/a.c deps/config.h", made: "deps/b.c", want: "deps/b.c"},
		"one that was not here": {unfilled: true, setUp: "deps/a.c", made: "deps/b.c", want: "deps/b.c"},
	} {
		t.Run(name, func(t *testing.T) {
			lib, repo := gittest.New(t), gittest.New(t)
			lib.Commit(gittest.Files{"a.c": "", ".gitignore": "ignored.c\n"})
			repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", lib.Root, "deps")
			repo.Commit(nil)
			if c.unfilled {
				repo.Git("submodule", "--quiet", "deinit", "deps")
			}
			checkout := openHead(t, repo)
			put(t, checkout.Path, named(c.setUp))
			check(t, checkout.NoteMade(t.Context()))
			put(t, checkout.Path, named(c.made))
			work, _ := collect(t, checkout)
			var files []string
			for _, o := range work.LeftOut.Omissions {
				files = append(files, o.files...)
			}
			if got := strings.Join(files, " "); got != c.want {
				t.Errorf("left out %q, want %q", got, c.want)
			}
		})
	}
}

func TestEditsInASubmoduleAreLeftOut(t *testing.T) {
	lib, repo := gittest.New(t), gittest.New(t)
	lib.Commit(named("a.c"))
	repo.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", lib.Root, "lib")
	repo.Commit(nil)
	c := openHead(t, repo)
	if _, got := collect(t, c); got != "" {
		t.Errorf("with no edit, left out %q", got)
	}
	put(t, c.Path, gittest.Files{"lib/a.c": "edited"})
	if _, got := collect(t, c); got != "lib/" {
		t.Errorf("left out %q", got)
	}
}

func manyFiles(dir string) gittest.Files {
	files := gittest.Files{}
	for i := range limit.MaxFiles + 1 {
		files[fmt.Sprintf("%s/%d.txt", dir, i)] = "many\n"
	}
	return files
}

func TestWhatIsTooLargeIsNeverStored(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(named("src/a.txt"))
	c := openHead(t, repo)
	files := manyFiles("src")
	maps.Copy(files, gittest.Files{"src/a.txt": "edited", "src/b.go": "new", "debug.log": ""})
	put(t, c.Path, files)
	check(t, os.Truncate(filepath.Join(c.Path, "debug.log"), limit.MaxBytes+1))

	work, got := collect(t, c)
	if got != "src/*.txt debug.log" {
		t.Errorf("left out %q", got)
	}
	if kept := repo.Git("diff", "--name-only", "HEAD", work.Tree); kept != "src/a.txt\nsrc/b.go" {
		t.Errorf("kept %.80q", kept)
	}
	cut := []string{git.BlobID([]byte("many\n"), work.Tree), git.BlobID(make([]byte, limit.MaxBytes+1), work.Tree)}
	if stored, err := repo.Sizes(t.Context(), cut); err != nil || len(stored) > 0 {
		t.Errorf("stored %v, %v", stored, err)
	}
}

func TestMovesAndDeletionsAreFree(t *testing.T) {
	repo := gittest.New(t)
	base := repo.Commit(manyFiles("old"))
	c := openHead(t, repo)
	check(t, os.Rename(filepath.Join(c.Path, "old"), filepath.Join(c.Path, "new")))
	work, got := collect(t, c)
	excess, err := limit.Between(t.Context(), repo.Repo, base, work.Tree)
	if got != "" || excess != nil || err != nil || repo.Git("ls-tree", "--name-only", work.Tree) != "new" {
		t.Errorf("left out %q; %v, %v", got, excess, err)
	}
}
