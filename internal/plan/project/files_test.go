package project_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/repo/git"
)

func TestFileNamesKeepTheirDotsAndLetters(t *testing.T) {
	f := open(t, "")
	for given, want := range map[string]string{
		"v0.1.0_specification.md": "v0.1.0_specification.md", "設計.md": "設計.md", "設計": "設計", "हिन्दी.md": "हिन्दी.md",
		"Cafe\u0301 Søren: Plan.md": "café-søren-plan.md", ".hidden": "hidden", "specs/twice.md": "twice.md",
	} {
		p := f.update("", save(project.Specs, given, given))
		f.want("projects/demo/specs/"+want, given)
		if _, content, err := p.Read(given); content != given {
			t.Errorf("%s reads back as %q, %v", given, content, err)
		}
	}
}

func TestNothingOutsideTheProjectsFolderIsWrittenOrRead(t *testing.T) {
	f := open(t, "")
	for _, name := range []string{"", "..", "../state.json", "/etc/passwd", `..\x`, "???", strings.Repeat("é", 101)} {
		f.refuses("", "cannot name an artifact", save(project.Specs, name, "text"))
	}
	f.refuses("", "no folder", save("..", "a.md", "text"))
	f.refuses("", "limit", save(project.Specs, "a.md", strings.Repeat("x", project.MaxArtifact+1)))

	p := f.get("")
	f.must(os.Remove(filepath.Join(p.Dir, "specs")))
	f.must(os.Symlink("../..", filepath.Join(p.Dir, "specs")))
	f.refuses("", "escapes", save(project.Specs, "a.md", "text"))
	for _, ref := range []string{"specs/global-state.json", "../../global-state.json", "scouts/../state.json", "..", ""} {
		if _, content, err := p.Read(ref); err == nil {
			t.Errorf("%q reads %q", ref, content)
		}
	}
}

func TestSavingOverAnArtifactKeepsEachEarlierVersion(t *testing.T) {
	f := open(t, "")
	f.update("", save(project.Specs, "a.md", "first"))
	f.write("projects/demo/specs/a.md", "first, edited")
	f.update("", save(project.Specs, "a.md", "second"))
	f.update("", save(project.Specs, "a.md", "second"))
	p := f.update("", save(project.Specs, "a.md", "third"))
	f.want("projects/demo/history/specs/a.1.md", "first, edited")
	f.want("projects/demo/specs/a.md", "third")
	if _, second, err := p.Read("history/specs/a.2.md"); second != "second" || len(p.Artifacts) != 1 {
		t.Errorf("got %q, %v and the artifacts %v", second, err, p.Artifacts)
	}
}

func TestPagesStayCurrentAndKeepAPersonsEdits(t *testing.T) {
	for _, saved := range []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
	} {
		f := open(t, "")
		f.update("", decide("Regretted"))
		f.write("projects/demo/PROJECT.md", saved("# Mine\n\n**Phase:** initialized (slowly)\n\n## Activity Log\n\n- old\n\n## Notes\nKeep me"))
		f.write("projects/demo/decisions.md", saved("# Mine\nNo final newline"))
		f.write("projects/demo/state.json", saved(f.read("projects/demo/state.json")))
		f.write("global-state.json", saved(f.read("global-state.json")))
		f.update("", phase(project.Scouting))
		f.update("", decide("Two\n# lines"))
		f.want("projects/demo/PROJECT.md", saved("# Mine\n\n**Phase:** scouting (slowly)\n\n## Activity Log\n\n- 2027-01-02 — Phase changed to scouting\n- old\n\n## Notes\nKeep me"))
		f.want("projects/demo/decisions.md", saved("# Mine\nNo final newline\n- 2027-01-02 — Two # lines\n"))
	}
}

func TestAChangeGoesToThePagesOfItsOwnProject(t *testing.T) {
	f := open(t, "sample")
	active := f.read("projects/bakery-orders/PROJECT.md")
	f.update("tide-tables", phase(project.Scouting))
	f.want("projects/bakery-orders/PROJECT.md", active)
	// The original plugin never wrote this decision down.
	f.want("projects/tide-tables/decisions.md", "# Decision Log: tide-tables\n\n---\n\n- 2026-12-25 — Bundle harmonic constants (2026-12-25_scout_offline-vs-fetch.md)\n")
}

func TestLessonsGatherByRepositoryAndKeepEdits(t *testing.T) {
	f := open(t, "")
	ours, theirs := &git.Repo{Common: t.TempDir()}, &git.Repo{Common: t.TempDir()}
	for name, repo := range map[string]*git.Repo{"ours": ours, "theirs": theirs} {
		_, err := f.Create(t.Context(), name, "", func(p *project.Project) error {
			p.Bind(repo)
			return save(project.Retros, "r.md", "## What hurt\n- Not one\n## Lessons\n- Keep "+name+"\n  wrapped\n1. Drop me\n\n## After\n- Nor this")(p)
		})
		f.must(err)
	}
	f.write("projects/ours/LESSONS.md", strings.Replace(f.read("projects/ours/LESSONS.md"), "- Drop me", "My own", 1))
	f.update("ours", save(project.Retros, "r.md", "## Lessons\n- Drop me\n- New"))
	if got, err := f.Lessons(ours); got != "- Keep ours wrapped\nMy own\n- New" {
		t.Errorf("got %q, %v", got, err)
	}

	var many strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&many, "- Lesson %d\r\n", i)
	}
	f.write("projects/ours/LESSONS.md", many.String())
	if got, _ := f.Lessons(ours); len(got) > project.MaxLessons || !strings.HasSuffix(got, "998\n- Lesson 999") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestTheBriefIsBoundedAndKeepsTheNewest(t *testing.T) {
	long := strings.Repeat("é", project.MaxText/2)
	p := open(t, "").update("", func(p *project.Project) error {
		many := strings.Fields(strings.Repeat(long+" ", 20))
		p.Thinking = &project.Thinking{Situation: long, Stake: long, NextMove: long, Assumptions: many, Challenged: many, Routes: many, Plan: many}
		for _, topic := range append(many, "The newest") {
			p.Decisions = append(p.Decisions, project.Decision{Topic: topic})
		}
		return save(project.Specs, "a.md", "The spec"+strings.Repeat(long, 20))(p)
	})
	for withSpec, most := range map[bool]int{false: 32 << 10, true: 64 << 10} {
		brief, err := p.Brief(withSpec)
		if err != nil || len(brief) > most || !utf8.ValidString(brief) || !strings.Contains(brief, "The newest") || strings.Contains(brief, "The spec") != withSpec {
			t.Errorf("with a spec %v: %d bytes, %v", withSpec, len(brief), err)
		}
	}
}
