package commission

import (
	"context"
	"slices"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/work/task"
)

// correctionRequest is how the prompt of a corrected track is reworked.
const correctionRequest = "The track has been corrected. Its description, paths and acceptance command above are the ones that count."

// correctable reports whether a track's correction can reach its task now, and warns if it cannot.
func (s *Service) correctable(track project.Track, t task.Task) bool {
	track.Work = &project.Work{Status: t.Status}
	switch {
	case track.Was == nil:
	case t.Status.Leased():
		s.warn("an agent is at work on track " + track.ID + ", so its correction waits: commission again when that has ended")
	case track.Landed() && !track.Was.SameProof(track.Terms()):
		s.warn("track " + track.ID + " landed before its correction was commissioned, so it keeps the terms that it was verified on")
	default:
		return track.Corrected()
	}
	return false
}

// correct gives a task what has changed in its track, and reopens it if it had stopped.
// The rest stays as it is, since the person may have edited the task itself.
func (s *Service) correct(
	ctx context.Context, p *project.Project, track project.Track, instructions string, tasks map[string]task.Task,
) error {
	was := track.Was
	edited, err := s.tasks.Edit(ctx, tasks[source(p, track.ID)].ID, func(t *task.Task) error {
		t.Spec.Instructions = instructions
		if track.Name != was.Name {
			t.Title = project.Line(track.Name)
		}
		if track.Acceptance != was.Acceptance {
			t.Spec.Acceptance, t.Spec.NeedsTrust = track.Acceptance, true
		}
		if !slices.Equal(track.Paths, was.Paths) {
			t.Spec.Scope.Paths = track.Paths
		}
		if track.AllowTestChanges != was.AllowTestChanges {
			t.Spec.AllowTestChanges = track.AllowTestChanges
		}
		if !slices.Equal(track.Dependencies, was.Dependencies) {
			t.DependsOn = nil
			for _, id := range track.Dependencies {
				if dependency, ok := tasks[source(p, id)]; ok {
					t.DependsOn = append(t.DependsOn, dependency.ID)
				}
			}
		}
		return nil
	})
	if err == nil && slices.Contains([]task.Status{task.Failed, task.Blocked, task.Rejected}, edited.Status) {
		_, err = s.tasks.Retry(ctx, "", edited.ID)
	}
	return err
}
