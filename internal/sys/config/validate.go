package config

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var agentName = lazy.New(`^[\w.-]+$`)

// validate returns the first mistake, and the key that has it.
func (c *Config) validate() (string, error) {
	for _, validateTable := range []func() (string, error){c.Work.validate, c.Check.validate, c.Verify.validate} {
		if key, err := validateTable(); err != nil {
			return key, err
		}
	}
	if c.ProjectsDir != "" && !filepath.IsLocal(c.ProjectsDir) {
		return "projects_dir", fmt.Errorf("projects_dir: %q must be a path inside the repository", c.ProjectsDir)
	}
	for name, agent := range c.Agents {
		if key, err := agent.validate(name); err != nil {
			return key, err
		}
	}
	for host, forge := range c.Forges {
		if err := forge.validate(host); err != nil {
			return "forges", err
		}
	}
	return "", c.validateModels()
}

func (w Work) validate() (string, error) {
	for key, value := range map[string]float64{
		"retries": float64(w.Retries), "budget_usd_per_task": w.BudgetUSDPerTask, "budget_usd_per_day": w.BudgetUSDPerDay,
		"tokens_per_task": float64(w.TokensPerTask), "tokens_per_day": float64(w.TokensPerDay),
		"max_pending_no_agent": float64(w.MaxPendingNoAgent), "max_per_module_hour": float64(w.MaxPerModuleHour),
		"max_unreviewed": float64(w.MaxUnreviewed), "warm_gb": w.WarmGB,
	} {
		if value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
			return "work." + key, fmt.Errorf("work.%s is %v, and must be a number from 0 up", key, value)
		}
	}
	if w.MaxConcurrentAgents < 1 {
		return "work.max_concurrent_agents", fmt.Errorf("work.max_concurrent_agents is %d, and must be at least 1", w.MaxConcurrentAgents)
	}
	if slices.Contains(w.Fallback, "none") || slices.Contains(w.Fallback, "") {
		return "work.fallback", errors.New(`work.fallback must list agents, like ["codex"]; for no fallback, leave it empty`)
	}
	if len(w.Notify) > 0 && strings.TrimSpace(w.Notify[0]) == "" {
		return "work.notify", errors.New(`work.notify must start with a program, like ["notify-send", "dojo"]; for no notices, leave it empty`)
	}
	return "", nil
}

func (c Check) validate() (string, error) {
	for _, pattern := range c.Ignore {
		if !doublestar.ValidatePattern(pattern) {
			return "check.ignore", fmt.Errorf("check.ignore: %q is not a valid pattern", pattern)
		}
	}
	for name, value := range c.Thresholds {
		if value < 1 {
			return "check.thresholds." + name, fmt.Errorf("check.thresholds.%s is %d, and must be at least 1", name, value)
		}
	}
	return "", nil
}

func (v Verify) validate() (string, error) {
	for _, name := range v.Copy {
		if !filepath.IsLocal(name) {
			return "verify.copy", fmt.Errorf("verify.copy: %q must be a path inside the repository", name)
		}
	}
	for _, pattern := range v.Reports {
		if !filepath.IsLocal(pattern) || !doublestar.ValidatePattern(pattern) {
			return "verify.reports", fmt.Errorf("verify.reports: %q must be a path or a pattern inside the repository", pattern)
		}
	}
	if gb := v.MemoryGB; gb < 0 || gb > 1e6 || math.IsNaN(gb) {
		return "verify.memory_gb", fmt.Errorf("verify.memory_gb is %v, and must be a number of gigabytes", gb)
	}
	for _, command := range slices.Concat(v.Setup, v.Commands, v.DocsCommands) {
		if strings.TrimSpace(command) == "" {
			return "verify", errors.New("[verify] has an empty command, which would pass whatever the change")
		}
	}
	return v.validateOpenings()
}

func (a Agent) validate(name string) (string, error) {
	table := "agents." + name
	program := slices.Concat(a.Command, a.ACP)
	setsNothing := len(program)+len(a.Model)+len(a.Env)+len(a.Hosts) == 0
	switch {
	case !agentName.MatchString(name) || name == "none" || name == "builtin":
		return table, fmt.Errorf("an agent cannot be named %q: use letters, digits and hyphens, and neither none nor builtin", name)
	case len(a.Command) > 0 && len(a.ACP) > 0:
		return table, fmt.Errorf("%s has both a command and acp: keep the one that fits its program", table)
	case setsNothing || len(program) > 0 && program[0] == "":
		return table, fmt.Errorf(`%s needs a command, like command = ["my-agent", "--yes"] or acp = ["opencode", "acp"]`, table)
	}
	if err := ValidateModel(a.Model); err != nil {
		return table + ".model", fmt.Errorf("%s.model: %w", table, err)
	}
	return validateOpenings(table, a.Env, a.Hosts)
}

var modelName = lazy.New(`^(?:[^\s\pC-][^\pC]{0,199})?$`)

// ValidateModel refuses what cannot be the name of an agent's model, which goes on its command line.
func ValidateModel(name string) error {
	if !modelName.MatchString(name) {
		return fmt.Errorf(`%q cannot be the name of a model, like "opus" or "anthropic/claude-sonnet-4-5"`, name)
	}
	return nil
}
