package link_test

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
)

const (
	sowing   = "Sow peas once the soil can be worked, two inches deep and in rows.\n"
	watering = "Water at dawn, and never on the leaves of tomatoes or squash.\n"
	weeding  = "Hoe between beds every week, while seedlings are small and before any has had time to set seed.\n"
)

// gone removes a file in a step of a history.
const gone = "\x00"

func commitAll(repo *checktest.Repo, steps ...files) {
	for _, step := range steps {
		write, remove := split(step)
		repo.Commit(write, remove...)
	}
}

func split(step files) (write files, remove []string) {
	write = files{}
	for name, content := range step {
		if content == gone {
			remove = append(remove, name)
		} else {
			write[name] = content
		}
	}
	return write, remove
}

func TestFixesOnlyWhatItCanProve(t *testing.T) {
	const unfixed = ""
	moved := func(from, to string) []files { return []files{{from: sowing}, {from: gone, to: sowing}} }
	with := func(extra files, steps []files) []files { return append([]files{extra}, steps...) }
	released := func(page string) files {
		return files{"docusaurus.config.js": "", "versions.json": `["1.0"]`, "versioned_docs/version-1.0/" + page: weeding}
	}
	tests := []struct {
		name       string
		history    []files
		page, link string
		want       string
	}{
		{"renamed", moved("a.md", "docs/b.md"), "README.md", `[x](./a.md?raw=1 "a.md")`, `[x](./docs/b.md?raw=1 "a.md")`},
		{"renamed twice", append(moved("a.md", "b.md"), files{"b.md": gone, "c.md": sowing}), "docs/p.md", "[x](/a.md)", "[x](/c.md)"},
		{"new name reused", append(moved("a.md", "b.md"), files{"b.md": gone}, files{"b.md": watering}), "README.md", "[x](a.md)", unfixed},
		{"folder", moved("a/x.go", "pkg/a/x.go"), "README.md", "[x](a/)", "[x](pkg/a/)"},
		{"source line", moved("a.go", "b.go"), "docs/p.md", "[x][r]\n\n[r]: ../a.go#L1", "[x][r]\n\n[r]: ../b.go#L1"},
		{"spaces", moved("a.md", "é (b).md"), "README.md", "[x](a.md)", "[x](é%20%28b%29.md)"},
		{"spaces in brackets", moved("a b.md", "c d.md"), "README.md", "[x](<a b.md>)", "[x](<c d.md>)"},
		{"encoded", moved("é.md", "è.md"), "README.md", "[x](%C3%A9.md)", "[x](%C3%A8.md)"},
		{"HTML entity", moved("a.png", "b.png"), "README.md", `<img src="a.png?x=1&amp;y=2">`, `<img src="b.png?x=1&amp;y=2">`},
		{"own URL", moved("a.md", "b.md"), "docs/p.md", "https://github.com/acme/tool/blob/main/a.md", "https://github.com/acme/tool/blob/main/b.md"},
		{"one of two copies", []files{{"a.md": sowing, "b.md": sowing}, {"a.md": gone, "b.md": gone, "c.md": sowing}}, "README.md", "[x](a.md)", unfixed},
		{"deleted, with a namesake", []files{{"a.md": sowing, "old/a.md": watering}, {"a.md": gone}}, "README.md", "[x](a.md)", unfixed},
		{"page moved", []files{{"p.md": watering + "[x](a/index.md)\n", "a/index.md": sowing, "b/a/index.md": "B"}, {"p.md": gone, "docs/p.md": watering + "[x](a/index.md)\n"}},
			"docs/p.md", watering + "[x](a/index.md)", watering + "[x](../a/index.md)"},
		{"old link back after the page moved", []files{{"d/p.md": watering + "[x](a.md)\n", "d/a.md": sowing}, {"d/p.md": watering + "[x](b.md)\n", "d/a.md": gone, "d/b.md": sowing},
			{"d/p.md": gone, "e/p.md": watering + "[x](b.md)\n"}}, "e/p.md", watering + "[x](a.md)", watering + "[x](../d/b.md)"},
		{"letter case", []files{{"Docs/A.md": sowing}}, "README.md", "[x](docs/a.md)", "[x](Docs/A.md)"},
		{"format", []files{{"a.webp": "x"}}, "README.md", "![x](a.png)", "![x](a.webp)"},
		{"folder left out", []files{{"docs/a.md": sowing}}, "README.md", "[x](a.md)", "[x](docs/a.md)"},
		{"two namesakes", []files{{"v1/a.md": sowing, "v2/a.md": watering}}, "README.md", "[x](a.md)", unfixed},
		{"namesake in another package", []files{{"ios/docs/a.md": sowing}}, "README.md", "[x](android/docs/a.md)", unfixed},
		{"namesake at the root", []files{{"docs/a.md": sowing}}, "README.md", "[x](android/docs/a.md)", unfixed},
		{"namesake beside the page's package", []files{{"ios/docs/a.md": sowing}}, "android/README.md", "[x](docs/a.md)", unfixed},
		{"namesake far below", []files{{"ios/docs/a.md": sowing}}, "README.md", "[x](a.md)", unfixed},
		{"namesake above", []files{{"a.md": sowing}}, "android/README.md", "[x](a.md)", unfixed},
		{"written from the root", []files{{"docs/a.md": sowing}}, "android/README.md", "[Sow peas](docs/a.md)", "[Sow peas](../docs/a.md)"},
		{"from the root, and about something else", []files{{"docs/a.md": sowing}}, "android/README.md", "[Android](docs/a.md)", unfixed},
		{"cut from a page elsewhere", []files{{"all.md": sowing + watering + "[x](a.md)\n", "a.md": "A"}, {"all.md": sowing, "docs/p.md": watering + "[x](a.md)\n"}},
			"docs/p.md", watering + "[x](a.md)", watering + "[x](../a.md)"},
		{"split, and git prefers the larger part", []files{{"a.md": "# Peas\n## Sowing\n" + sowing + watering}, {"a.md": gone, "a/about.md": "# Peas\nGreen.\n", "a/sow.md": "# Sowing\n" + sowing + watering}},
			"README.md", "[x](a.md)", "[x](a/about.md)"},
		{"renamed, and then split", []files{{"z.md": "# Peas\n## Sowing\n" + sowing + watering}, {"z.md": gone, "a.md": "# Peas\n## Sowing\n" + sowing + watering},
			{"a.md": gone, "a/about.md": "# Peas\nGreen.\n", "a/sow.md": "# Sowing\n" + sowing + watering}}, "README.md", "[x](z.md)", "[x](a/about.md)"},
		{"page moved onto its link's path", []files{{"a.md": sowing, "d/a.md": watering + "[x](../a.md)\n"}, {"d/a.md": gone, "d/e/p.md": watering + "[x](../a.md)\n"}},
			"d/e/p.md", watering + "[x](../a.md)", watering + "[x](../../a.md)"},
		{"heading and file renamed at once", []files{{"a.md": "## One\n" + sowing}, {"a.md": "## One\n" + sowing + watering}, {"a.md": gone, "b.md": "## Two\n" + sowing + watering}},
			"README.md", "[x](b.md#one)", "[x](b.md#two)"},
		{"extension left off", []files{{"docs/a.md": "## One\n" + sowing}}, "README.md", "[x](docs/a#one)", "[x](docs/a.md#one)"},
		{"template's link to a real page", moved("a.md", "b.md"), "TEMPLATE.md", "[x](a.md) [y](yours.md)", "[x](b.md) [y](yours.md)"},
		{"merged into another page", []files{{"a.md": sowing + watering, "b.md": weeding}, {"a.md": gone, "b.md": weeding + sowing + watering}},
			"README.md", "[x](a.md)", "[x](b.md)"},
		{"merged, and then cut", []files{{"a.md": sowing + watering, "b.md": weeding}, {"a.md": gone, "b.md": weeding + sowing + watering}, {"b.md": weeding}},
			"README.md", "[x](a.md)", unfixed},
		{"deleted beside a copy of its text", []files{{"a.md": sowing + watering, "b.md": sowing + watering}, {"a.md": gone, "b.md": weeding + sowing + watering}},
			"README.md", "[x](a.md)", unfixed},
		{"rewritten as it moved", []files{{"a.md": sowing + watering}, {"a.md": gone, "d/A.md": sowing + weeding + weeding}}, "README.md", "[x](a.md)", "[x](d/A.md)"},
		{"another page from one template", []files{{"android/a.md": "# Android\n" + sowing + watering}, {"android/a.md": gone, "ios/a.md": "# iOS\n" + sowing + weeding + weeding}},
			"README.md", "[x](android/a.md)", unfixed},
		{"folder broken up", []files{{"a/list.md": sowing, "a/logos/1.png": "1", "a/logos/2.png": "2"},
			{"a/list.md": gone, "a/logos/1.png": gone, "a/logos/2.png": gone, "data/list.md": sowing, "img/logos/1.png": "1", "img/logos/2.png": "2"}}, "README.md", "[x](a/)", unfixed},
		{"kept only in a release", moved("docs/next/a.md", "docs/v3.5/a.md"), "README.md", "[x](docs/next/a.md)", unfixed},
		{"renamed within a release", moved("docs/v3.5/a.md", "docs/v3.5/b.md"), "README.md", "[x](docs/v3.5/a.md)", "[x](docs/v3.5/b.md)"},
		{"similar name", []files{{"setup-guide.md": sowing}}, "README.md", "[x](setup.md)", unfixed},

		{"MkDocs URL", with(files{"mkdocs.yml": ""}, moved("docs/a.md", "docs/sub/b.md")), "docs/p.md", "[x](../a/)", "[x](../sub/b/)"},
		{"MkDocs raw image", with(files{"mkdocs.yml": ""}, moved("docs/a.png", "docs/b.png")), "docs/p.md", `<img src="../a.png">`, `<img src="../b.png">`},
		{"VitePress route", with(files{"docs/.vitepress/config.ts": ""}, moved("docs/a.md", "docs/b/index.md")), "docs/p.md", "[x](/a)", "[x](/b)"},
		{"VitePress index made a page", with(files{"docs/.vitepress/config.ts": ""}, moved("docs/a/index.md", "docs/b.md")), "docs/p.md", "[x](/a/)", "[x](/b)"},
		{"moved on a site with a plugin", with(files{"docusaurus.config.js": "plugins: []"}, moved("docs/old/a.md", "docs/new/a.md")),
			"docs/p.md", "[x](/docs/old/a)", "[x](/docs/new/a)"},
		{"picture moved on a site with a theme", with(files{"hugo.toml": "theme = 't'"}, moved("static/i/a.png", "static/j/a.png")),
			"content/p.md", "![x](/i/a.png)", "![x](/j/a.png)"},
		{"renamed before the last release", with(released("b.md"), moved("docs/a.md", "docs/b.md")), "blog/p.md", "[x](/docs/a)", "[x](/docs/b)"},
		{"renamed again since the last release", with(released("c.md"), moved("docs/a.md", "docs/b.md")), "blog/p.md", "[x](/docs/a)", unfixed},
		{"only in another version", []files{{"docusaurus.config.js": "", "docs/a.md": sowing, "docs/p.md": watering + "[x](a.md)\n"},
			{"docs/p.md": gone, "versioned_docs/version-1/p.md": watering + "[x](a.md)\n"}}, "versioned_docs/version-1/p.md", watering + "[x](a.md)", unfixed},
		{"mdBook output", with(files{"book.toml": ""}, moved("src/a.md", "src/b.md")), "src/p.md", "[x](a.html)", "[x](b.html)"},
		{"Hugo ref", with(files{"hugo.toml": ""}, moved("content/a.md", "content/b.md")), "content/p.md", `[x]({{< ref "/a" >}})`, `[x]({{< ref "/b" >}})`},
		{"Hugo slug", []files{{"hugo.toml": "", "content/a.md": "---\nslug: b\n---\n" + sowing}}, "content/p.md", "[x](/a/)", "[x](/b/)"},
		{"MkDocs file URL", []files{{"mkdocs.yml": "use_directory_urls: false", "docs/a.md": sowing}}, "docs/p.md", "[x](../a/)", "[x](a.html)"},
		{"MkDocs with a plugin", with(files{"mkdocs.yml": "plugins: [gen-files]"}, moved("docs/old/a.md", "docs/new/a.md")), "docs/p.md", "[x](old/a.md)", "[x](new/a.md)"},
		{"moved out of the site", with(files{"mkdocs.yml": ""}, moved("docs/a.md", "a.md")), "docs/p.md", "[x](a.md)", unfixed},
		{"Jekyll collection", with(files{"_config.yml": "collections: {g: {output: true, permalink: '/learn/:path/'}}"}, moved("_g/a.md", "_g/b.md")),
			"p.md", "[x](/learn/a/)", "[x](/learn/b/)"},
		{"Starlight section", []files{{"astro.config.mjs": "'@astrojs/starlight'", "src/content/docs/p.md": "## One\n" + sowing}, {"src/content/docs/p.md": "", "src/content/docs/b.md": "## One\n" + sowing}},
			"src/content/docs/p.md", "[x](#one)", "[x](/b/#one)"},
		{"Starlight picture made public", with(files{"astro.config.mjs": "'@astrojs/starlight', {base: '/d'}"}, moved("src/a.png", "public/a.png")),
			"src/content/docs/p.md", "![x](/src/a.png)", "![x](/d/a.png)"},
		{"Jekyll link", with(files{"_config.yml": ""}, moved("a.md", "s/b.md")), "s/p.md", "[x]({% link a.md %})", "[x]({% link s/b.md %})"},
		{"Docusaurus static", with(files{"docusaurus.config.js": ""}, moved("static/a.png", "static/i/b.png")), "docs/p.md", "![x](/a.png)", "![x](/i/b.png)"},

		{"anchor slip", []files{{"a.md": "## ASGI Transport\n" + sowing}}, "README.md", "[x](a.md#asgitransport)", "[x](a.md#asgi-transport)"},
		{"another version", []files{{"a.md": "## v11.0\n" + sowing}}, "README.md", "[x](a.md#v1-10)", unfixed},
		{"repeated heading", []files{{"a.md": "## Go on\n" + sowing + "## Go on\n" + watering}}, "README.md", "[x](a.md#goon)", unfixed},
		{"heading renamed twice, and its file", []files{{"a.md": "## One\n" + sowing}, {"a.md": "## Two\n" + sowing}, {"a.md": gone, "b.md": "## Two\n" + sowing}, {"b.md": "## Three\n" + sowing}},
			"README.md", "[x](a.md#one)", "[x](b.md#three)"},
		{"heading with a version renamed", []files{{"a.md": "## Before 3.7\n" + sowing}, {"a.md": "## Old ones\n" + sowing}}, "README.md", "[x](a.md#before-37)", "[x](a.md#old-ones)"},
		{"heading with a dash that the site may change", []files{{"_config.yml": "", "a.md": "## One\n" + sowing}, {"a.md": "## Peas -- early\n" + sowing}}, "p.md", "[x](a.md#one)", unfixed},
		{"heading with a flag", []files{{"_config.yml": "", "a.md": "## One\n" + sowing}, {"a.md": "## Use `--peas`\n" + sowing}}, "p.md", "[x](a.md#one)", "[x](a.md#use---peas)"},
		{"like entries moved together", []files{{"a.md": "# A\n## In\n" + sowing + "## Out\n" + sowing}, {"a.md": "# A\n" + watering + weeding, "b.md": "# B\n## In\n" + sowing + "## Out\n" + sowing}},
			"README.md", "[x](a.md#out)", "[x](b.md#out)"},
		{"heading given an id in Vue's way", []files{{".vitepress/config.ts": "", "a.md": "## One\n" + sowing}, {"a.md": "## One %{#peas}%\n" + sowing}}, "p.md", "[x](a.md#one)", "[x](a.md#peas)"},
		{"heading moved", []files{{"a.md": "# A\n## One\n" + sowing, "b.md": "# B\n"}, {"a.md": "# A\n", "b.md": "# B\n## One\n" + sowing}},
			"README.md", "[x](a.md#one)", "[x](b.md#one)"},
		{"page split", []files{{"all.md": "## One\n" + sowing + "## Two\n" + watering + "[x](#one)\n"}, {"all.md": gone, "one.md": "## One\n" + sowing, "two.md": watering + "[x](#one)\n"}},
			"two.md", watering + "[x](#one)", watering + "[x](one.md#one)"},
		{"section that the named page never had", []files{{"all.md": "## One\n" + sowing + "## Two\n" + watering + weeding}, {"all.md": "# All\n", "one.md": "## One\n" + sowing, "two.md": watering + weeding}},
			"README.md", "[x](two.md#one)", unfixed},
		{"section renamed as the named page was cut out", []files{{"all.md": "## One\n" + sowing + "## Two\n" + watering + weeding}, {"all.md": "## Two\n" + watering + weeding, "one.md": "## Peas\n" + sowing}},
			"README.md", "[x](one.md#one)", "[x](one.md#peas)"},
		{"page copied, and its heading translated", []files{{"all.md": "## One\n" + sowing + weeding}, {"all.md": "[fr](fr.md)\n## One\n" + sowing + weeding, "fr.md": "## Un\n" + sowing + weeding + "[x](#one)\n"}},
			"fr.md", "## Un\n" + sowing + weeding + "[x](#one)", unfixed},
		{"page split and gone", []files{{"a.md": "## One\n" + sowing + "## Two\n" + watering + watering}, {"a.md": gone, "b.md": "## One\n" + sowing}},
			"README.md", "[x](a.md#one)", "[x](b.md#one)"},
		{"HTML id dropped", []files{{"a.md": "<a name=\"peas\"></a>\n\n## One\n" + sowing}, {"a.md": "## One\n" + sowing}, {"a.md": "## Two\n" + sowing}},
			"README.md", "[x](a.md#peas)", "[x](a.md#two)"},
		{"HTML id dropped with its heading's name", []files{{"a.md": "## One <a id=peas></a>\n" + sowing}, {"a.md": "## Two\n" + sowing}}, "README.md", "[x](a.md#peas)", "[x](a.md#two)"},
		{"HTML id of no section", []files{{"a.md": "## One\n" + sowing + "<a id=peas></a>\n" + watering}, {"a.md": "## One\n" + sowing + watering}}, "README.md", "[x](a.md#peas)", unfixed},
		{"title extended in place", []files{{"a.md": "# A\n## Sowing\n" + sowing}, {"a.md": "# A\n## Sowing seeds\n" + watering}}, "README.md", "[x](a.md#sowing)", "[x](a.md#sowing-seeds)"},
		{"repeat renumbered", []files{{"a.md": "## One\n" + sowing + "## One\n" + watering}, {"a.md": "## One\n" + watering}}, "README.md", "[x](a.md#one-1)", "[x](a.md#one)"},
		{"id taken by a later namesake", []files{{"a.md": "## One\n" + sowing}, {"a.md": "## One\n" + watering + "## One\n" + sowing}, {"a.md": "## Wet\n" + watering + "## Peas\n" + sowing}},
			"README.md", "[x](a.md#one)", unfixed},
		{"section replaced", []files{{"a.md": "## One\n" + sowing}, {"a.md": "## Two\n" + watering}}, "README.md", "[x](a.md#one)", unfixed},
		{"same heading on another page", []files{{"a.md": "# A\n", "b.md": "## One\n" + sowing}}, "README.md", "[x](a.md#one)", unfixed},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			repo := checktest.New(t, rules()...)
			repo.Git("remote", "add", "origin", "https://github.com/acme/tool")
			commitAll(repo, append(tt.history, files{tt.page: tt.link + "\n"})...)
			if tt.want == unfixed {
				tt.want = tt.link
			}
			if got := repo.Fix(tt.page); got != tt.want+"\n" {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestFixChangesOnlyDestinationsAndFingerprintsSurviveShifts(t *testing.T) {
	repo := checktest.New(t, rules()...)
	commitAll(repo, files{"old.md": sowing}, files{"old.md": gone, "new/é.md": sowing})
	links := []string{"[a](@)", "> - ![b](<@> 't')", "<a href='@'>c</a>", "| h |\n|---|\n| é [d](@) |", "[e]\n\n[e]:\n  @", "## [f](@)"}
	noise := []string{"Plain ünïcode text.", "`[a](old.md)`", "```\n[a](old.md)\n```", "<!-- [a](old.md) -->"}
	rapid.Check(t, func(t *rapid.T) {
		blocks := rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Concat(links, noise)), 1, 6, rapid.ID).Draw(t, "blocks")
		start := rapid.SampledFrom([]string{"", "\uFEFF", "\uFEFF---\nx: 1\n---\n"}).Draw(t, "start")
		eol := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "eol")
		page := func(lead, dest string) string {
			return strings.NewReplacer("\n", eol, "@", dest).Replace(start + lead + strings.Join(blocks, "\n\n") + "\n")
		}
		repo.Write(files{"README.md": page("", "old.md")})
		found := repo.Check().Findings
		if got, err := check.Apply([]byte(page("", "old.md")), found); err != nil || string(got) != page("", "new/é.md") {
			t.Fatalf("got %q, %v", got, err)
		}
		repo.Write(files{"README.md": page("More.\n\n", "old.md")})
		if shifted := repo.Check().Findings; !slices.EqualFunc(found, shifted, func(a, b check.Finding) bool { return a.ID == b.ID && a.Line+2 == b.Line }) {
			t.Fatalf("%v became %v", found, shifted)
		}
	})
}

