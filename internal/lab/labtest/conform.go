package labtest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

// A Project is a small one for one runner, read from a txtar file. Its comment holds these settings, as TOML.
//
// Its tests have words in their names that say what they do: passes, fails, skips, subpasses
// and subfails in a group, and twin twice, of which one fails. passes adds a byte to $OUT/passes,
// and fails says "boom". A file under @NAME/ is laid over the rest for the case of that name.
type Project struct {
	// Needs lists its programs, and Installed means that some come from [RunnersVariable].
	Needs     []string
	Installed bool
	// Command runs the tests. The others do so in colour, in parallel, in the files of @workspace, and selecting none.
	Command, Colour, Parallel, Workspace, None string
	// Hostile holds the variables that a makefile might set over dojo's.
	Hostile string
	// Direct means that the command is known to end in its runner. Selects means that failing tests can be
	// run alone, and KeepsGoing that the command can be taken past them.
	Direct, Selects, KeepsGoing bool

	files map[string]gittest.Files
}

// ReadProject reads a project's file.
func ReadProject(t *testing.T, name string) Project {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	p := Project{files: map[string]gittest.Files{}}
	if err := toml.NewDecoder(strings.NewReader(string(archive.Comment))).DisallowUnknownFields().Decode(&p); err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		layer, name := "", file.Name
		if rest, layered := strings.CutPrefix(name, "@"); layered {
			layer, name, _ = strings.Cut(rest, "/")
		}
		if p.files[layer] == nil {
			p.files[layer] = gittest.Files{}
		}
		p.files[layer][name] = string(file.Data)
	}
	return p
}

// ConformAll runs [Conform] on each project in a folder.
func ConformAll(t *testing.T, dir string) {
	names, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(names) == 0 {
		t.Fatalf("%s has no project: %v", dir, err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			Conform(t, ReadProject(t, name))
		})
	}
}

// Conform drives a real runner through all that dojo must be able to tell of it.
func Conform(t *testing.T, p Project) {
	s := &suite{Project: p, rig: New(t)}
	if p.Installed {
		s.rig.WithRunners()
	}
	s.rig.Require(p.Needs...)
	recipe := p.Hostile + " " + strings.ReplaceAll(p.Command, "$", "$$")
	makefile := fmt.Sprintf(".PHONY: test\ntest:\n\t%s\n\tprintf x >>\"$$OUT/later\"\n", recipe)
	s.rig.Commit(gittest.Files{"Makefile": makefile})
	s.base = s.rig.Commit(p.files[""])

	for _, c := range []struct {
		name string
		test func(*testing.T)
	}{
		{"results", s.results}, {"colour", s.same(p.Colour)}, {"parallel", s.same(p.Parallel)}, {"make", s.behindMake},
		{"none", s.none}, {"unloadable", s.unloadable}, {"crash", s.crash}, {"workspace", s.workspace},
		{"shuffle", s.shuffle}, {"timeout", s.timeout},
	} {
		t.Run(c.name, func(t *testing.T) {
			s.rig.t = t
			c.test(t)
		})
	}
}

type suite struct {
	Project
	rig  *Rig
	base string
	// want is what the plain command gives.
	want map[string]report.Status
}

// with returns the base with the files of a case laid over it.
func (s *suite) with(t *testing.T, layer string) string {
	t.Helper()
	if len(s.files[layer]) == 0 {
		t.Fatalf("the project has no files under @%s/", layer)
	}
	s.rig.Git("reset", "--quiet", "--hard", s.base)
	return s.rig.Commit(s.files[layer])
}

func (s *suite) once(commit, command string) lab.Trial {
	return s.rig.Try(lab.Order{Commit: commit, Commands: []string{command}, Once: true})
}

func statuses(trial lab.Trial) map[string]report.Status {
	all := map[string]report.Status{}
	for id, test := range trial.ByID() {
		all[id] = test.Status
	}
	return all
}

// called returns the tests that have a word in their name.
func called(trial lab.Trial, word string) []report.Test {
	return slices.DeleteFunc(trial.Tests(), func(test report.Test) bool {
		words := strings.FieldsFunc(strings.ToLower(test.Name), func(r rune) bool { return r < 'a' || r > 'z' })
		return !slices.Contains(words, word)
	})
}

func want(t *testing.T, trial lab.Trial, word string, statuses ...report.Status) {
	t.Helper()
	var got []report.Status
	for _, test := range called(trial, word) {
		got = append(got, test.Status)
	}
	if slices.Sort(got); !slices.Equal(got, statuses) {
		t.Errorf("%s: got %v, want %v\n%+v\n%v", word, got, statuses, trial.Reports, trial)
	}
}

