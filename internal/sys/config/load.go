package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// MaxFileSize is the size in bytes of the largest settings file that dojo reads.
const MaxFileSize = 1 << 20

// A File is the text of a settings file, and its name in messages.
type File struct {
	Name    string
	Content []byte
}

// Read reads a settings file through open. One that does not exist is empty.
func Read(open func(string) (*os.File, error), name string) (File, error) {
	f, err := open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Name: name}, nil
	} else if err != nil {
		return File{}, fault.Input("config", "cannot read the settings: %w", err)
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if err != nil {
		return File{}, fault.Input("config", "cannot read the settings: %w", err)
	}
	return File{name, content}, nil
}

// Load combines the user's settings with the repository's.
func Load(user, repo File) (Config, error) {
	cfg := Default()
	if err := user.decode(&cfg); err != nil {
		return Config{}, err
	}
	if cfg.ProjectsDir != "" {
		return Config{}, fault.Input("config", "%s: projects_dir belongs in a repository's %s", user.Name, RepoFile)
	}
	own := Default()
	if err := repo.decode(&own); err != nil {
		return Config{}, err
	}
	if own.Models != nil || own.Prices != nil {
		const misplaced = "%s: a repository cannot name a model or its price: move [[models]] and [prices] to your own %s"
		return Config{}, fault.Input("config", misplaced, repo.Name, user.Name)
	}
	if own.Forges != nil {
		const misplaced = "%s: a repository cannot say where your tokens go: move [forges] to your own %s"
		return Config{}, fault.Input("config", misplaced, repo.Name, user.Name)
	}
	// Decoding reuses a slice's memory, so the user's lists are copied before the repository's are laid over them.
	granted := cfg.Work
	granted.Readable, granted.Writable = slices.Clone(granted.Readable), slices.Clone(granted.Writable)
	granted.Fallback, granted.Notify = slices.Clone(granted.Fallback), slices.Clone(granted.Notify)
	if err := repo.decode(&cfg); err != nil {
		return Config{}, err
	}

	for _, key := range cfg.Work.restrain(granted, granted) {
		cfg.Warnings = append(cfg.Warnings,
			fmt.Sprintf("%s: work.%s is ignored, since only your own %s can loosen it", repo.Name, key, user.Name))
	}
	cfg.Work.Cast, cfg.Suggested = own.castUnder(granted.Cast)

	// Decoded over "no limit", the user's file gives the ceiling on each limit.
	ceiling := Config{Work: unlimited()}
	if err := user.decode(&ceiling); err != nil {
		return Config{}, err
	}
	cfg.Commands, cfg.Ceiling = own.commands(), ceiling.Work
	return cfg, nil
}

// castUnder divides a repository's choice of agents into what is in force, given the user's own choice, and what needs their consent.
func (c Config) castUnder(users Cast) (inForce, suggested Cast) {
	// To trust a program of the repository's own is to consent to it, unless the user has chosen another agent.
	agreed := func(name string) bool { return name == users.Agent || users.Agent == "" && c.Agents[name].HasProgram() }
	choose := func(name, theirs string) (inForce, suggested string) {
		switch {
		case name == "" || name == theirs:
			return theirs, ""
		case name == "none" || agreed(name) && theirs != "none":
			return name, ""
		}
		return theirs, name
	}
	inForce.Agent, suggested.Agent = choose(c.Work.Agent, users.Agent)
	inForce.Examiner, suggested.Examiner = choose(c.Work.Examiner, users.Examiner)
	if users.Examiner == "none" {
		suggested.Examiner = ""
	}
	inForce.Fallback = users.Fallback
	for _, name := range c.Work.Fallback {
		switch {
		case slices.Contains(inForce.Fallback, name):
		case agreed(name):
			inForce.Fallback = append(inForce.Fallback, name)
		default:
			suggested.Fallback = append(suggested.Fallback, name)
		}
	}
	return inForce, suggested
}

// Under returns the settings with the limits of a run that another machine
// began. Those cannot pass the limits that the user has set.
// It also returns the keys that were overruled.
func (c Config) Under(run Work) (Config, []string) {
	own := c.Work
	c.Work = run
	c.Work.WarmGB, c.Work.Readable, c.Work.Notify = own.WarmGB, own.Readable, own.Notify
	overruled := c.Work.restrain(c.Ceiling, own)
	c.Work.Cast, c.Work.Heartbeat, c.Work.Confine, c.Work.Web = own.Cast, own.Heartbeat, own.Confine, own.Web
	return c, overruled
}

