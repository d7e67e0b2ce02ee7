package project_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A fixture is a store whose test fails on any error that it does not expect.
type fixture struct {
	project.Store
	t        *testing.T
	warnings []string
}

// open returns a copy of a folder in testdata, which the original plugin wrote, or else a store with the new project "demo".
func open(t *testing.T, sample string) *fixture {
	t.Helper()
	f := &fixture{t: t}
	f.Store = project.Store{
		Dir:  filepath.Join(t.TempDir(), "store"),
		Now:  func() time.Time { return time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC) },
		Warn: func(text string) { f.warnings = append(f.warnings, text) },
	}
	if sample != "" {
		f.must(os.CopyFS(f.Dir, os.DirFS(filepath.Join("testdata", sample))))
	} else {
		_, err := f.Create(t.Context(), "demo", "A demo", nil)
		f.must(err)
	}
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) get(id string) *project.Project {
	f.t.Helper()
	p, err := f.Get(id)
	f.must(err)
	return p
}

func (f *fixture) update(id string, change func(*project.Project) error) *project.Project {
	f.t.Helper()
	p, err := f.Update(f.t.Context(), id, change)
	f.must(err)
	return p
}

// refuses wants a change to be refused as bad input, with these words, and to leave every file as it was.
func (f *fixture) refuses(id, words string, change func(*project.Project) error) {
	f.t.Helper()
	before := f.files()
	_, err := f.Update(f.t.Context(), id, change)
	wantRefusal(f.t, err, words)
	if diff := cmp.Diff(before, f.files()); diff != "" {
		f.t.Errorf("a refused change wrote:\n%s", diff)
	}
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if class, _ := fault.Of(err); class != fault.ClassInput || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

// files reads everything in and beside the store.
func (f *fixture) files() map[string]string {
	all, around := map[string]string{}, os.DirFS(filepath.Dir(f.Dir))
	f.must(fs.WalkDir(around, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && d.Name() != ".lock" {
			all[name] = f.read("../" + name)
		}
		return err
	}))
	return all
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	content, err := os.ReadFile(filepath.Join(f.Dir, name))
	f.must(err)
	return string(content)
}

func (f *fixture) write(name, content string) {
	f.t.Helper()
	f.must(os.WriteFile(filepath.Join(f.Dir, name), []byte(content), 0o644))
}