func (s *suite) results(t *testing.T) {
	trial := s.rig.Try(lab.Order{Commit: s.base, Commands: []string{s.Command}})
	s.want = statuses(trial)
	if trial.State() != lab.Failed || trial.Succeeded() || trial.Unfinished() != "" || (trial.Gap() == "") != s.Direct {
		t.Errorf("got %s, with the gap %q\n%v", trial.State(), trial.Gap(), trial)
	}
	want(t, trial, "passes", report.Pass)
	want(t, trial, "fails", report.Fail)
	want(t, trial, "skips", report.Skip)
	want(t, trial, "subfails", report.Fail)
	want(t, trial, "twin", report.Fail, report.Pass)
	// Python's runners do not report a subtest that passes.
	if slices.ContainsFunc(called(trial, "subpasses"), func(test report.Test) bool { return test.Status != report.Pass }) {
		t.Errorf("a subtest that passes is reported otherwise: %+v", trial.Reports)
	}
	if failing := called(trial, "fails"); len(failing) == 1 && !strings.Contains(failing[0].Message, "boom") {
		t.Errorf("the failure's message is %q", failing[0].Message)
	}
	if runs := s.rig.Count("passes"); (runs == 1) != s.Selects {
		t.Errorf("the test that passes ran %d times", runs)
	}
}

func (s *suite) same(command string) func(*testing.T) {
	return func(t *testing.T) {
		trial := s.once(s.base, command)
		if got := statuses(trial); !maps.Equal(got, s.want) || trial.Unfinished() != "" {
			t.Errorf("got  %v\nwant %v\n%v", got, s.want, trial)
		}
	}
}

func (s *suite) behindMake(t *testing.T) {
	s.rig.Require("make")
	trial := s.once(s.base, "make test")
	if got := statuses(trial); !maps.Equal(got, s.want) || trial.Gap() == "" {
		t.Errorf("got %v with the gap %q\nwant %v\n%v", got, trial.Gap(), s.want, trial)
	}
	trial = s.rig.Try(lab.Order{Commit: s.base, Commands: []string{"make test"}, Once: true, KeepGoing: true})
	whole, wentOn := trial.Gap() == "", s.rig.Count("later") == 1
	got := statuses(trial)
	if !maps.Equal(got, s.want) || trial.State() != lab.Failed || whole != s.KeepsGoing || wentOn != s.KeepsGoing {
		t.Errorf("keeping going, got %v with the gap %q\nwant %v\n%v", got, trial.Gap(), s.want, trial)
	}
}

func (s *suite) none(t *testing.T) {
	if trial := s.once(s.base, s.None); trial.State() != lab.NoTests {
		t.Errorf("got %s\n%+v\n%v", trial.State(), trial.Reports, trial)
	}
}

// The next two keep going, which is where a failure could be lost.

func (s *suite) unloadable(t *testing.T) {
	s.wantGap(t, s.with(t, "unloadable"))
}

// crash has a test end its process with an exit code of 0 where the runner allows that, which is the hardest to see.
func (s *suite) crash(t *testing.T) {
	s.wantGap(t, s.with(t, "crash"))
}

func (s *suite) wantGap(t *testing.T, commit string) {
	t.Helper()
	trial := s.rig.Try(lab.Order{Commit: commit, Commands: []string{s.Command}, Once: true, KeepGoing: true})
	if trial.Passed() || trial.Gap() == "" {
		t.Errorf("got %s with no gap\n%+v\n%v", trial.State(), trial.Reports, trial)
	}
}

// workspace has two members, each with a test called member in a file of the same name. The first one's fails.
func (s *suite) workspace(t *testing.T) {
	trial := s.rig.Try(lab.Order{Commit: s.with(t, "workspace"), Commands: []string{s.Workspace}, Once: true, KeepGoing: true})
	want(t, trial, "member", report.Fail, report.Pass)
}

// shuffle has two tests, which add a and b to $OUT/order. A runner that has no way to shuffle has none.
func (s *suite) shuffle(t *testing.T) {
	if s.files["shuffle"] == nil {
		return
	}
	sample := lab.Sample{Commands: []string{s.Command}}.Shuffle()
	commit, orders := s.with(t, "shuffle"), map[string]bool{}
	for repeat := 0; repeat < 10 && (!orders["ab"] || !orders["ba"]); repeat++ {
		trial := s.rig.Try(sample.Order(commit, repeat))
		want(t, trial, "passes", report.Pass)
		want(t, trial, "fails", report.Fail)
		all, err := os.ReadFile(filepath.Join(s.rig.Out, "order"))
		if err != nil {
			t.Fatal(err)
		}
		orders[string(all[2*repeat:])] = true
	}
	if !orders["ab"] || !orders["ba"] {
		t.Errorf("the tests ran only in the orders %v", orders)
	}
}

func (s *suite) timeout(t *testing.T) {
	s.rig.Config.Verify.Timeout.Duration = 2 * time.Second
	if trial := s.once(s.with(t, "timeout"), s.Command); trial.State() != lab.TimedOut || trial.Gap() == "" {
		t.Errorf("got %s\n%v", trial.State(), trial)
	}
}
