package project_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/plan/project"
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
		return errors.Join(p.Commission("A", "t1", ""), p.Commission("B", "lost", ""))
	})
	f.refuses("", "commissioned", set(project.Track{ID: "A", Name: "A", Acceptance: "true"}))
	f.update("", set(track("B"), track("D", "A")))

	f.write("projects/demo/state.json", strings.ReplaceAll(f.read("projects/demo/state.json"), `"pending"`, `"completed"`))
	f.Progress = func(context.Context, *project.Project) (map[string]project.Status, error) {
		return map[string]project.Status{"t1": project.InProgress}, nil
	}
	p, err := f.View(t.Context(), "")
	f.must(err)
	if got := summary(p.Tracks); got != "A:in-progress B:blocked D:completed" {
		t.Errorf("got %s", got)
	}
}
