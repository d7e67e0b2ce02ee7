package commission

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Runner runs the acceptance commands of tracks on a clean checkout of HEAD, once they are trusted.
type Runner struct {
	Repo  *git.Repo
	Trust trust.Store
	// OpenLab fails unless the repository's own commands are trusted.
	OpenLab func(context.Context) (*lab.Lab, error)
}

// errUntried marks the reasons that a command may not or cannot run yet.
var errUntried = errors.New("its acceptance command cannot be run yet")

func (r Runner) run(ctx context.Context, track project.Track, command string) (lab.Trial, error) {
	untried := func(why string) (lab.Trial, error) { return lab.Trial{}, fmt.Errorf("%w: %s", errUntried, why) }
	if !r.Trust.Trusted(track.Trust()) {
		return untried("it needs `dojo trust`")
	}
	head, err := r.Repo.Resolve(ctx, "HEAD")
	if err != nil {
		return lab.Trial{}, err
	}
	if head == "" {
		return untried("the repository has no commit")
	}
	laboratory, err := r.OpenLab(ctx)
	if fault.HasCode(err, trust.CodeUntrusted) {
		return untried("the repository's commands need `dojo trust`")
	}
	if err != nil {
		return lab.Trial{}, err
	}
	run, err := laboratory.Do(ctx, lab.Order{Commit: head, Commands: []string{command}, Once: true})
	if err != nil {
		return lab.Trial{}, err
	}
	if run.Setup != nil {
		return untried("the setup fails: " + run.Setup.String())
	}
	return run.Trials[0], nil
}

// Prove returns nil only if it sees a track's acceptance command pass.
func (r Runner) Prove(ctx context.Context, track project.Track) error {
	trial, err := r.run(ctx, track, track.Acceptance)
	switch {
	case errors.Is(err, errUntried):
		return fault.Input("track", "track %s cannot be completed, as %w", track.ID, err)
	case err == nil && !trial.Passed():
		return fault.Input("track", "track %s is not completed, as its acceptance command fails on what is committed: %v", track.ID, trial)
	}
	return err
}

// flaw says why a track's acceptance command could never prove an agent's work, or returns "" if it fails as it should.
func (r Runner) flaw(ctx context.Context, track project.Track) (string, error) {
	if _, err := syntax.NewParser().Parse(strings.NewReader(track.Acceptance), ""); err != nil {
		return fmt.Sprintf("is no shell command (%v)", err), nil
	}
	trial, err := r.run(ctx, track, track.Acceptance)
	if err != nil {
		return "", err
	}
	if trial.Passed() {
		return "already passes, so it cannot prove the track", nil
	}
	// An earlier track may install the program.
	program := trial.MayLack()
	if program == "" || len(track.Dependencies) > 0 {
		return "", nil
	}
	probe, err := r.run(ctx, track, "command -v "+program)
	if err != nil || probe.Passed() {
		return "", err
	}
	return "needs " + program + ", which is not on the PATH", nil
}

// try runs the acceptance commands that tasks are about to get, and refuses all if any could never prove its track.
func (s *Service) try(ctx context.Context, p *project.Project, tracks []project.Track) error {
	var flaws []string
	untried := map[string]bool{}
	for _, track := range tracks {
		flaw, err := s.runner.flaw(ctx, track)
		switch {
		case errors.Is(err, errUntried):
			if !untried[err.Error()] {
				s.warn(fmt.Sprintf("track %s is commissioned untried, with any others like it, as %v", track.ID, err))
			}
			untried[err.Error()] = true
		case err != nil:
			return err
		case flaw != "":
			flaws = append(flaws, fmt.Sprintf("The acceptance command of track %s, `%s`, %s.", track.ID, track.Acceptance, flaw))
		default:
			s.report("Tried the acceptance command of " + project.Line(track.Name) + ": it fails, as it should")
		}
	}
	if len(flaws) == 0 {
		return nil
	}
	return fault.Refused("acceptance", "nothing was commissioned or spent.\n%s\nCorrect that with `%s --revise TEXT`",
		strings.Join(flaws, "\n"), p.Command("tracks"))
}

// built reports whether a track that is marked completed, and has no task, can be left so.
// The mark may come from a file that was edited, or that another program wrote.
func (s *Service) built(ctx context.Context, track project.Track) (bool, error) {
	if track.Acceptance == "" {
		return true, nil
	}
	trial, err := s.runner.run(ctx, track, track.Acceptance)
	switch {
	case errors.Is(err, errUntried):
		s.warn(fmt.Sprintf("track %s is marked completed and is taken as built, though %v", track.ID, err))
		return true, nil
	case err == nil && !trial.Passed():
		s.warn("track " + track.ID + " is marked completed, but its acceptance command fails, so it gets a task")
	}
	return trial.Passed(), err
}

// builtElsewhere reports whether a track whose task is in another clone has reached HEAD.
// Only its acceptance command can show that, so a track whose command cannot be run has not.
func (s *Service) builtElsewhere(ctx context.Context, track project.Track) (bool, error) {
	if track.Acceptance == "" {
		return false, nil
	}
	trial, err := s.runner.run(ctx, track, track.Acceptance)
	if errors.Is(err, errUntried) {
		return false, nil
	}
	if err != nil || !trial.Passed() {
		return false, err
	}
	s.warn("track " + track.ID + " has no task here and is taken as built, since its acceptance command passes")
	return true, nil
}