func TestFollowsAHeadingThatWasRenamedLongAgo(t *testing.T) {
	repo := checktest.New(t, rules()...)
	var stream strings.Builder
	for i := range 400 {
		page := fmt.Sprintf("## %s\n%s## Count\n%d\n", []string{"One", "Two"}[min(i, 1)], sowing, i)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter T <t@example.com> %d +0000\ndata 0\nM 644 inline a.md\ndata %d\n%s\n", i+1, len(page), page)
	}
	if _, err := repo.Feed(t.Context(), []byte(stream.String()), "fast-import", "--quiet"); err != nil {
		t.Fatal(err)
	}
	repo.Git("reset", "--quiet", "--hard", "main")
	repo.Commit(files{"README.md": "[x](a.md#one)\n"})
	if got := repo.Fix("README.md"); got != "[x](a.md#two)\n" {
		t.Errorf("fixed to %q", got)
	}
}

// manyAnchors has a page with n dead anchors of each kind: renamed, misspelt and unknown.
func manyAnchors(tb testing.TB, n int) *checktest.Repo {
	tb.Helper()
	page := func(title string) files {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "## %s %d\n\nRow %[2]d has %[2]d peas. [a](#old-%[2]d) [b](#new%[2]d) [c](#new-%[2]dx)\n\n", title, 100+i)
		}
		return files{"README.md": text.String()}
	}
	repo := checktest.New(tb, rules()[0])
	commitAll(repo, page("Old"), page("New"))
	return repo
}

// Memory stands in for time, which a busy machine would distort.
func TestCostOfDeadAnchorsIsLinear(t *testing.T) {
	allocated := func(n int) uint64 {
		repo := manyAnchors(t, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		found := repo.Check().Findings
		runtime.ReadMemStats(&after)
		if fixed := slices.DeleteFunc(slices.Clone(found), func(f check.Finding) bool { return f.Fix == nil }); len(found) != 3*n || len(fixed) != 2*n {
			t.Fatalf("%d findings and %d fixes for %d headings", len(found), len(fixed), n)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(100), allocated(400); large > 6*small {
		t.Errorf("four times the anchors took %d bytes, up from %d", large, small)
	}
}

func BenchmarkDeadAnchors(b *testing.B) {
	for _, n := range []int{400, 1600, 6400} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			repo := manyAnchors(b, n)
			for b.Loop() {
				checktest.Wrap(b, repo.Repo, rules()[0]).Check()
			}
		})
	}
}
