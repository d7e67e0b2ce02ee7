package capability

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/dojo/dojo/internal/repo/workspace"
)

//go:embed shim.py
var shim string

// A listing is what the shim says of one version of a Python capability.
type listing struct {
	Digest string `json:"digest"`
	Checks []struct {
		ID       string   `json:"id"`
		Problem  string   `json:"on_problem"`
		Task     string   `json:"task"`
		Triggers []string `json:"triggers"`
	} `json:"checks"`
}

// argv is the check's command line. A Python check's runs the shim.
func (c Check) argv() []string {
	if c.owner.Python {
		return append([]string{"python3", "-B", "-c", shim}, c.Command[1:]...)
	}
	return c.Command
}

// standIn is the one check that a Python capability is taken to have until it has been imported.
func (c *Capability) standIn() Check {
	return Check{
		Name: c.Name + "/checks", Type: typeName(c.Name), Format: Signal, Triggers: []Trigger{{Name: AfterScan}},
		Command: []string{"python3", c.Dir + "/runtime/checks.py"}, Fix: []string{}, Scope: []string{}, Timeout: defaultTimeout, owner: c,
	}
}

// Known returns the checks as far as they can be told without running anything.
func (c *Capability) Known() []Check {
	if c.Python {
		return []Check{c.standIn()}
	}
	return c.Checks
}

// discover lists a Python capability's checks. One that cannot be imported
// gives a single check, which is at fault whenever it is called.
func (s *Set) discover(ctx context.Context, c *Capability) ([]Check, error) {
	blank := c.standIn()
	list := s.readLedger().Python[c.Name]
	if list.Digest != c.digest() {
		var err error
		if list, blank.broken, err = s.list(ctx, blank); err != nil || blank.broken != "" {
			return []Check{blank}, err
		}
	}
	var checks []Check
	for _, listed := range list.Checks {
		check := blank
		check.Name, check.Type, check.Template = c.Name+"/"+listed.ID, typeName(cmp.Or(listed.Problem, listed.ID)), listed.Task
		check.Command = []string{blank.Command[0], blank.Command[1], listed.ID}
		if len(listed.Triggers) > 0 {
			check.Triggers = nil
		}
		// The runtime knows more triggers than dojo fires. Those are kept, to be shown.
		for _, text := range listed.Triggers {
			name, arg, _ := strings.Cut(text, ":")
			check.Triggers = append(check.Triggers, Trigger{name, arg})
		}
		checks = append(checks, check)
	}
	return checks, nil
}

func (s *Set) list(ctx context.Context, c Check) (list listing, fault string, err error) {
	head, err := s.Repo.Resolve(ctx, "HEAD")
	if head == "" || s.State(c).Open {
		return list, "it has not been imported", err
	}
	fault, err = s.inCheckout(ctx, head, c.owner, func(checkout *workspace.Checkout) (string, error) {
		ran, err := c.exec(ctx, checkout, c.argv(), Call{})
		if err == nil && (ran.Problem != "" || json.Unmarshal(ran.Stdout, &list) != nil) {
			return strings.TrimSpace(cmp.Or(ran.Problem, "it cannot be imported") + "\n" + ran.Stderr), nil
		}
		return "", err
	})
	if fault != "" || err != nil {
		return list, fault, err
	}
	list.Digest = c.owner.digest()
	return list, "", s.updateLedger(ctx, func(l *ledger) { l.Python[c.owner.Name] = list })
}
