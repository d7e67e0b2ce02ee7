package taskfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/source/taskfile"
)

// order writes each item with what it waits for, as "a b<a c<a,b".
func order(f taskfile.File) string {
	var items []string
	for _, item := range f.Items {
		after := strings.Join(slices.Sorted(slices.Values(item.After)), ",")
		items = append(items, strings.TrimSuffix(item.Key+"<"+after, "<"))
	}
	return strings.ReplaceAll(strings.Join(items, " "), "master/", "")
}

// bead writes an issue, whose fields are JSON and whose links are as "blocks:a".
func bead(id, fields string, links ...string) string {
	var edges []string
	for _, link := range links {
		kind, on, _ := strings.Cut(link, ":")
		edges = append(edges, fmt.Sprintf(`{"depends_on_id":%q,"type":%q}`, on, kind))
	}
	return fmt.Sprintf(`{"id":%q,"title":"Item",%s"dependencies":[%s]}`+"\n", id, fields, strings.Join(edges, ","))
}

const (
	epic     = `"issue_type":"epic",`
	deferred = `"status":"deferred",`
	stories  = "## Phase 1: User Story 1\n- [ ] T1 [US1] A\n## Phase 2: User Story 2\n- [ ] T2 [US2] B\n" +
		"## Phase 3: User Story 3\n- [ ] T3 [US3] C\n## Dependencies & Execution Order\n"
	parallel = "- [ ] T1 [P] A\n- [ ] T2 [P] B\n- [ ] T3 [P] C\n"
)

