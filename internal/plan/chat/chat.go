// Package chat answers the /dojo commands of a chat in Markdown. It starts no
// agent and runs no command: a skill is left pending for the chat's own agent.
package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/workflow"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/think"
)

// A Router takes what follows /dojo in a message.
type Router struct {
	Projects project.Store
	Init     func(ctx context.Context, name, description, session string) (*project.Project, error)
	// Partner must have no agent CLI among its models.
	Partner think.Partner
	// Conversation tells this chat from others, since each goes on with its own thinking session.
	Conversation string
}

// A Reply is the answer to a message.
type Reply struct {
	// Text is Markdown.
	Text string `json:"text"`
	// ContinueAgent says that a skill now waits in Project for the agent's turn.
	ContinueAgent bool   `json:"continueAgent"`
	Project       string `json:"project"`
}

// Route carries out a command. Its reply also words the error, if there is one.
func (r Router) Route(ctx context.Context, message string) (Reply, error) {
	reply, err := r.route(ctx, message)
	if err != nil {
		// A worksheet stands in for a model that fails, and is worth showing beside the failure.
		reply = Reply{Text: strings.TrimSpace(Failure(err).Text + "\n\n" + reply.Text)}
	}
	return reply, err
}

func (r Router) route(ctx context.Context, message string) (Reply, error) {
	if err := project.CheckText("the message", message); err != nil {
		return Reply{}, err
	}
	command, text := firstWord(plaintext.Trim(message))
	if command == "/dojo" {
		command, text = firstWord(text)
	}
	handle := handlerOf(strings.ToLower(command))
	switch {
	case handle == nil:
		return Reply{}, fault.Input("usage", "there is no command %.80q: `/dojo help` lists them", command)
	case isFlag("help")(text):
		// A skill would take --help for its request, and start a turn that the user pays for.
		handle = Router.help
	}
	return handle(r, ctx, text)
}

// A handler takes the text that follows its command.
type handler func(Router, context.Context, string) (Reply, error)

// handlerOf returns nil for a command that chat lacks.
func handlerOf(command string) handler {
	switch command {
	case "", "help", "--help":
		return Router.help
	case "scout", "spec", "tracks", "commission", "retro":
		return func(r Router, ctx context.Context, text string) (Reply, error) { return r.request(ctx, command, text) }
	}
	return map[string]handler{
		"init": Router.create, "switch": Router.switchTo, "status": Router.status, "list": Router.list, "archive": Router.archive,
		"skills": Router.skills, "run": Router.run, "think": Router.think,
	}[command]
}

func (Router) help(context.Context, string) (Reply, error) { return render("help", page{}) }

func (Router) skills(context.Context, string) (Reply, error) {
	return render("skills", page{Skills: skill.All()})
}

func (r Router) create(ctx context.Context, text string) (Reply, error) {
	name, flags := parseFlags(text, "desc", "from")
	p, err := r.Init(ctx, name, project.Line(flags.text("desc")), flags.text("from"))
	return renderProject("init", p, err)
}

func (r Router) switchTo(ctx context.Context, text string) (Reply, error) {
	p, err := r.Projects.Switch(ctx, strings.TrimPrefix(project.Line(text), "@"))
	return renderProject("switch", p, err)
}

func (r Router) run(ctx context.Context, text string) (Reply, error) {
	name, text := firstWord(text)
	if name == "" {
		return Reply{}, fault.Input("usage", "name the skill to run: `/dojo skills` lists them")
	}
	return r.request(ctx, name, text)
}

func (r Router) status(ctx context.Context, text string) (Reply, error) {
	id, rest, err := r.Projects.Mention(strings.Fields(text))
	if err != nil {
		return Reply{}, err
	}
	if len(rest) > 0 {
		return Reply{}, fault.Input("usage", "status takes only a project, as in `/dojo status @tide-tables`")
	}
	p, err := r.Projects.View(ctx, id)
	return renderProject("status", p, err)
}

func (r Router) list(_ context.Context, text string) (Reply, error) {
	args := strings.Fields(text)
	all := slices.ContainsFunc(args, isFlag("all"))
	if len(slices.DeleteFunc(args, isFlag("all"))) > 0 {
		return Reply{}, fault.Input("usage", "list takes only `--all`")
	}
	listing, err := r.Projects.List(all)
	if err != nil {
		return Reply{}, err
	}
	p := page{Projects: listing.Projects}
	if listing.Active != nil {
		p.Active = *listing.Active
	}
	return render("list", p)
}

func (r Router) archive(ctx context.Context, text string) (Reply, error) {
	args := strings.Fields(text)
	undo := slices.ContainsFunc(args, isFlag("undo"))
	name := strings.Join(slices.DeleteFunc(args, isFlag("undo")), " ")
	meta, err := r.Projects.Archive(ctx, strings.TrimPrefix(name, "@"), !undo)
	return renderProject("archive", &project.Project{Meta: meta, State: project.State{ID: meta.ID}}, err)
}

func (r Router) request(ctx context.Context, name, text string) (Reply, error) {
	s, err := skill.Find(name)
	if err != nil {
		return Reply{}, err
	}
	id, _, err := r.Projects.Mention(strings.Fields(text))
	if err != nil {
		return Reply{}, err
	}
	if id != "" {
		text = without(text, "@"+id)
	}
	text, flags := parseFlags(text, "revise")
	args := workflow.Request{Text: unquote(text), Revise: flags.text("revise")}.Args()
	p, err := r.Projects.Update(ctx, id, func(p *project.Project) error { return p.Request(s.Name, args) })
	reply, err := renderProject("requested", p, err)
	reply.ContinueAgent = true
	return reply, err
}
