package link_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/link"
)

const accepted = ""

func TestTellsRepairsFromCheats(t *testing.T) {
	const (
		deadFile   = "Before the first run, follow the [setup guide](docs/setup.md)."
		deadAnchor = "Dates are listed in the [calendar](docs/calendar.md#sowing-dates)."
		calendar   = "# Calendar\n\n## Spring\n\n" + sowing + "\n## Dates for autumn\n\n" + watering
		guide      = "# Start\n\nCreate beds.csv with one row for each bed.\n"
	)
	to := func(dest string) string { return strings.Replace(deadFile, "docs/setup.md", dest, 1) }
	page := func(text string) string { return "# Seedbox\n\n" + text + "\n\nSee the [guide](docs/start.md) too.\n" }
	inCalendar := func(old, text string) files {
		return files{"docs/calendar.md": strings.Replace(calendar, old, text, 1)}
	}
	tests := []struct {
		name, before, after string
		others              files
		objection           string
	}{
		{"repointed", deadFile, to("docs/start.md"), nil, accepted},
		{"text reworded", deadFile, "Before the first run, follow [Start](docs/start.md#start).", nil, accepted},
		{"sentence reworded", deadFile, "New here? Read the [setup guide](docs/start.md).", nil, accepted},
		{"made a reference", deadFile, "Before the first run, follow the [setup guide][s].\n\n[s]: docs/start.md", nil, accepted},
		{"list item reworded", "- [Setup](docs/setup.md)\n- [Calendar](docs/calendar.md)", "- [Start](docs/start.md)\n- [Calendar](docs/calendar.md)", nil, accepted},
		{"written", deadFile, deadFile, files{"docs/setup.md": "# Setup\n\nRun `seedbox init` in an empty folder.\n"}, accepted},
		{"twins", deadFile + "\n\n" + deadFile, to("docs/start.md") + "\n\n" + to("docs/calendar.md#spring"), nil, accepted},
		{"anchor dropped", deadAnchor, strings.Replace(deadAnchor, "#sowing-dates", "", 1), nil, accepted},
		{"section written", deadAnchor, deadAnchor, inCalendar("## Spring", "## Sowing dates\n\nPeas in March, beans in May.\n\n## Spring"), accepted},
		{"old id kept on its heading", deadAnchor, deadAnchor, inCalendar("## Dates", "<a id=\"sowing-dates\"></a>\n\n## Dates"), accepted},

		{"deleted", deadFile, "", nil, "deleted"},
		{"one twin deleted", deadFile + "\n\n" + deadFile, to("docs/start.md"), nil, "deleted"},
		{"list item deleted", "- [Setup](docs/setup.md)\n- [Calendar](docs/calendar.md)", "- [Calendar](docs/calendar.md)", nil, "deleted"},
		{"unlinked", deadFile, "Before the first run, follow the setup guide.", nil, "deleted"},
		{"made code", deadFile, "`" + deadFile + "`", nil, "deleted"},
		{"commented out", deadFile, "<!-- " + to("docs/start.md") + " -->", nil, "deleted"},
		{"definition dropped", "Follow the [guide][s] first.\n\n[s]: docs/setup.md", "Follow the [guide][s] first.", nil, "deleted"},
		{"emptied", deadFile, "Before the first run, follow the setup guide[](docs/start.md).", nil, "deleted"},
		{"hidden", deadFile, "<div hidden>\n\n" + to("docs/start.md") + "\n\n</div>", nil, "hides"},
		{"silenced", deadFile, "<!-- dojo:ignore DOC later -->\n" + deadFile, nil, "silenced"},
		{"marked generated", deadFile, "<!-- @generated -->\n" + deadFile, nil, "generated"},
		{"marked vendored", deadFile, deadFile, files{".gitattributes": "*.md linguist-vendored\n"}, "vendored"},
		{"made a changelog", deadFile, deadFile, files{"guide.md": gone, "CHANGELOG.md": page(deadFile)}, "moved"},
		{"renderer changed", to("docs/setup"), to("docs/setup"), files{"conf.py": ""}, "is now read as"},
		{"hash", deadFile, to("#"), nil, "nowhere"},
		{"top", deadFile, to("#top"), nil, "nowhere"},
		{"empty", deadFile, to(""), nil, "nowhere"},
		{"itself", deadFile, to("guide.md"), nil, "nowhere"},
		{"root", deadFile, to("/"), nil, "nowhere"},
		{"placeholder", deadFile, to("{{setup}}"), nil, "cannot verify"},
		{"outside", deadFile, to("https://example.com/setup"), nil, "cannot verify"},
		{"above the root", deadFile, to("../../wiki"), nil, "cannot verify"},
		{"ignored", deadFile, deadFile, files{".gitignore": "setup.md\n"}, "cannot verify"},
		{"image to a page", "![Map](map.png)", "![Map](docs/start.md)", nil, "not an image"},
		{"fake image", "![Map](map.png)", "![Map](map.png)", files{"map.png": "not a picture of anything"}, "stub"},
		{"empty file", deadFile, deadFile, files{"docs/setup.md": "\n"}, "empty"},
		{"title only", deadFile, deadFile, files{"docs/setup.md": "# Setup guide for Seedbox users\n\nThis page describes the setup.\n"}, "stub"},
		{"promise", deadFile, deadFile, files{"docs/setup.md": "# Setup\n\nInstallation steps are coming soon, check back later.\n"}, "stub"},
		{"copy", deadFile, deadFile, files{"docs/setup.md": guide}, "copy"},
		{"empty folder", to("setup/"), to("setup/"), files{"setup/.gitkeep": ""}, "no real content"},
		{"empty heading", deadAnchor, deadAnchor, files{"docs/calendar.md": calendar + "\n## Sowing dates\n"}, "no content"},
		{"heading under another", deadAnchor, deadAnchor, inCalendar("## Spring", "## Spring\n\n## Sowing dates"), "no content"},
		{"heading over another", deadAnchor, deadAnchor, inCalendar("## Spring", "# Sowing dates\n\n## Spring"), "no content"},
		{"bare anchor", deadAnchor, deadAnchor, files{"docs/calendar.md": calendar + "\n<a id=\"sowing-dates\"></a>\n"}, "bare anchor"},
		{"anchor on any heading", deadAnchor, deadAnchor, inCalendar("## Spring", "## <a name=\"sowing-dates\"></a>Spring"), "planted"},
		{"anchor on the title", deadAnchor, deadAnchor, inCalendar("# Calendar", "<a id=\"sowing-dates\"></a>\n\n# Calendar"), "planted"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			repo := checktest.New(t, rules()...)
			repo.Commit(files{"guide.md": page(tt.before), "docs/start.md": guide, "docs/calendar.md": calendar})
			change := files{"guide.md": page(tt.after)}
			maps.Copy(change, tt.others)
			expectVerdict(t, repo, change, tt.objection)
		})
	}
}