// plans has the order that each file must give, and the words of each warning.
func plans() []struct{ name, text, order, warnings string } {
	deferredStory := strings.Replace(stories, "User Story 1", "User Story 1 (deferred)", 1)
	return []struct{ name, text, order, warnings string }{
		{"an epic's children stand for it", bead("z", "") + bead("e", epic+`"description":"All",`, "blocks:z") + bead("f", epic, "parent-child:e") +
			bead("a", "", "parent-child:f") + bead("b", "", "parent-child:e") + bead("c", "", "blocks:e"), "z a<z b<z c<a,b,z", "only holds"},
		{"an epic blocked by its work", bead("a", "") + bead("e", epic, "blocks:a") + bead("c", "", "blocks:e"), "a c<a", "only holds"},
		{"an epic blocked by its child", bead("e", epic, "blocks:a") + bead("a", "", "parent-child:e", "blocks:e"), "a", "only holds"},
		{"a parent with work of its own", bead("p", `"description":"More",`) + bead("a", "", "parent-child:p"), "p<a a", ""},
		{"a deferred epic", bead("e", epic+deferred) + bead("a", "", "parent-child:e") + bead("b", "", "blocks:a") + bead("c", ""),
			"c", "deferred: e|left out for now: a, b"},
		{"a date", bead("a", `"defer_until":"2031-01-01T00:00:00Z",`) + bead("b", `"defer_until":"2029-01-01T00:00:00Z",`), "b", "deferred: a"},
		{"what beads does not offer", bead("g", `"issue_type":"gate",`) + bead("p", `"pinned":true,`) + bead("h", `"status":"hooked",`) +
			bead("x", `"status":"blocked",`) + bead("a", "") + bead("y", `"status":"blocked",`, "blocks:a") + bead("c", "", "conditional-blocks:a"),
			"a y<a", `"gate"|pinned|"hooked"|marked blocked|another fails`},
		{"priority", bead("a", `"priority":3,`) + bead("b", `"priority":0,`), "b a", ""},
		{"a link of an unknown type", bead("a", "") + bead("b", "", "needs:a"), "a b", `"needs"`},
		{"a merge's remains", "<<<<<<< HEAD\n" + bead("a", `"status":"closed","updated_at":"2029-02-01T00:00:00Z",`) + "=======\n" +
			bead("a", `"updated_at":"2029-01-01T00:00:00Z",`) + ">>>>>>> other\n" + bead("b", ""), "b", "line 1 |line 3 |again on line 4|line 5 "},
		{"a line that is cut off", bead("a", "") + `{"id":"b","ti`, "a", "line 2 "},
		{"a field of the wrong type", bead("a", `"status":3,`) + bead("b", "", "blocks:a"), "b", "status has a number"},
		{"a circle", bead("a", "", "blocks:b") + bead("b", "", "blocks:a") + bead("c", ""), "a b<a c", "a depends on b, which closes a circle"},

		{"subtasks that share an id", `{"tasks":[{"id":4,"title":"W","subtasks":[{"id":4,"title":"A"},{"id":4,"title":"B"}]},
			{"id":5,"title":"N","dependencies":[4]}]}`, "4.4 4.4 (2) 5<4.4,4.4 (2)", "share an id|only holds"},
		{"a deferred task", `{"tasks":[{"id":1,"title":"W","status":"deferred","subtasks":[{"id":1,"title":"A"}]},
			{"id":2,"title":"N","dependencies":[1]},{"id":3,"title":"F"}]}`, "3", "left out for now: master/1.1, master/2|deferred"},
		{"flaws in Task Master's items", `{"version":1,"master":{"tasks":[{"id":1},{"id":2,"title":"A","dependencies":7},
			{"id":3,"title":"B","details":["x"],"status":"todo","dependencies":[9]}]}}`,
			"3", `"todo"|"version"|master/9|no title|dependencies has a number`},

		{"an id used twice", "- [ ] T1 A\n- [ ] T2 B\n- [x] T2 C\n- [ ] T3 D\n", "T1 T2<T1 T3<T2", "share an id"},
		{"a step that only runs checks", "- [ ] T1 A\n- [ ] T2 Run the full test suite (`make test`)\n- [ ] T3 Run the tests in parallel\n" +
			"- [ ] T4 Run `ruff --fix` lint\n", "T1 T3<T1 T4<T3", "only runs checks"},
		{"a deferred step", "- [ ] T1 Add deferred loading\n- [ ] T2 Sync (deferred to v2)\n- [ ] T3 C\n- [ ] T4 D (depends on T2)\n",
			"T1 T3<T1", "deferred: T2|left out for now: T4"},
		{"the parts of a deferred item", "- [ ] Sync (deferred)\n  - [ ] Add\n    - [ ] Test\n- Mail (on hold)\n  - [ ] Send\n- [ ] Show\n",
			"Show", "deferred: Sync (deferred), Add, Test, Send"},
		{"the parts of a deferred task", "- [ ] T1 A (deferred)\n  - [ ] T1.1 B\n- [ ] T2 C\n", "T2", "deferred: T1, T1.1"},
		{"the sections of a deferred one", "## Plan\n### Later (deferred)\n#### Sync\n- [ ] Add\n### Now\n- [ ] Show\n", "Show", "deferred: Add"},
		{"a story after a deferred one", deferredStory + "- US2 depends on US1\n", "T3", "deferred: T1|left out for now: T2"},
		{"two stories after a deferred one", deferredStory + "- US2 depends on US1\n- US3 depends on US2\n", "", "deferred: T1|for now: T2, T3"},
		{"a finished story between", strings.Replace(deferredStory, "[ ] T2", "[x] T2", 1) + "- US2 depends on US1\n- US3 depends on US2\n",
			"T3", "deferred: T1"},
		{"a story with one deferred task", strings.Replace(stories, " A\n", " A\n- [ ] T9 Z (deferred)\n", 1) +
			"- US2 depends on US1\n- US3 depends on T9\n", "T1 T2<T1", "deferred: T9|left out for now: T3"},
		{"a remark that may defer", "## Tests\n- [ ] T1 A\n\n(Tests deferred — no time)\n\n- [ ] T2 B\n  - Status: on hold\n" +
			"## Done\n- [x] T3 C\n\nThe rest is deferred.\n", "T1 T2<T1", "leaves it out: line 4, 7"},
		{"spec-kit's legend", "- [ ] T1 A\n## Notes\n- [P] tasks = different files\n- [ ] B\n", "T1", "left out: line 4"},
		{"other ticks", "- [v] A\n- [✓] B\n- [-] C\n", "C", ""},
		{"a whole that ends in zero", "- [ ] 1.0 Store\n  - [ ] 1.1 Add\n- [ ] 2.0 Show\n  - Depends on 1.0\n", "Add Show<Add", "only holds"},
		{"numbers in bold", "- [ ] **1 Store**\n  - [ ] **1.1 Add**\n", "**1.1 Add**", "only holds"},
		{"Kiro's optional items", "- [ ] 1. Store\n  - [ ]* 1.1 Test\n    - [ ] Case\n- [ ]\\* 1.2 Time\n- [ ] *Show* it\n",
			"1. Store *Show* it<1. Store", "optional: Test, Case, Time"},
		{"a story after another", stories + "- **US1**: None\n- **US2**: Depends on US1 (it extends the service)\n", "T1 T2<T1 T3", ""},
		{"a story before another", stories + "- US1 depends on US3\n", "T1<T3 T2 T3", ""},
		{"stories that are free", stories + "- **User Story 2 (P2)**: Can start after Foundational - May integrate with US1 but stands alone\n" +
			"- **US3**: No dependencies on US1/US2. Can run in parallel with US2\n", "T1 T2 T3", ""},
		{"a story that blocks", stories + "- **US1 (Phase 1)**: BLOCKS US3\n", "T1 T2 T3<T1", ""},
		{"a label above", stories + "**User Story 3**:\n- Depends on User Stories 1 and 2\n", "T1 T2 T3<T1,T2", ""},
		{"other words", stories + "- US3: réutilise US2\n", "T1 T2 T3<T2", ""},
		{"arrows", stories + "US1 → US2 → US3\n", "T1 T2<T1 T3<T2", ""},
		{"a table", stories + "| Story | Needs |\n|---|---|\n| US3 | US1 |\n", "T1 T2 T3<T1", ""},
		{"a diagram", stories + "```\nUS1 ─┬─ US2\n     └─ US3\n```\n", "T1 T2<T1 T3<T2", "diagram"},
		{"a story that is not there", stories + "- US2: Depends on US9\n- US3: Depends on the parser\n", "T1 T2 T3", "line 8 |line 9 "},
		{"a phase's own line", strings.Replace(stories, "- [ ] T3", "**Dependencies**: US2\n\n- [ ] T3", 1), "T1 T2 T3<T2", ""},
		{"a line below an item", parallel + "  - **Depends on**: T1, T2\n", "T1 T2 T3<T1,T2", ""},
		{"two in a line", parallel + "## Dependencies\nT2 after T1, T3 after T2\n", "T1 T2<T1 T3<T2", ""},
		{"words below an item", parallel + "  - Depends on: the sign-in work\n", "T1 T2 T3", "line 4 "},
		{"packages", "- [ ] T1 Install the dependencies: zod\n  - Depends on: none\n", "T1", ""},
		{"numbered parts", "- [ ] 1. Store\n  - [ ] 1.1 Add\n    - Depends on 2.1\n- [ ] 2.1 Show\n", "Add Show<Add", "line 3 |only holds"},
	}
}

