package workflow

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
)

func TestRevisingTracksAsksForAnAnswerThatIsAccepted(t *testing.T) {
	const earlier = `{"tracks": [{"id": "a", "name": "A", "paths": ["a"], "acceptance": "test -f a", "allowTestChanges": true}]}`
	tracks, err := skill.Find(skill.Tracks)
	if err != nil {
		t.Fatal(err)
	}
	store := project.Store{Dir: t.TempDir(), Now: time.Now}
	p, err := store.Create(t.Context(), "demo", "", func(p *project.Project) error {
		out, parseErr := tracks.Parse(earlier, p)
		_, saveErr := p.Save(project.Tracks, "tracks.md", out.Text, skill.Tracks)
		return errors.Join(parseErr, saveErr, p.SetTracks(out.Tracks), p.Commission("a", "t1"))
	})
	if err != nil {
		t.Fatal(err)
	}
	prompt, err := new(Runner).prompt(t.Context(), Request{Skill: tracks, Project: p, Revise: "Test for b"})
	for _, want := range []string{"allowTestChanges; commissioned", "give every track", "give the whole document again"} {
		if err != nil || !strings.Contains(prompt, want) {
			t.Errorf("%v: %q is not in:\n%s", err, want, prompt)
		}
	}
	if _, err := tracks.Parse(strings.Replace(earlier, "-f a", "-f b", 1), p); err != nil {
		t.Errorf("the whole document, with the commissioned track corrected, is refused: %v", err)
	}
}
