// Package workflow runs a skill, through an agent CLI or a model, and moves a
// project on with what it yields.
package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/llm"
)

// modelDeadline is for one call to a model, which takes longer over a document than over a reply.
const modelDeadline = 5 * time.Minute

// A Runner runs skills. It is safe for concurrent use.
type Runner struct {
	Projects project.Store
	Config   config.Config
	// Repo is the repository that the skills are about, or nil.
	Repo *git.Repo
	// Agent, if set, does the work. Otherwise Client's models do, if it has any.
	Agent  *Agent
	Client *llm.Client
	// Report, if set, is told what is being done.
	Report func(step string)
}

// A Request is one run of a skill.
type Request struct {
	Skill skill.Skill
	// Project is nil for a skill that runs alone.
	Project *project.Project
	// Text is what the user asked for. Revise, if set, is how to rework the skill's last result.
	Text, Revise string
	// Context is more for the skill to know, such as a track or a record.
	Context string

	attached []string
}

// A Result is what a run yielded.
type Result struct {
	Skill   string        `json:"skill"`
	Project string        `json:"project"`
	Phase   project.Phase `json:"phase"`
	// Pending means that nothing could run the skill, so it waits for a connected agent.
	Pending bool `json:"pending"`
	// Source names the agent or model.
	Source string `json:"source"`
	// Path is the artifact's, from the project's folder, once it is saved.
	Path    string          `json:"path"`
	Text    string          `json:"content"`
	Tracks  []project.Track `json:"tracks"`
	Verify  project.Verify  `json:"verify,omitzero"`
	CostUSD *float64        `json:"cost_usd"`
	// Next is the command that usually follows in the project.
	Next string `json:"-"`
	// Failures says why models that were asked earlier gave nothing.
	Failures []string `json:"-"`
}

// Available reports whether there is an agent CLI or a model to run a skill.
func (r *Runner) Available() bool { return r.Agent != nil || len(r.Client.Models) > 0 }

func (r *Runner) report(step string) {
	if r.Report != nil {
		r.Report(step)
	}
}

// Draft runs a skill and returns its checked result, unsaved. With nothing to
// run it, the error is [llm.ErrNoModel].
func (r *Runner) Draft(ctx context.Context, req Request) (result Result, err error) {
	result = Result{Skill: req.Skill.Name, Tracks: []project.Track{}}
	prompt, err := r.prompt(ctx, req)
	if err != nil {
		return result, err
	}
	limits := r.Config.Work
	tooLong := fmt.Errorf("%s took longer than work.timeout, %s", req.Skill.Name, limits.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Timeout.Duration, tooLong)
	defer cancel()

	spent := &meter{limits: limits}
	client := llm.Client{Keys: r.Client.Keys}
	models := r.Client.Models
	if r.Agent != nil {
		reader, openErr := r.openReader(ctx, spent)
		if openErr != nil {
			return result, openErr
		}
		defer func() { err = errors.Join(err, reader.checkout.Remove(ctx)) }()
		models = []llm.Model{reader}
	}
	for _, model := range models {
		client.Models = append(client.Models, metered{model, spent, r.report})
	}

	var out skill.Output
	answer, err := client.Ask(ctx, llm.Request{
		System: req.Skill.Instructions + "\n\n" + systemPrompt, Prompt: prompt, Timeout: modelDeadline,
		Check: func(text string) (err error) {
			out, err = req.Skill.Parse(text, req.Project)
			return err
		},
	})
	if err != nil {
		return result, err
	}
	result.Source, result.Failures = answer.Source, answer.Failures
	result.CostUSD = spent.usd
	result.Text, result.Verify = out.Text, out.Verify
	result.Tracks = append(result.Tracks, out.Tracks...)
	return result, nil
}

// Run runs a skill and, in a project, saves its artifact and moves the phase.
// With nothing to run it, the request is left pending there. If only the saving
// fails, the result still has the text.
func (r *Runner) Run(ctx context.Context, req Request) (Result, error) {
	if req.Project != nil {
		if err := req.Project.Writable(); err != nil {
			return Result{}, err
		}
	}
	result, err := r.Draft(ctx, req)
	result.Pending = errors.Is(err, llm.ErrNoModel)
	switch {
	case result.Pending && req.Project == nil:
		return Result{}, fault.Input("model",
			"%s needs an agent CLI or a model, and there is no active project (`dojo init NAME`) to leave the request in. %s",
			req.Skill.Name, r.Client.Hint)
	case req.Project == nil || result.Text == "" && !result.Pending:
		return result, err
	case result.Pending:
		err = nil
	}
	var path string
	// What has been paid for is saved even after an interrupt.
	p, saveErr := r.Projects.Update(context.WithoutCancel(ctx), req.Project.ID, func(p *project.Project) (err error) {
		if result.Pending {
			return p.Request(req.Skill.Name, req.Args())
		}
		path, err = save(p, req, result, r.Projects.Now())
		return err
	})
	if saveErr != nil {
		return result, errors.Join(err, saveErr)
	}
	result.Project, result.Phase, result.Path = p.ID, p.Phase, path
	p, viewErr := r.Projects.View(context.WithoutCancel(ctx), p.ID)
	if viewErr == nil {
		result.Next = p.Next().Command
	}
	return result, errors.Join(err, viewErr)
}

// Args words the request for a connected agent.
func (req Request) Args() string {
	args := req.Text
	if req.Revise != "" {
		args += "\nRevise the last result: " + req.Revise
	}
	for _, file := range req.attached {
		args += "\nRead the file " + file
	}
	return strings.TrimSpace(args)
}

func save(p *project.Project, req Request, result Result, now time.Time) (string, error) {
	s, name := req.Skill, fileName(req, now)
	if req.Revise != "" {
		var err error
		if name, _, err = req.earlier(); err != nil {
			return "", err
		}
	}
	path, err := p.Save(s.Category, name, result.Text, s.Name)
	if err != nil {
		return "", err
	}
	switch {
	case s.Name == skill.Tracks:
		p.Verify = result.Verify
		err = p.SetTracks(result.Tracks)
	case s.Name == skill.Spec && (req.Revise == "" || path != name):
		err = p.AddSpec(specVersion(p, req.Text), path)
	}
	if err == nil && s.Phase != "" {
		err = p.SetPhase(s.Phase)
	}
	p.Finish(s.Name)
	return path, err
}

var versionName = lazy.New(`\bv\d+(\.\d+)*\b`)

// specVersion returns the version that a request names, or else the next number.
func specVersion(p *project.Project, request string) string {
	named := versionName.FindString(request)
	return cmp.Or(named, fmt.Sprintf("v%d", len(p.Specs)+1))
}

// fileName has the day, the skill and the first words of the request.
func fileName(req Request, now time.Time) string {
	if req.Skill.Name == skill.Tracks {
		return "tracks.md"
	}
	kind := req.Skill.Command
	if kind == "" || req.Skill.Name == skill.Prompt {
		kind = req.Skill.Name
	}
	topic := project.Slug(req.Text)
	if len(topic) > 60 {
		topic = strings.ToValidUTF8(topic[:60], "")
	}
	return strings.TrimRight(now.UTC().Format(time.DateOnly)+"_"+kind+"_"+topic, "_-.") + ".md"
}