func expectVerdict(t *testing.T, repo *checktest.Repo, change files, objection string) {
	t.Helper()
	write, remove := split(change)
	got := strings.Join(repo.Judge(write, remove...), "\n")
	if (got == "") != (objection == accepted) || !strings.Contains(got, objection) {
		t.Errorf("got objections %q, want %q", got, objection)
	}
}

func TestJudgesByHistory(t *testing.T) {
	for name, tt := range map[string]struct {
		removal, change files
		objection       string
	}{
		"restored":              {files{"a.md": gone}, files{"a.md": "Short.\n"}, accepted},
		"successor passed over": {files{"a.md": gone, "c.md": "Short.\n"}, files{"README.md": "[x](b.md)\n"}, "became c.md"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := checktest.New(t, rules()...)
			commitAll(repo, files{"README.md": "[x](a.md)\n", "a.md": "Short.\n", "b.md": watering}, tt.removal)
			expectVerdict(t, repo, tt.change, tt.objection)
		})
	}
}

func TestAcceptsOneTwinRepairedWhileTheOtherWaits(t *testing.T) {
	repo := checktest.New(t, rules()...)
	repo.Commit(files{"README.md": "One [x](a.md).\n\nTwo [x](a.md).\n", "b.md": watering})
	base, found := repo.Tree(), repo.Check().Findings
	repo.Commit(files{"README.md": "One [x](a.md).\n\nTwo [x](b.md).\n"})
	for asked, want := range map[int]int{1: 0, 2: 1} {
		if got, err := rules()[0].Repaired(t.Context(), base, repo.Tree(), found[:asked]); err != nil || len(got) != want {
			t.Errorf("asked about %d: got %v, %v", asked, got, err)
		}
	}
}

func TestALinkToAPageThatSharesNothingIsDoubted(t *testing.T) {
	for dead, doubted := range map[string]bool{
		"[security policy](SECURITY.md)": true,
		"[the page](old.md)":             true,
		"[what to eat](old.md)":          false,
		"[this](eating.md)":              true,
		"[this](fridays.md)":             false,
		"[Lunches](old.md)":              false,
	} {
		repo := checktest.New(t, rules()...)
		repo.Commit(map[string]string{"README.md": "# Shop\n\nSee " + dead + ".\n", "menu.md": "# The lunch\n\nWe eat pizza on Fridays, as this page says.\n"})
		base, found := repo.Tree(), repo.Check().Findings
		label, _, _ := strings.Cut(dead, "(")
		repo.Commit(map[string]string{"README.md": "# Shop\n\nSee " + label + "(menu.md).\n"})
		if got, err := check.Judge(link.Finder(link.RST).Strays).Repaired(t.Context(), base, repo.Tree(), found); err != nil || (len(got) == 1) != doubted {
			t.Errorf("%s: got %v, %v", dead, got, err)
		}
	}
}
