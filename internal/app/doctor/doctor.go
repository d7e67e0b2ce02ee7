// Package doctor says what dojo needs on a machine, what it found there, and the fix for each gap.
package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// A Status says how serious a finding is.
type Status string

// The statuses. With a warning dojo works, but does less than it could.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Missing Status = "missing"
)

// A Check is what was found of one thing that dojo needs.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

// A Report is all that was found.
type Report struct {
	// OK means that nothing is missing.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
	Next   string  `json:"next"`
}

// A Subject is what there is to examine.
type Subject struct {
	Env        toolchain.Environment
	Toolchains toolchain.Set
	// Config is the settings, unless BadConfig says why they cannot be read.
	Config    config.Config
	BadConfig error
	Agents    []agent.Provider
	// Repository is nil if NoRepository says why there is none.
	Repository   *Repository
	NoRepository error
}

// Examine looks at a subject. It runs none of a repository's commands, and asks no model.
func Examine(ctx context.Context, s Subject) Report {
	git := s.git(ctx)
	checks := []Check{git}
	switch {
	case git.Status == Missing:
	case s.BadConfig != nil:
		checks = append(checks, Check{"settings", Missing, s.BadConfig.Error(), "mend that"})
	case s.Repository == nil:
		checks = append(checks, Check{"repository", Warning, s.NoRepository.Error(), "run `dojo doctor` in one, to see what it needs"})
	default:
		checks = append(checks, s.repository(ctx)...)
	}
	if s.BadConfig == nil {
		checks = append(checks, s.agent(), s.confinement())
	}
	checks = append(checks, parsers())

	report := Report{OK: true, Checks: checks, Next: "dojo work"}
	switch {
	case slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Missing }):
		report.OK, report.Next = false, "mend what is missing, then dojo doctor"
	case s.Repository == nil:
		report.Next = "dojo demo"
	case len(s.Config.Verify.Commands) == 0:
		report.Next = s.Repository.howToAddCommands()
	}
	return report
}

func (s Subject) git(ctx context.Context) Check {
	const fix = "install git 2.38 or later from https://git-scm.com"
	path, err := proc.LookPath("git", s.Env)
	if err != nil {
		return Check{"git", Missing, "it is not on the PATH", fix}
	}
	cmd := exec.CommandContext(ctx, path, "version")
	cmd.Env = s.Env
	output, err := cmd.Output()
	if err != nil {
		return Check{"git", Missing, fmt.Sprintf("%s does not run: %v", path, err), fix}
	}
	version := strings.TrimSpace(string(output))
	if gitTooOld(version) {
		return Check{"git", Missing, version + " is too old", fix}
	}
	return Check{"git", OK, version, ""}
}

// gitTooOld reads what `git version` prints. A version that it cannot read passes.
func gitTooOld(version string) bool {
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil {
		return false
	}
	return major < 2 || major == 2 && minor < 38
}

func (s Subject) agent() Check {
	var ready, fixes []string
	for _, p := range s.Agents {
		if p.Name == s.Config.Work.Agent && !p.LoggedIn {
			return Check{"agent", Missing, "work.agent is " + p.Name + ", which cannot run", p.Fix}
		}
		if p.LoggedIn {
			ready = append(ready, p.Name)
		} else if p.Found {
			fixes = append(fixes, p.Fix)
		}
	}
	if len(ready) > 0 {
		return Check{"agent", OK, strings.Join(ready, ", "), ""}
	}
	fixes = append(fixes, "install and log in to one that `dojo agents` lists")
	return Check{"agent", Warning, "no agent CLI is ready, so only built-in fixes can be made", fixes[0]}
}

func (s Subject) confinement() Check {
	const name, open = "confinement", ": agents and commands can read, write and reach whatever you can"
	const allowNamespaces = "allow unprivileged user namespaces: on Ubuntu, `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
	if !s.Config.Work.Confine {
		return Check{name, Warning, "work.confine is off" + open, "remove that line from your config.toml"}
	}
	switch support := proc.Confinement(); support.Mechanism {
	case sandbox.None:
		return Check{name, Warning, support.String() + open, allowNamespaces + ". Or run dojo in a virtual machine"}
	case sandbox.Landlock:
		return Check{name, Warning, support.String() + ", for want of " + support.Shortfall, allowNamespaces}
	default:
		return Check{name, OK, support.String(), ""}
	}
}

func parsers() Check {
	if _, _, err := syntax.Definitions("any.py", nil); err != nil {
		const fix = "install a C compiler, and build dojo again with CGO_ENABLED=1"
		return Check{"parsers", Warning, "this build can parse only Go, so what needs a parser is skipped in other languages", fix}
	}
	return Check{"parsers", OK, "this build has them all", ""}
}
