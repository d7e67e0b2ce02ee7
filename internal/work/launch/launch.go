// Package launch makes the request, and the parts of the brief, for an agent in one of dojo's checkouts,
// whether it is to fix or to examine.
package launch

import (
	"fmt"
	"os"
	"strconv"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

// RoleVariable tells an examiner what it is.
const RoleVariable = "DOJO_ROLE"

// Request returns a request that lacks only its prompts. The agent is held to the part of the budget that it can report on.
func Request(adapter agent.Adapter, checkout *workspace.Checkout, limits config.Work, budget task.Spend) agent.Request {
	req := agent.Request{
		Dir: checkout.Path, Scratch: checkout.Scratch, Mark: checkout.Mark,
		Env: environment(checkout), UserEnv: checkout.UserEnv(), Policy: checkout.Policy(), Secrets: checkout.Masker(),
		Web: limits.Web, Timeout: limits.Timeout.Duration, IdleTimeout: limits.IdleTimeout.Duration,
	}
	if adapter.ReportsCost() {
		req.BudgetUSD = budget.USD
	} else {
		req.BudgetTokens = budget.Tokens
	}
	return req
}

// Affords reports whether an agent can do anything with a budget.
func Affords(adapter agent.Adapter, budget task.Spend) bool {
	return budget.Tokens > 0 && (budget.USD > 0 || !adapter.ReportsCost())
}

// environment has nothing of a dojo that started this one, and keeps the repository's hooks from firing when the agent uses git.
func environment(checkout *workspace.Checkout) []string {
	env := checkout.Env()
	n, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT")) // 0 when it is not set
	env = proc.Without(env, "GIT_CONFIG_COUNT", "DOJO_TASK", "DOJO_ACTOR", "DOJO_TRUST", RoleVariable, agent.SocketVariable)
	return append(env,
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=core.hooksPath", n),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, os.DevNull))
}
