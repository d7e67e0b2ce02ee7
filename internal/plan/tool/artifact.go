package tool

import (
	"context"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/sys/fault"
)

type saveInput struct {
	Filename  string           `json:"filename" jsonschema:"with no folder, like v1.0_spec.md"`
	Content   string           `json:"content"`
	OutputDir project.Category `json:"outputDir"`
	target
}

type saveResult struct {
	Saved bool   `json:"saved"`
	Path  string `json:"path"`
}

func (t projects) saveArtifact(ctx context.Context, in saveInput) (out saveResult, err error) {
	if in.Content == "" {
		return out, fault.Input("usage", "an artifact needs content")
	}
	_, err = t.store.Update(ctx, in.ProjectID, func(p *project.Project) (err error) {
		out.Path, err = p.Save(in.OutputDir, in.Filename, in.Content, skill.Author(p, in.OutputDir))
		return err
	})
	out.Saved = err == nil
	return out, err
}

type readInput struct {
	Path string `json:"path" jsonschema:"category/filename, or a file name alone"`
	target
}

type readResult struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (t projects) readArtifact(_ context.Context, in readInput) (out readResult, _ error) {
	p, err := t.store.Get(in.ProjectID)
	if err == nil {
		out.Path, out.Content, err = p.Read(in.Path)
	}
	return out, err
}
