package skill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

var (
	headingWithText = lazy.New(`(?m)^#+ +\S.*\n+\S`)
	jsonBlock       = lazy.New("(?ims)^```json[ \t]*\n(.*?)^```")
)

// An Output is a skill's document, and what dojo reads from it.
type Output struct {
	Text string
	// Tracks and Verify come only from parallel-tracks.
	Tracks []project.Track
	Verify project.Verify
}

// Parse checks what a model wrote for p, which may be nil. The error says what to repair.
func (s Skill) Parse(text string, p *project.Project) (Output, error) {
	text = strings.TrimSpace(plaintext.Normalize(strings.ToValidUTF8(text, "\ufffd"))) + "\n"
	switch {
	case len(text) > project.MaxArtifact:
		return Output{}, fmt.Errorf("it is longer than %d bytes", project.MaxArtifact)
	case s.Name == Tracks:
		return parseTracks(text, p)
	case !headingWithText.MatchString(text):
		return Output{}, errors.New("it is not a Markdown document with a heading and text under it")
	case s.Name == Retro && !hasLessons(text):
		return Output{}, errors.New(`it has no "## Lessons" section that holds bullets or the word "None"`)
	}
	return Output{Text: text}, nil
}

func hasLessons(retro string) bool {
	_, usable := project.LessonsIn(retro)
	return usable
}

// A plan is the JSON in a tracks document. It has no field for a status or a task.
type plan struct {
	Tracks []struct {
		ID, Name, Description, Acceptance string
		Dependencies, Paths               []string
		AllowTestChanges                  bool
	}
	Setup, Verify []string
}

func parseTracks(text string, p *project.Project) (Output, error) {
	if strings.HasPrefix(text, "{") {
		text = "# Tracks\n\n```json\n" + text + "```\n"
	}
	blocks := jsonBlock.FindAllStringSubmatch(text, -1)
	if len(blocks) != 1 {
		return Output{}, fmt.Errorf("it has %d fenced json blocks, and needs exactly one", len(blocks))
	}
	proposed, err := plaintext.DecodeObject[plan]([]byte(blocks[0][1]))
	if err != nil {
		return Output{}, fmt.Errorf("its json block is not in the required shape: %w", err)
	}
	if len(proposed.Tracks) == 0 {
		return Output{}, errors.New("it has no tracks")
	}
	out := Output{Text: text, Verify: project.Verify{Setup: proposed.Setup, Commands: proposed.Verify}}
	for _, t := range proposed.Tracks {
		if len(t.Paths) == 0 || strings.TrimSpace(t.Acceptance) == "" {
			return Output{}, fmt.Errorf("track %.80q needs paths and an acceptance command", t.ID)
		}
		out.Tracks = append(out.Tracks, project.Track{
			ID: t.ID, Name: t.Name, Description: t.Description, Status: project.Pending, Dependencies: t.Dependencies,
			Paths: t.Paths, Acceptance: t.Acceptance, AllowTestChanges: t.AllowTestChanges,
		})
	}
	for _, command := range slices.Concat(proposed.Setup, proposed.Verify) {
		if strings.TrimSpace(command) == "" || project.CheckText("", command) != nil {
			return Output{}, errors.New("a setup or verify command is empty, too long or not text")
		}
	}
	// Setting the tracks on a copy of the project finds bad ids, unknown dependencies and cycles.
	trial := *cmp.Or(p, &project.Project{})
	return out, trial.SetTracks(out.Tracks)
}
