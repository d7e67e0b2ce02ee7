package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/plan/commission"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/work/attempt"
	"github.com/dojo/dojo/internal/work/task"
)

type skillOptions struct {
	agent, revise string
	files         []string
}

const skillHelp = `The agent CLI does the work, reading a disposable checkout of the project's
repository. Without one, a model does. With neither, the request is left pending
for an agent that is connected to dojo's tools. With no active project, the
result is printed and not saved.`

func (o *skillOptions) bind(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&o.agent, "agent", "", "use the agent `NAME`, or none for a model")
	cmd.Flags().StringVar(&o.revise, "revise", "", "rework the last result as `TEXT` says")
	cmd.Flags().StringArrayVar(&o.files, "file", nil, "give the skill this text `FILE` too (repeatable)")
	return cmd
}

// newSkill returns the command that runs one skill of the workflow.
func (s *session) newSkill(command, short, example string) *cobra.Command {
	var opts skillOptions
	return opts.bind(&cobra.Command{
		Use:     command + " [TEXT] [@project]",
		Short:   short,
		Long:    short + ".\n\n" + skillHelp,
		Example: example,
		RunE:    func(cmd *cobra.Command, args []string) error { return s.runSkill(cmd.Context(), command, args, opts) },
	})
}

func (s *session) runSkill(ctx context.Context, name string, args []string, opts skillOptions) error {
	req, err := s.skillRequest(ctx, name, args, opts)
	if err != nil {
		return err
	}
	runner, err := s.app.Skills(ctx, req.Project, opts.agent, s.consent(ctx, ""))
	if err != nil {
		return err
	}
	// The display is not told of an interrupt, since its message about that applies only to tasks.
	live := newProgress(context.WithoutCancel(ctx), s.err, s.app.Now)
	row := task.Task{ID: req.Skill.Name, Title: shorten(cmp.Or(req.Revise, req.Text, "from the project"))}
	runner.Report = func(step string) { live.report(attempt.Event{Task: row, Kind: attempt.Step, Text: step}) }
	result, err := runner.Run(ctx, req)
	live.stop()
	s.warnAll(result.Failures)
	if err == nil || result.Text != "" {
		s.show(result, func(p *printer) { s.skillResult(p, req, result, runner.Client.Hint) })
	}
	return err
}

func (s *session) skillRequest(
	ctx context.Context, name string, args []string, opts skillOptions,
) (req workflow.Request, err error) {
	if req.Skill, err = skill.Find(name); err != nil {
		return req, err
	}
	store, err := s.app.Projects(ctx)
	if err != nil {
		return req, err
	}
	id, words, err := store.Mention(args)
	if err != nil {
		return req, err
	}
	req.Text, req.Revise = strings.Join(words, " "), opts.revise
	req.Project, err = store.View(ctx, id)
	if err != nil && !errors.Is(err, project.ErrNoActive) {
		return req, err
	}
	if req.Skill.Name == skill.Retro && req.Project != nil {
		if req.Context, err = s.retroRecord(ctx, req.Project); err != nil {
			return req, err
		}
	}
	for _, file := range opts.files {
		if err := req.Attach(s.absolute(file)); err != nil {
			return req, err
		}
	}
	return req, nil
}

// retroRecord returns what the tasks of a project show, for its retrospective.
func (s *session) retroRecord(ctx context.Context, p *project.Project) (string, error) {
	if !p.Commissioned() {
		return commission.Record(ctx, nil, p)
	}
	store, err := s.app.TasksOf(ctx, p)
	if err != nil {
		return "", err
	}
	return commission.Record(ctx, store, p)
}

func (s *session) skillResult(p *printer, req workflow.Request, r workflow.Result, hint string) {
	if r.Pending {
		p.linef("There is no agent CLI or model to run %s, so it is pending in %s, for a connected agent.",
			r.Skill, p.paint(strong, r.Project))
		p.block("", quiet, hint)
		p.next("dojo agents")
		return
	}
	by := r.Source
	if r.CostUSD != nil {
		by += ", " + cost(r.Source, r.CostUSD)
	}
	if r.Path == "" {
		p.block("", plain, r.Text)
		s.err.linef("\nWritten by %s, and not saved in a project.", by)
		return
	}
	if len(r.Tracks) == 0 {
		p.block("", plain, r.Text)
		p.blank()
	}
	p.plannedTracks(r)
	p.linef("Saved %s (%s).", filepath.Join(req.Project.Dir, r.Path), by)
	p.linef("%s is in the phase %s.", p.paint(strong, r.Project), r.Phase)
	p.next(r.Next)
}

func (p *printer) plannedTracks(r workflow.Result) {
	for _, t := range r.Tracks {
		p.linef("%s  %s  %s", p.paint(strong, t.ID), project.Line(t.Name), p.paint(quiet, dependenciesText(t)))
		p.linef("  owns        %s", project.Line(strings.Join(t.Paths, ", ")))
		p.linef("  acceptance  %s", firstLine(t.Acceptance))
		if t.AllowTestChanges {
			p.linef("  %s", p.paint(caution, "may change existing tests"))
		}
		p.blank()
	}
	for _, command := range r.Verify.Setup {
		p.linef("Proposed setup command:  %s", firstLine(command))
	}
	for _, command := range r.Verify.Commands {
		p.linef("Proposed verify command: %s", firstLine(command))
	}
}

func dependenciesText(t project.Track) string {
	if len(t.Dependencies) == 0 {
		return ""
	}
	return project.Line("after " + strings.Join(t.Dependencies, ", "))
}
