package githook

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func TestAnEditToPackageJSONIsHeldBackOnlyIfItAltersAHook(t *testing.T) {
	const original = `{"version": "1.0.0",
		"scripts": {"start": "node app.js", "test": "npm run unit", "unit": "vitest", "format": "prettier -w ."},
		"simple-git-hooks": {"pre-commit": "sh tools/check.sh"},
		"lint-staged": {"*.js": ["eslint", "yarn format"]}}`
	edited := func(from, to string) gittest.Files {
		return gittest.Files{"package.json": strings.Replace(original, from, to, 1)}
	}
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"package.json": original, "tools/check.sh": "true\n", "hooks/pre-push": "npm test\n"})
	r := &Runner{base: base, hooks: map[string]string{prePush: filepath.Join(repo.Root, "hooks/pre-push")}}
	r.deps.Repo = repo.Repo

	for name, c := range map[string]struct {
		files gittest.Files
		want  []string
	}{
		"the version":                {edited("1.0.0", "1.0.1"), nil},
		"a script that no hook runs": {edited("app.js", "main.js"), nil},
		"the layout":                 {edited(`{"*.js": [`, "{\r\n\"*.js\":[ "), nil},
		"a byte order mark":          {edited("{", "\ufeff{"), nil},
		"a new package":              {gittest.Files{"web/package.json": `{"name": "web"}`}, nil},
		"a hook":                     {edited("sh tools/check.sh", "true"), []string{"package.json"}},
		"lint-staged":                {edited("eslint", "true"), []string{"package.json"}},
		"a key given twice":          {edited("]}}", `]}, "lint-staged": {}}`), []string{"package.json"}},
		"new settings":               {edited("{", `{"husky": {"hooks": {"pre-push": "true"}},`), []string{"package.json"}},
		"a script of lint-staged":    {edited("prettier", "true"), []string{"package.json"}},
		"a script of a script":       {edited("vitest", "true"), []string{"package.json"}},
		"a script before a script":   {edited(`"start"`, `"pretest"`), []string{"package.json"}},
		"a package's own settings":   {gittest.Files{"web/package.json": `{"lint-staged": {"*": "true"}}`}, []string{"web/package.json"}},
		"a file that a hook runs":    {gittest.Files{"tools/check.sh": "false\n"}, []string{"tools/check.sh"}},
	} {
		changes, err := repo.Diff(t.Context(), base, repo.Commit(c.files))
		if err != nil {
			t.Fatal(err)
		}
		repo.Git("reset", "--hard", base)
		heldBack, err := r.editsToHooks(t.Context(), changes)
		var got []string
		for _, change := range heldBack {
			got = append(got, change.New.Path)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: %v is held back, want %v: %v", name, got, c.want, err)
		}
	}
}
