package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/lab/warm"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Repository is the clone that dojo is run in.
type Repository struct {
	Git        *git.Repo
	Workspaces *workspace.Manager
	Trust      trust.Store
	// Plan is what `dojo setup` would propose.
	Plan setup.Plan
	// BadTasks says why the tasks cannot be read, if they cannot.
	BadTasks error
}

func (s Subject) repository(ctx context.Context) []Check {
	return slices.Concat([]Check{s.Repository.clone(ctx), s.commands()}, s.programs(), []Check{s.checkouts()})
}

func (r Repository) clone(ctx context.Context) Check {
	const name = "repository"
	if r.BadTasks != nil {
		problem, fix, _ := strings.Cut(r.BadTasks.Error(), "\n")
		return Check{name, Missing, problem, fix}
	}
	if head, err := r.Git.Resolve(ctx, "HEAD"); err != nil || head == "" {
		return Check{name, Missing, "there is no commit to start from", "make one with `git commit`"}
	}
	if r.Git.CheckIdentity(ctx) != nil {
		return Check{name, Missing, "git does not know who you are", "set user.name and user.email with `git config --global`"}
	}
	if r.Git.Shallow {
		return Check{name, Warning, "this is a shallow clone, so the rules that read history are skipped", "git fetch --unshallow"}
	}
	return Check{name, OK, r.Git.Root, ""}
}

func (s Subject) commands() Check {
	const name = "commands"
	switch commands := s.Config.Verify.Commands; {
	case !s.Repository.Trust.Trusted(s.Config.Commands):
		return Check{name, Missing, "those in " + config.RepoFile + " are not trusted", "dojo trust"}
	case len(commands) == 0:
		return Check{name, Warning, "there are no verify commands, so no change is tested", s.Repository.howToAddCommands()}
	default:
		return Check{name, OK, strings.Join(commands, "; "), ""}
	}
}

// howToAddCommands names `dojo setup` alone only if that would find a test command.
func (r Repository) howToAddCommands() string {
	if r.Plan.HasTests() {
		return "dojo setup"
	}
	return "put your test command under [verify] in " + config.RepoFile + ", then dojo setup"
}

// programs looks for those that the verify commands need or, if there are none, that the proposed ones would.
func (s Subject) programs() (checks []Check) {
	verify := s.Config.Verify
	if len(verify.Commands) == 0 {
		verify = s.Repository.Plan.Verify()
	}
	env := s.Toolchains.Isolate(s.Env, s.Repository.Git.Root, "/no-checkout")
	for _, program := range setup.Programs(verify, s.Toolchains) {
		path, err := proc.LookPath(program, env)
		switch {
		case err == nil:
			checks = append(checks, Check{program, OK, path, ""})
		case s.Env.Has(program):
			const fix = "install it with verify.setup, and call it by its path in the checkout"
			checks = append(checks, Check{program, Missing, "it is installed only in your working tree, which no checkout uses", fix})
		default:
			checks = append(checks, Check{program, Missing, "it is not on the PATH", s.Toolchains.Remedy(program)})
		}
	}
	return checks
}

func (s Subject) checkouts() Check {
	const name = "checkouts"
	const move = "set XDG_STATE_HOME to a folder of yours on another disk, with no space or hidden folder in its path"
	places, err := s.Repository.Workspaces.Places()
	if err != nil {
		return Check{name, Missing, err.Error(), move}
	}
	kept := s.Repository.Workspaces.Warm()
	detail := fmt.Sprintf("in %s: %d kept between runs, with %s of at most %s",
		places.Checkouts, len(kept), display.Bytes(workspace.Size(kept)), display.Bytes(lab.Bytes(s.Config.Work.WarmGB)))
	switch {
	case places.Flaw != "":
		detail += ". Tests that mind their path may fail there, since " + places.Flaw
		return Check{name, Warning, detail, "mend that folder, or " + move}
	case !warm.SeesReads(places.Checkouts):
		detail += ". That disk does not record reads, so any change installs again"
		return Check{name, Warning, detail, "mount it with relatime, or " + move}
	}
	return Check{name, OK, detail, ""}
}
