// Package dojo checks a git repository, has its problems fixed in worktrees of
// its own, and proves each fix with a referee. It also holds the thinking partner.
//
// It calls the same services as the dojo command, and shares that command's
// settings, trust, limits and tasks: what a program fixes shows in `dojo review`.
// It never prompts or prints, and needs git on the PATH.
//
// # Child processes
//
// So that no agent or test outlives the program, each runs under a keeper, which
// is the program's own executable started again. Importing this package is enough
// for that: the keeper takes over before main. Some other packages are initialised
// before it, with its own environment less the providers' keys, so keep work that
// cannot be done twice, such as opening a port, out of init functions.
package dojo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/gorule"
	"github.com/dojo/dojo/internal/sys/fault"
)

// Options are laid over dojo's settings files. The zero value is ready to use.
type Options struct {
	// Agent is "claude", "codex", "gemini", one defined in the settings, or "none".
	// If it is empty, dojo uses the configured one or one that the user has agreed
	// to in a terminal, and never spends on one that it merely finds.
	Agent string
	// Examiner is the agent that tests a request without seeing the change, or "none".
	// Model is the one that Agent uses. If either is empty, the settings decide.
	Examiner, Model string
	// Rules are checks of the program's own.
	Rules []Rule
	// Env is the whole environment, or nil for the process's. DOJO_HOME in it moves all of the
	// user's dojo files, which HOME and XDG_* in it do not. DOJO_TRUST=1 trusts the repository's commands.
	Env []string
	// Warn, if set, is told what is worth knowing but is no reason to stop.
	// It may be called from several goroutines at once.
	Warn func(string)
}

func (o Options) app(dir string) *app.App {
	a := &app.App{Dir: dir, Env: slices.Clone(o.Env), Now: time.Now, Warn: o.Warn}
	if o.Env == nil {
		a.Env = os.Environ()
	}
	if o.Warn == nil {
		a.Warn = func(string) {}
	}
	return a
}

// A Repository is a git repository as dojo sees it. It is safe for concurrent use,
// by other processes too, and holds nothing between calls, so it needs no closing.
type Repository struct {
	template *app.App
	agents   app.AgentFlags
}

// Open returns the repository that holds dir, after checking its settings and opts. It writes nothing.
func Open(ctx context.Context, dir string, opts Options) (*Repository, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, public(ctx, err)
	}
	r := &Repository{
		template: opts.app(dir),
		agents:   app.AgentFlags{Agent: opts.Agent, Examiner: opts.Examiner, Model: opts.Model},
	}
	for _, own := range opts.Rules {
		rule, err := gorule.New(own.spec())
		if err != nil {
			return nil, public(ctx, err)
		}
		if _, unknown := app.Types([]string{rule.Type}, check.TypesOf(r.template.ExtraRules)...); unknown == nil {
			return nil, public(ctx, fault.Input("rule", "the type %s is taken: give the rule another", rule.Type))
		}
		r.template.ExtraRules = append(r.template.ExtraRules, rule)
	}
	// A call that does nothing still reads the settings, and checks the names of the agents.
	if err := r.use(ctx, func(*app.Repository, *agent.Chooser) error { return nil }); err != nil {
		return nil, err
	}
	return r, nil
}

// use gives one call its own services, under the settings as they now are.
func (r *Repository) use(ctx context.Context, call func(*app.Repository, *agent.Chooser) error) (err error) {
	a := r.template.Fresh()
	defer func() { err = public(ctx, errors.Join(err, a.Close(ctx))) }()
	repo, err := a.Repository(ctx)
	if err != nil {
		return err
	}
	chooser, err := a.Chooser(ctx, r.agents, nil)
	if err != nil {
		return err
	}
	return call(repo, chooser)
}