func TestEachKindOfPlan(t *testing.T) {
	for _, c := range plans() {
		f, err := read(c.text)
		if got := order(f); err != nil || got != c.order {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.order)
		}
		want := strings.FieldsFunc(c.warnings, func(r rune) bool { return r == '|' })
		if !slices.EqualFunc(f.Warnings, want, strings.Contains) {
			t.Errorf("%s: the warnings are %q, want %q", c.name, f.Warnings, want)
		}
	}
}

func TestWhichTitlesAreLeftOut(t *testing.T) {
	for why, titles := range map[string][]string{
		"deferred": {
			"Sync (deferred)", "Sync [ON HOLD]", "[DEFERRED] Sync", "Deferred: sync", "DEFERRED Sync", "**Deferred** Sync", "~~Sync~~",
			"Sync — postponed until May", "Sync - **DEFERRED**", "Sync **DEFERRED** (no server)", "Sync ⏸️ DEFERRED", "Sync. Deferred to v2.",
			"Sync (optional, deferred)", "Sync (deferred, no server)", "Sync (Skipped: no server)", "Deferred items",
		},
		"only runs checks": {
			"Run the tests (`make test`)", "Run all tests: `cd backend && go test -p 1 ./... -v`", "Run `npm run lint` and `npm run test:unit`",
			"Run the type check (`npx tsc --noEmit && npm run build`)", "Run `python -m pytest tests/`", "Run `quickstart.md` validation",
		},
		"": {
			"Fix: deferred tokens are lost", "Deferred formatting of dates", "Add the states PASSED, FAILED, SKIPPED",
			"SKIPPED tests count as passed", "Show **SKIPPED** in the report", "Count the results (skipped, failed, passed)",
			"Print `[skipped]` for them", "Call resolve(deferred) once", "Skipped items are lost", "Deferred Loading of Images",
			"Run `go generate ./...` and the tests", "Run `npm install -D vitest` and the tests", "Run `go run ./test/seed.go` and the tests",
			"Run `./migrate.sh && go test ./...`", "Run `go test ./... && ./migrate.sh`", "Run `npm run test:record`", "Run `go test >log.txt`",
		},
	} {
		for _, title := range titles {
			for _, label := range []string{"", "1.1 ", "T1 [P] "} {
				f, err := read("- [ ] " + label + title + "\n")
				warnings := strings.Join(f.Warnings, "\n")
				imported := len(f.Items) == 1 && warnings == ""
				if err != nil || imported != (why == "") || !strings.Contains(warnings, why) {
					t.Errorf("%s%s: got %d items, %q, %v; want it left out as %q", label, title, len(f.Items), warnings, err, why)
				}
			}
		}
	}
}

