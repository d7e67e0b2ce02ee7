package capability

import (
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
)

//go:embed instructions.md
var instructions string

// rule presents one call as a rule, so that its findings go the way of any other's.
func (s *Set) rule(call Call) check.Rule {
	c, _ := s.find(call.Check)
	return check.Rule{
		Type: c.Type, Depth: check.DepthFull, Doc: "Reported by the repository's check " + c.Name + ".",
		Subject: "Fix what " + path.Base(c.Name) + " reports in {path}", Instructions: c.instructions(),
		Scope: func(file string) []string {
			// A Python check may name the place of a problem that is repaired elsewhere.
			if len(c.Scope) > 0 || file == "" || c.owner.Python {
				return c.Scope
			}
			return []string{file}
		},
		Run: func(ctx context.Context, p *check.Pass) error {
			o, err := s.outcome(ctx, p.Tree, call)
			for _, f := range o.findings {
				if !p.Fixes {
					f.Fix = nil
				}
				p.Report(f)
			}
			return err
		},
		Repaired: func(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
			o, err := s.outcome(ctx, head, call)
			if o.fault != "" || err != nil {
				return []string{fmt.Sprintf("the check %s gives no result on the change: %s", call.Check, o.fault)}, err
			}
			return hidden(ctx, base, head, findings)
		},
	}
}

func (c Check) instructions() string {
	if c.owner == nil || !c.owner.Python {
		return instructions + "\nThe check is this command:\n\n" + agent.Quote(strings.Join(c.Command, " "))
	}
	text := instructions + "\nThe check is in this file:\n\n" + agent.Quote(c.owner.Dir+"/runtime/checks.py")
	if template, ok := c.owner.Files[c.owner.Dir+"/tasks/"+c.Template+".md"]; ok {
		text += "\n\nIts task template says:\n\n" + agent.Quote(string(template.Content))
	}
	return text
}

// own keeps another owner's findings of the same type from a rule's tests of repair.
func own(rule check.Rule, owner string) check.Rule {
	mine := func(findings []check.Finding) []check.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return Owner(f) != owner })
	}
	repaired, experiment := rule.Repaired, rule.Experiment
	rule.Repaired = func(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
		if findings = mine(findings); len(findings) == 0 || repaired == nil {
			return nil, nil
		}
		return repaired(ctx, base, head, findings)
	}
	if experiment != nil {
		rule.Experiment = func(ctx context.Context, base, head *tree.Tree, findings []check.Finding, lab check.Lab) ([]string, error) {
			if findings = mine(findings); len(findings) == 0 {
				return nil, nil
			}
			return experiment(ctx, base, head, findings, lab)
		}
	}
	return rule
}
