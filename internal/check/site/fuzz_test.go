package site

import (
	"testing"

	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

func FuzzDestinations(f *testing.F) {
	pages := []string{"README.md", "m/docs/a.md", "d/docs/a.mdx", "v/a.md", "b/src/a.md", "h/content/s/a.md", "j/_g/a.md", "j/a.md", "s/src/content/docs/a.md"}
	files := gittest.Files{
		"m/mkdocs.yml": "plugins: [gen-files]", "d/docusaurus.config.js": "plugins", "v/.vitepress/config.ts": "", "b/book.toml": "",
		"h/hugo.toml": "[permalinks]\ns = '/:year/:slug/'", "j/_config.yml": "collections: {g: {output: true}}", "j/_redirects": "/old/:x/* /new",
		"s/astro.config.mjs": "'@astrojs/starlight', locales",
	}
	for _, page := range pages {
		files[page] = "## One\n"
	}
	repo := checktest.New(f)
	repo.Git("remote", "add", "origin", "https://github.com/acme/tool")
	repo.Commit(files)
	t := repo.Tree()
	m, err := Of(f.Context(), t)
	if err != nil {
		f.Fatal(err)
	}
	for _, dest := range []string{
		"a.md#one", "../a/?q=1#%C3%A9", "/g/a.html", "@site/docs/a.mdx", `{{< relref "a#one" >}}`, "{{ site.baseurl }}/a#b", "{% link a.md %}#one",
		"{{ '/a' | relative_url }}", "https://github.com/acme/tool/blob/main/README.md#L1", "/fr/a/#:~:text=x", "./i.png",
		"{{ '/a?q' | relative_url }}#one",
	} {
		f.Add(dest)
	}
	f.Fuzz(func(test *testing.T, dest string) {
		ctx, link := test.Context(), markdown.Link{Dest: dest}
		for _, page := range pages {
			s, _ := m.siteOf(ctx, page)
			// A fix changes one part of a destination, and must keep the others.
			if a, err := m.address(ctx, s, dest); err != nil || a.form != elsewhere && a.String() != dest {
				test.Fatalf("on %s it is spelt %q: %v", page, a, err)
			}
			target, err := m.Resolve(ctx, page, link)
			switch {
			case err != nil:
				test.Fatal(err)
			case target.File != "" && !t.Has(target.File) && !t.IsDir(target.File), target.State == Live && target.File == "":
				test.Errorf("on %s it leads to %q, which is not in the tree", page, target.File)
			case target.State == Dead && target.File == "" && len(target.Missing) == 0:
				test.Errorf("on %s it is dead, and nothing is missing", page)
			}
			if _, err := m.Respell(ctx, page, link, page, "one"); err != nil {
				test.Error(err)
			}
		}
	})
}
