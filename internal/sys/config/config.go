// Package config reads the user's and the repository's settings, and says
// where dojo keeps its files.
package config

import "time"

// RepoFile is the repository's settings file, from its root.
const RepoFile = ".dojo/config.toml"

// Config is the settings in force: the repository's over the user's over the defaults.
type Config struct {
	Check  Check            `toml:"check"  json:"check"`
	Verify Verify           `toml:"verify" json:"verify"`
	Work   Work             `toml:"work"   json:"work"`
	Agents map[string]Agent `toml:"agents" json:"agents"`
	Types  map[string]Type  `toml:"types"  json:"types"`

	// ProjectsDir keeps projects in this folder of the repository. Only a repository's file sets it.
	ProjectsDir string `toml:"projects_dir" json:"projects_dir"`

	// Only the user's file sets Models, Prices and Forges, and they stay out of the copy that a task stores.
	Models []Model          `toml:"models" json:"-"`
	Prices map[string]Price `toml:"prices" json:"-"`
	Forges map[string]Forge `toml:"forges" json:"-"`

	// Commands describes, a line each, what the repository's file would have
	// dojo run or copy. None of it may happen until it is trusted.
	Commands []string `toml:"-" json:"-"`
	// Warnings name the repository's settings that were overruled.
	Warnings []string `toml:"-" json:"-"`
	// Suggested are the agents that the repository's file chooses, where that needs the user's consent.
	Suggested Cast `toml:"-" json:"-"`
	// Ceiling holds the limits that the user has set, and no limit for the others.
	Ceiling Work `toml:"-" json:"-"`
}

// Check narrows what is checked.
type Check struct {
	Ignore  []string `toml:"ignore"  json:"ignore"`
	Disable []string `toml:"disable" json:"disable"`
	// Thresholds overrides the rules' limits by name.
	Thresholds map[string]int `toml:"thresholds" json:"thresholds"`
}

// Verify says how to prepare a checkout and test it.
type Verify struct {
	Setup        []string `toml:"setup"         json:"setup"`
	Copy         []string `toml:"copy"          json:"copy"`
	Commands     []string `toml:"commands"      json:"commands"`
	DocsCommands []string `toml:"docs_commands" json:"docs_commands"`
	// Reports match the files of JUnit XML or TAP that the commands write.
	Reports []string `toml:"reports" json:"reports"`
	// Env, Ports and Hosts are the variables, this machine's ports and the outside hosts that the commands need.
	Env   []string `toml:"env"   json:"env"`
	Ports []int    `toml:"ports" json:"ports"`
	Hosts []string `toml:"hosts" json:"hosts"`
	// Timeout and MemoryGB limit each command. With no MemoryGB, the limit depends on the machine.
	Timeout  Duration `toml:"timeout"   json:"timeout"`
	MemoryGB float64  `toml:"memory_gb" json:"memory_gb"`
	// Budget limits the experiments that look for one change's proof.
	Budget Duration `toml:"budget" json:"budget"`
}

// A Cast names the agents of a run. An empty name leaves the choice to dojo.
type Cast struct {
	Agent string `toml:"agent" json:"agent"`
	// Fallback are the agents to go on with, in order, when a quota is spent.
	Fallback []string `toml:"fallback" json:"fallback"`
	// Examiner writes tests of a request without seeing the change.
	Examiner string `toml:"examiner" json:"examiner"`
}

// Work holds the choice of agents and the limits they work under.
type Work struct {
	Cast
	Retries     int      `toml:"retries"      json:"retries"`
	Timeout     Duration `toml:"timeout"      json:"timeout"`
	IdleTimeout Duration `toml:"idle_timeout" json:"idle_timeout"`
	Heartbeat   Duration `toml:"heartbeat"    json:"heartbeat"`

	BudgetUSDPerTask float64 `toml:"budget_usd_per_task" json:"budget_usd_per_task"`
	BudgetUSDPerDay  float64 `toml:"budget_usd_per_day"  json:"budget_usd_per_day"`
	// Tokens are the cap on runs that report no cost.
	TokensPerTask int64 `toml:"tokens_per_task" json:"tokens_per_task"`
	TokensPerDay  int64 `toml:"tokens_per_day"  json:"tokens_per_day"`

	MaxConcurrentAgents int `toml:"max_concurrent_agents" json:"max_concurrent_agents"`
	MaxPendingNoAgent   int `toml:"max_pending_no_agent"  json:"max_pending_no_agent"`
	MaxPerModuleHour    int `toml:"max_per_module_hour"   json:"max_per_module_hour"`
	MaxUnreviewed       int `toml:"max_unreviewed"        json:"max_unreviewed"`

	Confine  bool     `toml:"confine"  json:"confine"`
	Readable []string `toml:"readable" json:"-"`
	Writable []string `toml:"writable" json:"writable"`
	Web      bool     `toml:"web"      json:"web"`
	// WarmGB bounds the checkouts that are kept between runs, in all repositories together.
	WarmGB float64 `toml:"warm_gb" json:"-"`
	// Notify is the program, with its arguments, that tells the user when a run ends or needs them.
	Notify []string `toml:"notify" json:"-"`
}

// Agent defines an agent or, with no program, adds to the known CLI of its name.
type Agent struct {
	// Command reads its task on standard input, and ACP speaks the Agent Client Protocol.
	Command []string `toml:"command" json:"command"`
	ACP     []string `toml:"acp"     json:"acp"`
	Model   string   `toml:"model"   json:"model"`
	// Env and Hosts are the variables and the hosts that it needs.
	Env   []string `toml:"env"   json:"env"`
	Hosts []string `toml:"hosts" json:"hosts"`
}

// HasProgram reports whether the settings say what to run.
func (a Agent) HasProgram() bool { return len(a.Command)+len(a.ACP) > 0 }

// Type overrides the task template of a problem type.
type Type struct {
	Posture      string   `toml:"posture"      json:"posture"`
	Instructions string   `toml:"instructions" json:"instructions"`
	DocsToRead   []string `toml:"docs_to_read" json:"docs_to_read"`
}

// Default returns the settings that apply when no file says otherwise.
func Default() Config {
	return Config{
		Verify: Verify{Timeout: Duration{10 * time.Minute}, Budget: Duration{10 * time.Minute}},
		Work: Work{
			Retries:             3,
			Timeout:             Duration{30 * time.Minute},
			IdleTimeout:         Duration{10 * time.Minute},
			Heartbeat:           Duration{time.Minute},
			BudgetUSDPerTask:    5,
			BudgetUSDPerDay:     20,
			TokensPerTask:       5_000_000,
			TokensPerDay:        100_000_000,
			MaxConcurrentAgents: 5,
			MaxPendingNoAgent:   20,
			MaxPerModuleHour:    10,
			MaxUnreviewed:       10,
			Confine:             true,
			WarmGB:              10,
		},
	}
}
