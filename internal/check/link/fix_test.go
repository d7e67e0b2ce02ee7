package link_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
)

const (
	sowing   = "Sow peas once the soil can be worked, two inches deep and in rows.\n"
	watering = "Water at dawn, and never on the leaves of tomatoes or squash.\n"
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
		{"letter case", []files{{"Docs/A.md": sowing}}, "README.md", "[x](docs/a.md)", "[x](Docs/A.md)"},
		{"format", []files{{"a.webp": "x"}}, "README.md", "![x](a.png)", "![x](a.webp)"},
		{"folder left out", []files{{"docs/a.md": sowing}}, "README.md", "[x](a.md)", "[x](docs/a.md)"},
		{"two namesakes", []files{{"v1/a.md": sowing, "v2/a.md": watering}}, "README.md", "[x](a.md)", unfixed},
		{"similar name", []files{{"setup-guide.md": sowing}}, "README.md", "[x](setup.md)", unfixed},

		{"MkDocs URL", with(files{"mkdocs.yml": ""}, moved("docs/a.md", "docs/sub/b.md")), "docs/p.md", "[x](../a/)", "[x](../sub/b/)"},
		{"MkDocs raw image", with(files{"mkdocs.yml": ""}, moved("docs/a.png", "docs/b.png")), "docs/p.md", `<img src="../a.png">`, `<img src="../b.png">`},
		{"VitePress route", with(files{"docs/.vitepress/config.ts": ""}, moved("docs/a.md", "docs/b/index.md")), "docs/p.md", "[x](/a)", "[x](/b)"},
		{"mdBook output", with(files{"book.toml": ""}, moved("src/a.md", "src/b.md")), "src/p.md", "[x](a.html)", "[x](b.html)"},
		{"Hugo ref", with(files{"hugo.toml": ""}, moved("content/a.md", "content/b.md")), "content/p.md", `[x]({{< ref "/a" >}})`, `[x]({{< ref "/b" >}})`},
		{"Jekyll link", with(files{"_config.yml": ""}, moved("a.md", "s/b.md")), "s/p.md", "[x]({% link a.md %})", "[x]({% link s/b.md %})"},
		{"Docusaurus static", with(files{"docusaurus.config.js": ""}, moved("static/a.png", "static/i/b.png")), "docs/p.md", "![x](/a.png)", "![x](/i/b.png)"},

		{"anchor slip", []files{{"a.md": "## ASGI Transport\n" + sowing}}, "README.md", "[x](a.md#asgitransport)", "[x](a.md#asgi-transport)"},
		{"another version", []files{{"a.md": "## v11.0\n" + sowing}}, "README.md", "[x](a.md#v1-10)", unfixed},
		{"repeated heading", []files{{"a.md": "## Go on\n" + sowing + "## Go on\n" + watering}}, "README.md", "[x](a.md#goon)", unfixed},
		{"heading renamed twice, and its file", []files{{"a.md": "## One\n" + sowing}, {"a.md": "## Two\n" + sowing}, {"a.md": gone, "b.md": "## Two\n" + sowing}, {"b.md": "## Three\n" + sowing}},
			"README.md", "[x](a.md#one)", "[x](b.md#three)"},
		{"heading moved", []files{{"a.md": "# A\n## One\n" + sowing, "b.md": "# B\n"}, {"a.md": "# A\n", "b.md": "# B\n## One\n" + sowing}},
			"README.md", "[x](a.md#one)", "[x](b.md#one)"},
		{"page split", []files{{"all.md": "## One\n" + sowing + "## Two\n" + watering + "[x](#one)\n"}, {"all.md": gone, "one.md": "## One\n" + sowing, "two.md": watering + "[x](#one)\n"}},
			"two.md", watering + "[x](#one)", watering + "[x](one.md#one)"},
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
