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
	w := c.Work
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
	for _, pattern := range c.Check.Ignore {
		if !doublestar.ValidatePattern(pattern) {
			return "check.ignore", fmt.Errorf("check.ignore: %q is not a valid pattern", pattern)
		}
	}
	for name, value := range c.Check.Thresholds {
		if value < 1 {
			return "check.thresholds." + name, fmt.Errorf("check.thresholds.%s is %d, and must be at least 1", name, value)
		}
	}
	if c.ProjectsDir != "" && !filepath.IsLocal(c.ProjectsDir) {
		return "projects_dir", fmt.Errorf("projects_dir: %q must be a path inside the repository", c.ProjectsDir)
	}
	for _, name := range c.Verify.Copy {
		if !filepath.IsLocal(name) {
			return "verify.copy", fmt.Errorf("verify.copy: %q must be a path inside the repository", name)
		}
	}
	for _, pattern := range c.Verify.Reports {
		if !filepath.IsLocal(pattern) || !doublestar.ValidatePattern(pattern) {
			return "verify.reports", fmt.Errorf("verify.reports: %q must be a path or a pattern inside the repository", pattern)
		}
	}
	if gb := c.Verify.MemoryGB; gb < 0 || gb > 1e6 || math.IsNaN(gb) {
		return "verify.memory_gb", fmt.Errorf("verify.memory_gb is %v, and must be a number of gigabytes", gb)
	}
	for _, command := range slices.Concat(c.Verify.Setup, c.Verify.Commands, c.Verify.DocsCommands) {
		if strings.TrimSpace(command) == "" {
			return "verify", errors.New("[verify] has an empty command, which would pass whatever the change")
		}
	}
	for name, agent := range c.Agents {
		switch {
		case !agentName.MatchString(name) || name == "none" || name == "builtin":
			return "agents." + name, fmt.Errorf("an agent cannot be named %q: use letters, digits and hyphens, and neither none nor builtin", name)
		case len(agent.Command) == 0 || agent.Command[0] == "":
			return "agents." + name, fmt.Errorf(`agents.%s needs a command, like command = ["my-agent", "--yes"]`, name)
		}
	}
	return "", c.validateModels()
}
