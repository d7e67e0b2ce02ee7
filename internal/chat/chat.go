// Package chat answers the project commands of a chat in Markdown. It starts no
// agent and runs no command: a skill is left pending for the chat's own agent.
package chat

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/fault"
	"github.com/dojo/dojo/internal/project"
	"github.com/dojo/dojo/internal/skill"
	"github.com/dojo/dojo/internal/workflow"
)

// A Router takes what follows /dojo in a message.
type Router struct {
	Projects project.Store
	Init     func(ctx context.Context, name, description, session string) (*project.Project, error)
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
		return Failure(err), err
	}
	return reply, nil
}

func (r Router) route(ctx context.Context, message string) (Reply, error) {
	if err := project.CheckText("the message", message); err != nil {
		return Reply{}, err
	}
	words := strings.Fields(strings.TrimPrefix(message, "\ufeff"))
	if len(words) > 0 && words[0] == "/dojo" {
		words = words[1:]
	}
	if len(words) == 0 {
		words = []string{"help"}
	}
	switch command, args := strings.ToLower(words[0]), words[1:]; command {
	case "help":
		return render("help", page{})
	case "skills":
		return render("skills", page{Skills: skill.All()})
	case "init":
		args, values := options(args, "desc", "from")
		p, err := r.Init(ctx, strings.Join(args, " "), values["desc"], values["from"])
		return about("init", p, err)
	case "switch":
		p, err := r.Projects.Switch(ctx, strings.TrimPrefix(strings.Join(args, " "), "@"))
		return about("switch", p, err)
	case "status":
		return r.status(ctx, args)
	case "list":
		return r.list(args)
	case "archive":
		return r.archive(ctx, args)
	case "scout", "spec", "tracks", "commission", "retro":
		return r.request(ctx, command, args)
	case "run":
		if len(args) == 0 {
			return Reply{}, fault.Input("usage", "name the skill to run: `/dojo skills` lists them")
		}
		return r.request(ctx, args[0], args[1:])
	default:
		return Reply{}, fault.Input("usage", "there is no command %.80q: `/dojo help` lists them", command)
	}
}

func (r Router) status(ctx context.Context, args []string) (Reply, error) {
	id, rest, err := r.Projects.Mention(args)
	if err != nil {
		return Reply{}, err
	} else if len(rest) > 0 {
		return Reply{}, fault.Input("usage", "status takes only a project, as in `/dojo status @tide-tables`")
	}
	p, err := r.Projects.View(ctx, id)
	return about("status", p, err)
}

func (r Router) list(args []string) (Reply, error) {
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

func (r Router) archive(ctx context.Context, args []string) (Reply, error) {
	undo := slices.ContainsFunc(args, isFlag("undo"))
	name := strings.Join(slices.DeleteFunc(args, isFlag("undo")), " ")
	meta, err := r.Projects.Archive(ctx, strings.TrimPrefix(name, "@"), !undo)
	return about("archive", &project.Project{Meta: meta, State: project.State{ID: meta.ID}}, err)
}

func (r Router) request(ctx context.Context, name string, args []string) (Reply, error) {
	s, err := skill.Find(name)
	if err != nil {
		return Reply{}, err
	}
	id, args, err := r.Projects.Mention(args)
	if err != nil {
		return Reply{}, err
	}
	args, values := options(args, "revise")
	text := workflow.Request{Text: unquote(args), Revise: values["revise"]}.Args()
	p, err := r.Projects.Update(ctx, id, func(p *project.Project) error { return p.Request(s.Name, text) })
	reply, err := about("requested", p, err)
	reply.ContinueAgent = true
	return reply, err
}

// isFlag also knows the dash that a phone makes of two hyphens.
func isFlag(name string) func(string) bool {
	return func(word string) bool { return word == "--"+name || word == "—"+name }
}

// options gives each named flag the words up to the next one, and returns the words before the first.
func options(words []string, names ...string) (before []string, values map[string]string) {
	values = map[string]string{}
	for i, word := range slices.Backward(words) {
		if at := slices.IndexFunc(names, func(name string) bool { return isFlag(name)(word) }); at >= 0 {
			values[names[at]], words = unquote(words[i+1:]), words[:i]
		}
	}
	return words, values
}

// unquote joins words, without the one pair of quotation marks that may enclose them all.
func unquote(words []string) string {
	text := []rune(strings.Join(words, " "))
	quote := func(r rune) bool { return strings.ContainsRune(`"“”`, r) }
	if n := len(text); n > 1 && quote(text[0]) && quote(text[n-1]) && !slices.ContainsFunc(text[1:n-1], quote) {
		text = text[1 : n-1]
	}
	return string(text)
}