func unlimited() Work {
	forever := Duration{math.MaxInt64}
	return Work{
		Retries: math.MaxInt, Timeout: forever, IdleTimeout: forever,
		BudgetUSDPerTask: math.MaxFloat64, BudgetUSDPerDay: math.MaxFloat64,
		TokensPerTask: math.MaxInt64, TokensPerDay: math.MaxInt64,
		MaxConcurrentAgents: math.MaxInt, MaxPendingNoAgent: math.MaxInt,
		MaxPerModuleHour: math.MaxInt, MaxUnreviewed: math.MaxInt,
	}
}

// restrain takes back whatever goes past the user's limits or privileges, and
// returns the keys concerned.
func (w *Work) restrain(ceiling, granted Work) []string {
	overruled := map[string]bool{
		"retries":               lower(&w.Retries, ceiling.Retries),
		"timeout":               lower(&w.Timeout.Duration, ceiling.Timeout.Duration),
		"idle_timeout":          lower(&w.IdleTimeout.Duration, ceiling.IdleTimeout.Duration),
		"budget_usd_per_task":   lower(&w.BudgetUSDPerTask, ceiling.BudgetUSDPerTask),
		"budget_usd_per_day":    lower(&w.BudgetUSDPerDay, ceiling.BudgetUSDPerDay),
		"tokens_per_task":       lower(&w.TokensPerTask, ceiling.TokensPerTask),
		"tokens_per_day":        lower(&w.TokensPerDay, ceiling.TokensPerDay),
		"max_concurrent_agents": lower(&w.MaxConcurrentAgents, ceiling.MaxConcurrentAgents),
		"max_pending_no_agent":  lower(&w.MaxPendingNoAgent, ceiling.MaxPendingNoAgent),
		"max_per_module_hour":   lower(&w.MaxPerModuleHour, ceiling.MaxPerModuleHour),
		"max_unreviewed":        lower(&w.MaxUnreviewed, ceiling.MaxUnreviewed),
		"confine":               granted.Confine && !w.Confine,
		"web":                   w.Web && !granted.Web,
		"readable":              !slices.Equal(w.Readable, granted.Readable),
		"writable":              !slices.Equal(w.Writable, granted.Writable),
		"warm_gb":               w.WarmGB != granted.WarmGB,
		"notify":                !slices.Equal(w.Notify, granted.Notify),
	}
	w.WarmGB, w.Readable, w.Notify = granted.WarmGB, granted.Readable, granted.Notify
	w.Writable = granted.Writable
	w.Confine = w.Confine || granted.Confine
	w.Web = w.Web && granted.Web
	maps.DeleteFunc(overruled, func(_ string, changed bool) bool { return !changed })
	return slices.Sorted(maps.Keys(overruled))
}

// lower brings a value down to a ceiling, and reports whether it was above.
func lower[T cmp.Ordered](value *T, ceiling T) bool {
	over := *value > ceiling
	*value = min(*value, ceiling)
	return over
}

// commands returns the lines of [Config.Commands]. It quotes every value, so that two different files never read the same.
func (c Config) commands() []string {
	var lines []string
	add := func(key string, values []string) {
		for _, v := range values {
			lines = append(lines, fmt.Sprintf("%s: %q", key, v))
		}
	}
	add("verify.setup", c.Verify.Setup)
	add("verify.copy", c.Verify.Copy)
	add("verify.commands", c.Verify.Commands)
	add("verify.docs_commands", c.Verify.DocsCommands)
	add("verify.env", c.Verify.Env)
	add("verify.hosts", c.Verify.Hosts)
	for _, port := range c.Verify.Ports {
		lines = append(lines, fmt.Sprintf("verify.ports: %d", port))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		agent := c.Agents[name]
		if len(agent.Command) > 0 {
			lines = append(lines, fmt.Sprintf("agents.%s: %q", name, agent.Command))
		}
		if len(agent.ACP) > 0 {
			lines = append(lines, fmt.Sprintf("agents.%s.acp: %q", name, agent.ACP))
		}
		if agent.Model != "" {
			add("agents."+name+".model", []string{agent.Model})
		}
		add("agents."+name+".env", agent.Env)
		add("agents."+name+".hosts", agent.Hosts)
	}
	return lines
}

// Type returns the overrides for a problem type, whose name may be in any letter case.
func (c Config) Type(name string) Type {
	for _, key := range slices.Sorted(maps.Keys(c.Types)) {
		if strings.EqualFold(key, name) {
			return c.Types[key]
		}
	}
	return Type{}
}