func (f *fixture) want(name, content string) {
	f.t.Helper()
	if diff := cmp.Diff(content, f.read(name)); diff != "" {
		f.t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func save(category project.Category, name, content string) func(*project.Project) error {
	return func(p *project.Project) error {
		_, err := p.Save(category, name, content, "test")
		return err
	}
}

func phase(to project.Phase) func(*project.Project) error {
	return func(p *project.Project) error { return p.SetPhase(to) }
}

func decide(topic string) func(*project.Project) error {
	return func(p *project.Project) error { return p.Decide(project.Decision{Topic: topic}) }
}

func TestEveryFieldOfTheOriginalsFilesSurvivesAWrite(t *testing.T) {
	for sample, ids := range map[string][]string{"sample": {"tide-tables", "bakery-orders"}, "damaged": {"aa", "bb", "cc", "dd", "ee"}} {
		for _, id := range ids {
			f := open(t, sample)
			names := []string{"global-state.json", "projects/" + id + "/state.json"}
			for _, name := range names {
				// Every object at every depth gains a field that dojo does not know.
				f.write(name, strings.ReplaceAll(f.read(name), "{\n", `{"x-new": {"n": 12345678901234567890, "s": ["<é>"]},`+"\n"))
			}
			decoded := func() (all []any) {
				for _, name := range names {
					var value any
					decoder := json.NewDecoder(strings.NewReader(f.read(name)))
					decoder.UseNumber()
					f.must(decoder.Decode(&value))
					all = append(all, value)
				}
				return all
			}
			before := decoded()
			f.update(id, nil)
			touched := cmp.FilterPath(func(path cmp.Path) bool {
				return slices.Contains([]string{`["lastUpdated"]`, `["lastAccessedAt"]`, `["decisionsLogged"]`}, path.Last().String())
			}, cmp.Ignore())
			if diff := cmp.Diff(before, decoded(), touched); diff != "" {
				t.Errorf("%s: %s", id, diff)
			}
		}
	}
}

func TestTheOriginalsDanglingReferencesLeadToTheirFiles(t *testing.T) {
	p := open(t, "sample").get("tide-tables")
	for ref, want := range map[string]string{p.Specs[0].File: "specs/v0-1-0_specification-md", p.Decisions[0].File: "scouts/2026-12-25_scout_offline-vs-fetch-md"} {
		if got, content, err := p.Read(ref); got != want || content == "" || err != nil {
			t.Errorf("%s leads to %q, %v", ref, got, err)
		}
	}
}

func TestTheDamagedSampleListsEachProjectOnceAndKeepsOrphanedFiles(t *testing.T) {
	f := open(t, "damaged")
	_, err := f.Switch(t.Context(), "aa")
	f.must(err)
	orphan := f.read("projects/ghost/specs/a-md")
	_, err = f.Create(t.Context(), "ghost", "", nil)
	f.must(err)
	f.want("projects/ghost/specs/a-md", orphan)

	listing, err := f.List(true)
	f.must(err)
	var ids []string
	for _, m := range listing.Projects {
		ids = append(ids, m.ID)
	}
	if got := strings.Join(ids, " "); got != "aa bb cc dd ee ghost" {
		t.Errorf("listed %s", got)
	}
	if got := len(f.update("cc", phase(project.Scouting)).Activity); got != 51 {
		t.Errorf("the history has %d entries, want the original's 50 and one more", got)
	}
}

func TestABrokenStateIsNamedAndLeftAloneWhileOthersWork(t *testing.T) {
	for _, broken := range []string{"", "{", "null", "[]", "{}", `{"phase": "scouting", "tracks": 7}`} {
		f := open(t, "sample")
		f.write("projects/tide-tables/state.json", broken)
		f.refuses("tide-tables", "tide-tables/state.json is damaged", nil)
		f.update("bakery-orders", decide("Go on"))
		if listing, err := f.List(false); err != nil || len(listing.Projects) != 2 {
			t.Errorf("with %q, listed %v, %v", broken, listing, err)
		}
		if !strings.Contains(broken, "phase") && len(f.warnings) != 1 {
			t.Errorf("with %q, warned %q", broken, f.warnings)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	f := open(t, "sample")
	f.write("global-state.json", `{"version": "2.0.0", "projects": {}}`)
	f.refuses("tide-tables", "upgrade dojo", nil)
}

func TestALostIndexLosesNoProject(t *testing.T) {
	f := open(t, "sample")
	f.must(os.Remove(filepath.Join(f.Dir, "global-state.json")))
	if p, err := f.Create(t.Context(), "tide-tables", "", nil); err != nil || len(p.Tracks) != 3 {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAnArchivedProjectIsReadOnlyUntilItIsBroughtBack(t *testing.T) {
	f := open(t, "sample")
	f.refuses("old-newsletter", "--undo", decide("No"))
	_, err := f.Create(t.Context(), "old-newsletter", "", nil)
	wantRefusal(t, err, "--undo")
	_, err = f.Archive(t.Context(), "old-newsletter", false)
	f.must(err)
	if p := f.update("old-newsletter", decide("Yes")); len(p.Artifacts) != 1 {
		t.Errorf("its artifacts are %v", p.Artifacts)
	}
	_, err = f.Archive(t.Context(), "bakery-orders", true)
	f.must(err)
	f.refuses("", "no active project", nil)
}

func TestBadNamesAndValuesAreRefused(t *testing.T) {
	f := open(t, "")
	for _, name := range []string{"", "a", "-a", "a--b", "Upper", "a b", "../up", "é1", "ab\n", strings.Repeat("a", 65)} {
		_, err := f.Create(t.Context(), name, "", nil)
		wantRefusal(t, err, "cannot name a project")
	}
	f.refuses("../../outside", "no project", save(project.Specs, "a.md", "text"))
	f.refuses("", "no phase", phase("banana"))
	f.refuses("", "limit", decide(strings.Repeat("x", project.MaxText+1)))
	f.write("global-state.json", strings.ReplaceAll(f.read("global-state.json"), `"demo"`, `"../.."`))
	f.refuses("", "cannot name a project", decide("Escape"))
}
