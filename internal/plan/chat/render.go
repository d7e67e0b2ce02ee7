package chat

import (
	_ "embed"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/think"
)

//go:embed replies.md.tmpl
var replies string

// A page is what a reply's template is filled from.
type page struct {
	*project.Project
	Projects []project.Metadata
	Active   string
	Skills   []skill.Skill
	Thought  think.Reply
}

// NextInChat reports whether chat can take the project's next step. Its commission writes prompts, and makes no tasks.
func (p page) NextInChat() bool {
	_, args := firstWord(p.Next().Command)
	name, _ := firstWord(args)
	return handlerOf(name) != nil && (name != "commission" || p.Phase == project.Decomposing && !p.Commissioned())
}

func render(name string, p page) (Reply, error) {
	funcs := template.FuncMap{"text": escape, "date": project.Date, "join": strings.Join, "mark": mark, "code": code}
	var text strings.Builder
	err := template.Must(template.New("").Funcs(funcs).Parse(replies)).ExecuteTemplate(&text, name, p)
	reply := Reply{Text: strings.TrimSpace(text.String())}
	if p.Project != nil {
		reply.Project = p.ID
	}
	return reply, err
}

func renderProject(name string, p *project.Project, err error) (Reply, error) {
	if err != nil {
		return Reply{}, err
	}
	return render(name, page{Project: p})
}

// quotedCommand matches one of dojo's own commands in escaped text. Only those stay code.
var quotedCommand = lazy.New("\\\\`/?dojo [\\w @-]+\\\\`")

// Failure words an error for chat, where commands begin with a slash. One that chat lacks is left to the terminal.
func Failure(err error) Reply {
	return Reply{Text: "**Not done:** " + quotedCommand.ReplaceAllStringFunc(escape(err.Error()), func(quoted string) string {
		line := strings.Trim(quoted, "\\`/")
		if name, _ := firstWord(strings.TrimPrefix(line, "dojo")); handlerOf(name) == nil {
			return "`" + line + "` (in a terminal)"
		}
		return "`/" + line + "`"
	})}
}

// escape keeps text on one line, and from being read as Markdown or HTML.
func escape(text string) string {
	var out strings.Builder
	for _, r := range display.Drop(project.Line(text)) {
		if strings.ContainsRune("\\`*_[]<>|&~#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// code makes text fit to stand between backticks.
func code(text string) string { return strings.ReplaceAll(project.Line(text), "`", "'") }

func mark(phase project.Phase) string {
	switch phase {
	case project.Initialized:
		return "[ ]"
	case project.Implementing:
		return "[>]"
	case project.Retrospective:
		return "[*]"
	default:
		return "[~]"
	}
}
