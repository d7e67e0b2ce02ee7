package workflow

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

const (
	// MaxContext is the size in bytes of the most context, or the longest earlier result, that a skill is given.
	MaxContext = 256 << 10
	maxScout   = 16 << 10
	maxFiles   = 8 << 10
)

var (
	//go:embed prompts/system.md
	systemPrompt string
	//go:embed prompts/request.md.tmpl
	requestTemplate string
)

// A briefing is what the prompt's template is filled from.
type briefing struct {
	Request
	Brief, Scout, Earlier, Lessons, Files string
	Verify                                []string
}

func (r *Runner) prompt(ctx context.Context, req Request) (string, error) {
	if err := project.CheckText("the request", req.Text, req.Revise); err != nil {
		return "", err
	}
	if req.Project == nil && strings.TrimSpace(req.Text+req.Context+req.Revise) == "" {
		return "", fault.Input("usage", "with no project, %s needs to be told what to work on", req.Skill.Name)
	}
	b := briefing{Request: req, Verify: r.Config.Verify.Commands}
	if err := errors.Join(b.readProject(), r.readRepository(ctx, &b)); err != nil {
		return "", err
	}
	if size := max(len(req.Context), len(b.Earlier)); size > MaxContext {
		return "", fault.Input("limit", "%s would have to read %d bytes at once, and the limit is %d",
			req.Skill.Name, size, MaxContext)
	}
	var prompt strings.Builder
	err := template.Must(template.New("request").Parse(requestTemplate)).Execute(&prompt, b)
	return strings.TrimSpace(prompt.String()), err
}

func (b *briefing) readProject() (err error) {
	if b.Revise != "" {
		if _, b.Earlier, err = b.earlier(); err != nil {
			return err
		}
	}
	if b.Project == nil {
		return nil
	}
	revisesSpec := b.Skill.Name == skill.Spec && b.Revise != ""
	b.Brief, err = b.Project.Brief(b.Skill.Name != skill.Scout && !revisesSpec)
	if err != nil || b.Skill.Name != skill.Spec {
		return err
	}
	_, scout, err := b.Project.Latest(project.Scouts, "")
	b.Scout = project.Clip(scout, maxScout)
	return err
}

func (r *Runner) readRepository(ctx context.Context, b *briefing) (err error) {
	if r.Repo == nil {
		return nil
	}
	if b.Lessons, err = r.Projects.Lessons(r.Repo); err != nil {
		return err
	}
	if r.Agent != nil {
		return nil // an agent can list the files itself
	}
	files, err := r.Repo.List(ctx, "ls-files", "-z")
	b.Files = project.Clip(strings.Join(files, "\n"), maxFiles)
	return err
}

// Attach adds a text file to the context.
func (req *Request) Attach(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fault.Input("usage", "cannot give the skill that file: %w", err)
	}
	defer f.Close()
	content, err := plaintext.Read(f, MaxContext)
	switch {
	case errors.Is(err, plaintext.ErrTooLarge) || len(req.Context)+len(content) > MaxContext:
		return fault.Input("limit", "with %s, the skill's files pass the limit of %d bytes", path, MaxContext)
	case err != nil:
		return fault.Input("usage", "cannot give the skill %s: %w", path, err)
	}
	text := strings.TrimSpace(plaintext.Normalize(string(content)))
	req.Context += fmt.Sprintf("\n<file name=%q>\n%s\n</file>", filepath.Base(path), text)
	req.attached = append(req.attached, path)
	return nil
}

// earlier returns the result that is to be revised, with any edits that the user has made to it.
func (req Request) earlier() (path, text string, err error) {
	// The author matters only in the folder that three skills share. Elsewhere the original plugin records a wrong one.
	var author string
	if req.Skill.Category == project.Other {
		author = req.Skill.Name
	}
	if req.Project != nil {
		path, text, err = req.Project.Latest(req.Skill.Category, author)
	}
	if path == "" && err == nil {
		err = fault.Input("usage", "there is no saved result of %s to revise: run it without --revise first", req.Skill.Name)
	}
	return path, text, err
}