func TestNoWordsAreLostWithWhatIsLeftOut(t *testing.T) {
	for _, text := range []string{
		bead("e", epic+`"description":"Use SQLite",`) + bead("a", "", "parent-child:e"),
		bead("a", `"comments":[{"text":"Use SQLite"}],`),
		`{"tasks":[{"id":1,"title":"W","details":"Use SQLite","subtasks":[{"id":1,"title":"A"}]}]}`,
		"- [ ] T1 A\n  - [ ] Use SQLite\n",
		"- [ ] 1.1 A\n  - Use SQLite\n",
	} {
		if f, err := read(text); err != nil || len(f.Items) != 1 || !strings.Contains(f.Items[0].Details, "Use SQLite") {
			t.Errorf("%s: got %+v, %v", text, f, err)
		}
	}
}

func TestWidePhasesKeepTheirOrderWithFewDependencies(t *testing.T) {
	const width = 500
	var text strings.Builder
	for i := range 2 * width {
		if i%width == 0 {
			fmt.Fprintf(&text, "## Phase %d\n", i/width)
		}
		fmt.Fprintf(&text, "- [ ] T%d [P] Item\n", i)
	}
	f, err := read(text.String())
	if err != nil || len(f.Items) != 2*width {
		t.Fatal(len(f.Items), err)
	}
	total, waitsForAll := 0, map[string]bool{}
	for _, item := range f.Items[width:] {
		total += len(item.After)
		if len(item.After) != width && !slices.ContainsFunc(item.After, func(key string) bool { return waitsForAll[key] }) {
			t.Fatalf("%s may start before the first phase has ended: it waits for %v", item.Key, item.After)
		}
		waitsForAll[item.Key] = true
	}
	if total > 10*width {
		t.Errorf("there are %d dependencies", total)
	}
}
