package project_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/work/task"
)

func track(id string, dependencies ...string) project.Track {
	return project.Track{ID: id, Name: "Track " + id, Dependencies: dependencies}
}

func set(tracks ...project.Track) func(*project.Project) error {
	return func(p *project.Project) error { return p.SetTracks(tracks) }
}

func summary(tracks []project.Track) string {
	var parts []string
	for _, t := range tracks {
		parts = append(parts, t.ID+":"+string(t.Status))
	}
	return strings.Join(parts, " ")
}

func TestUnsoundTracksAreRefused(t *testing.T) {
	f := open(t, "")
	f.refuses("", "already a track a", set(track("A"), track("a")))
	f.refuses("", `A depends on "Z"`, set(track("A", "Z")))
	f.refuses("", "cycle: A → A", set(track("A", "A")))
	f.refuses("", "cycle: B → C → D → B", set(track("A", "B"), track("B", "C"), track("C", "D"), track("D", "B")))
	f.refuses("", "cannot be a track's id", set(track("../A")))
	f.refuses("", "needs a name", set(project.Track{ID: "A"}))
	for _, glob := range []string{"", "/etc/**", "../x", "a/../../x", ".git/hooks/*", "src/[a"} {
		f.refuses("", "cannot own", set(project.Track{ID: "A", Name: "A", Paths: []string{glob}}))
	}
}

func TestTracksAreOrderedAfterTheirDependencies(t *testing.T) {
	order, err := open(t, "").update("", set(track("D", "B", "C"), track("B", "A"), track("C", "A"), track("A"))).Ordered()
	if got := summary(order); got != "A:pending B:pending C:pending D:pending" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestACommissionedTrackOutlastsANewPlanAndHasItsTasksStatus(t *testing.T) {
	f := open(t, "")
	f.update("", set(track("A"), track("B"), track("C")))
	f.update("", func(p *project.Project) error {
		return errors.Join(p.Commission("A", "t1"), p.Commission("B", "lost"))
	})
	f.update("", set(track("B"), track("D", "A")))

	f.write("projects/demo/state.json", strings.ReplaceAll(f.read("projects/demo/state.json"), `"pending"`, `"completed"`))
	f.Progress = func(context.Context, *project.Project) (map[string]project.Work, error) {
		return map[string]project.Work{"t1": {Status: task.Running}}, nil
	}
	p, err := f.View(t.Context(), "")
	f.must(err)
	if got := summary(p.Tracks); got != "A:in-progress B:blocked D:completed" {
		t.Errorf("got %s", got)
	}
}

// commissioned returns a view of a project whose one track has a task in some state.
func commissioned(t *testing.T, work project.Work) *project.Project {
	t.Helper()
	f := open(t, "")
	f.update("", func(p *project.Project) error {
		return errors.Join(p.SetTracks([]project.Track{track("A")}), p.Commission("A", "t1"), p.SetPhase(project.Implementing))
	})
	f.Progress = func(context.Context, *project.Project) (map[string]project.Work, error) {
		return map[string]project.Work{"t1": work}, nil
	}
	p, err := f.View(t.Context(), "")
	f.must(err)
	return p
}

func TestEachStateOfATaskHasItsWordAndItsNextStep(t *testing.T) {
	for work, want := range map[project.Work]string{
		{Status: task.Pending}:                "pending: dojo trust",
		{Status: task.Pending, Trusted: true}: "pending: dojo work",
		{Status: task.Pending, Waiting: true}: "pending: dojo task show t1",
		{Status: task.Running}:                "in-progress: dojo agents",
		{Status: task.Completed}:              "awaiting review: dojo review @demo",
		{Status: task.Proposed}:               "pull request open: dojo task show t1",
		{Status: task.Failed}:                 "failed: dojo task show t1",
		{Status: task.Rejected}:               "rejected: dojo task show t1",
		{Status: task.Cancelled}:              "cancelled: dojo retro",
		{Status: task.Accepted}:               "landed: dojo retro",
	} {
		p := commissioned(t, work)
		if got := p.Tracks[0].Standing() + ": " + p.Next().Command; got != want {
			t.Errorf("%+v: got %q, want %q", work, got, want)
		}
	}
}

func TestANewPlanCorrectsATrackUntilItHasLanded(t *testing.T) {
	changed := track("A")
	changed.Acceptance = "make check"
	p := commissioned(t, project.Work{Status: task.Completed})
	if err := p.SetTracks([]project.Track{changed}); err != nil || p.Tracks[0].Task != "t1" || p.Next().Command != "dojo commission" {
		t.Errorf("got %+v, %v", p.Tracks, err)
	}
	if err := p.SetTracks([]project.Track{track("A")}); err != nil || p.Tracks[0].Corrected() {
		t.Errorf("a correction that was taken back is still due: %+v, %v", p.Tracks, err)
	}
	if err := commissioned(t, project.Work{Status: task.Accepted}).SetTracks([]project.Track{changed}); err == nil {
		t.Error("a track that has landed was changed")
	}
}

func TestANewPlanKeepsATrackCompletedWhileItsAcceptanceCommandStays(t *testing.T) {
	a, b := track("A"), track("B")
	a.Acceptance, b.Acceptance = "make a", "make b"
	f := open(t, "")
	f.update("", set(a, b))
	f.write("projects/demo/state.json", strings.ReplaceAll(f.read("projects/demo/state.json"), `"pending"`, `"completed"`))
	a.Name, b.Acceptance = "Renamed", "make more"
	if got := summary(f.update("", set(a, b)).Tracks); got != "A:completed B:pending" {
		t.Errorf("got %s", got)
	}
}
