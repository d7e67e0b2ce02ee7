package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

var variableName = lazy.New(`\b[A-Z][A-Z0-9_]{3,}\b`)

// Refusals says what was kept from a process with some policy and environment, going by its output.
// table names the table of the settings in which the user can allow it.
func (c *Checkout) Refusals(p *sandbox.Policy, env []string, output, table string) (refusals []string) {
	if p != nil {
		refusals = p.Refusals(output, table)
	}
	for _, name := range c.withheldIn(output, env) {
		const advice = "the sandbox withheld the variable %s; to pass it on, add `env = [%[1]q]` under [%s]"
		refusals = append(refusals, fmt.Sprintf(advice, name, table))
	}
	for i, refusal := range refusals {
		refusals[i] = c.Masker().Mask(refusal)
	}
	return refusals
}

// withheldIn returns a few of the variables that the end of some output names, and that the user has and env lacks.
func (c *Checkout) withheldIn(output string, env []string) (names []string) {
	const most = 3
	if !c.recipe.Confine {
		return nil
	}
	for _, name := range variableName.FindAllString(lastLines(output), -1) {
		withheld := proc.Getenv(env, name) == "" && proc.Getenv(c.UserEnv(), name) != ""
		if withheld && !strings.HasSuffix(name, "_PROXY") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), most)]
}
