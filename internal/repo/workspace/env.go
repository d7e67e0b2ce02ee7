package workspace

import (
	"slices"

	"github.com/dojo/dojo/internal/sys/proc"
)

// UserEnv returns the user's whole environment, as it should be in the checkout.
func (c *Checkout) UserEnv() []string { return slices.Clone(c.tools.userEnv()) }

// Env returns the environment of an agent in the checkout, before its provider's variables are added.
func (c *Checkout) Env() []string {
	if !c.recipe.Confine {
		return append(proc.WithoutForgeTokens(c.UserEnv()), c.ownVariables()...)
	}
	return c.env(c.tools.withoutLogins)
}

// CommandEnv returns the environment of the repository's own commands, which have no provider's
// keys. They are told that they run in CI, or a runner would write a missing snapshot and pass.
func (c *Checkout) CommandEnv() []string { return append(c.env(c.tools.withoutLogins), "CI=true") }

func (c *Checkout) env(tools sandboxNeeds) []string {
	var env []string
	if c.recipe.Confine {
		env = tools.env()
	} else {
		env = proc.WithoutSecrets(c.UserEnv())
	}
	env = slices.Concat(env, proc.Only(c.UserEnv(), c.recipe.Env...))
	return append(proc.Without(env, "CI"), c.ownVariables()...)
}

func (c *Checkout) ownVariables() []string {
	// Husky would write core.hooksPath to the configuration that all worktrees share.
	return []string{"PWD=" + c.Path, "TMPDIR=" + c.tmpdir(), "HUSKY=0"}
}
