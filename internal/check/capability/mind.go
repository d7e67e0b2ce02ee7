package capability

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/display"
)

// A capability written for the .mind runtime is a Python module in a folder of its own.
// This file reads one as ordinary checks, whose command is a shim that gives signals.
const (
	mindDir    = ".mind/capabilities"
	mindModule = "/runtime/checks.py"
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

// readMind gives the capability one placeholder check. The real ones are listed once the module is trusted.
func (c *Capability) readMind() {
	c.Checks = []Check{c.mindCheck()}
	c.commands = []string{c.Name + ": python3 runs runtime/checks.py"}
	c.discover = c.importMind
}

// mindCheck returns a check that runs the shim on the module, with some more arguments.
func (c *Capability) mindCheck(args ...string) Check {
	module := c.Dir + mindModule
	return Check{
		Name: c.Name + "/checks", Type: typeName(c.Name), Format: Signal,
		Triggers: []check.Trigger{{Name: check.AfterScan}},
		Command:  append([]string{"python3", module}, args...),
		Fix:      []string{}, Scope: []string{}, Timeout: defaultTimeout, Dir: ".",

		owner:    c,
		argv:     append([]string{"python3", "-B", "-c", shim, module}, args...),
		about:    "The check is in this file:\n\n" + display.Fence(module),
		anywhere: true,
	}
}

// importMind lists the module's checks. One that cannot be imported gives a
// single check, which is at fault whenever it is called.
func (c *Capability) importMind(ctx context.Context, s *Set) ([]Check, error) {
	list := s.readLedger().Python[c.Name]
	if list.Digest != c.digest() {
		whole := c.mindCheck()
		var err error
		if list, whole.broken, err = s.list(ctx, whole); err != nil {
			return nil, err
		}
		if whole.broken != "" {
			return []Check{whole}, nil
		}
	}

	var checks []Check
	for _, listed := range list.Checks {
		one := c.mindCheck(listed.ID)
		one.Name = c.Name + "/" + listed.ID
		one.Type = typeName(cmp.Or(listed.Problem, listed.ID))
		one.template = listed.Task
		if template, ok := c.Files[c.Dir+"/tasks/"+listed.Task+".md"]; ok {
			one.about += "\n\nIts task template says:\n\n" + display.Fence(string(template.Content))
		}
		if len(listed.Triggers) > 0 {
			one.Triggers = nil
		}
		// The runtime knows more triggers than dojo fires. Those are kept, to be shown.
		for _, text := range listed.Triggers {
			name, arg, _ := strings.Cut(text, ":")
			one.Triggers = append(one.Triggers, check.Trigger{Name: name, Arg: arg})
		}
		checks = append(checks, one)
	}
	return checks, nil
}

// list has the shim import a module, and remembers its listing. If that fails, whyNot says how.
func (s *Set) list(ctx context.Context, whole Check) (list listing, whyNot string, err error) {
	head, err := s.repo.Resolve(ctx, "HEAD")
	if head == "" || s.State(whole).Open {
		return listing{}, "it has not been imported", err
	}
	whyNot, err = s.inCheckout(ctx, head, whole, "listing the checks of "+whole.owner.Name, func(checkout *workspace.Checkout) (string, error) {
		ran, err := whole.exec(ctx, checkout, whole.argv, check.Call{})
		if err != nil {
			return "", err
		}
		if ran.Problem != "" || json.Unmarshal(ran.Stdout, &list) != nil {
			return strings.TrimSpace(cmp.Or(ran.Problem, "it cannot be imported") + "\n" + ran.Stderr), nil
		}
		return "", nil
	})
	if whyNot != "" || err != nil {
		return listing{}, whyNot, err
	}
	list.Digest = whole.owner.digest()
	return list, "", s.updateLedger(ctx, func(l *ledger) { l.Python[whole.owner.Name] = list })
}
