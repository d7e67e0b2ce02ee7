// Package skill holds the eight skills, in the Agent Skills format, and knows
// what each must yield and where a project keeps it.
package skill

import (
	"embed"
	"fmt"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/sys/fault"
)

//go:embed skills project.md.tmpl
var files embed.FS

// The names of the skills.
const (
	Scout     = "strategic-scout"
	Spec      = "release-specification"
	Tracks    = "parallel-tracks"
	Prompt    = "implementation-prompt"
	Retro     = "retrospective"
	Ingestion = "context-ingestion"
	Checklist = "pre-implementation-checklist"
	Handoff   = "handoff-protocol"
)

// A Skill is a set of instructions that yields one document.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Command is the skill's own dojo command, and Phase the one it leads to. Three skills have neither.
	Command  string           `json:"command"`
	Phase    project.Phase    `json:"phase"`
	Category project.Category `json:"outputDir"`
	// Instructions say how to write the document, and nothing of saving it.
	Instructions string `json:"-"`

	source string
}

// All returns the skills in the order of the workflow.
func All() []Skill {
	var all []Skill
	for _, name := range []string{Scout, Spec, Tracks, Prompt, Retro, Ingestion, Checklist, Handoff} {
		all = append(all, load(name))
	}
	return all
}

func load(name string) Skill {
	source, err := files.ReadFile("skills/" + name + "/SKILL.md")
	front, body, _ := strings.Cut(string(source), "\n---\n")
	var header struct {
		Name, Description string
		Metadata          map[string]string
	}
	if err == nil {
		err = yaml.Unmarshal([]byte(front), &header)
	}
	if err != nil {
		panic(fmt.Sprintf("the embedded skill %s: %v", name, err))
	}
	return Skill{
		Name: header.Name, Description: header.Description, Command: header.Metadata["dojo-command"],
		Phase: project.Phase(header.Metadata["dojo-phase"]), Category: project.Category(header.Metadata["dojo-folder"]),
		Instructions: strings.TrimSpace(body), source: string(source),
	}
}

// Find returns the skill with this name or command, in any letter case.
func Find(name string) (Skill, error) {
	var names []string
	for _, s := range All() {
		isCommand := s.Command != "" && strings.EqualFold(name, s.Command)
		if isCommand || strings.EqualFold(name, s.Name) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Skill{}, fault.Input("skill", "there is no skill %.80q: choose from %s", name, strings.Join(names, ", "))
}

// Purpose is the description for a person. It lacks the sentence that tells a model when to use the skill.
func (s Skill) Purpose() string {
	purpose, _, _ := strings.Cut(s.Description, " Use ")
	return purpose
}

// File returns the whole SKILL.md, which also tells a connected agent how to use the project tools.
func (s Skill) File() (string, error) {
	var ending strings.Builder
	err := template.Must(template.ParseFS(files, "project.md.tmpl")).Execute(&ending, s)
	return s.source + ending.String(), err
}

// Guide returns [Skill.File] without its front matter, for a prompt.
func (s Skill) Guide() (string, error) {
	file, err := s.File()
	_, body, _ := strings.Cut(file, "\n---\n")
	return strings.TrimSpace(body), err
}

// Author names the skill behind an artifact that a connected agent saves in p, or "unknown".
func Author(p *project.Project, category project.Category) string {
	author := "unknown"
	for _, s := range All() {
		// The skills with no command share a folder, so only a request tells them apart.
		requested := p.Pending != nil && p.Pending.Skill == s.Name
		if s.Category == category && (s.Command != "" || requested) {
			author = s.Name
		}
	}
	return author
}
