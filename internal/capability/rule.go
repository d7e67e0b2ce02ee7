package capability

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/tree"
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

// hidden objects to the ways of getting a file out of a linter's sight.
// Suppression comments, and settings in a manifest, are the tamper gate's to find.
func hidden(ctx context.Context, base, head *tree.Tree, findings []check.Finding) (objections []string, _ error) {
	for _, f := range slices.Concat(base.Files(), head.Files()) {
		before, _ := base.Lookup(f.Path)
		if after, _ := head.Lookup(f.Path); before != after && steersLinters(f.Path) {
			objections = append(objections, f.Path+": it decides what a check reports, so changing it is no repair")
		}
	}
	for _, f := range findings {
		before, err := base.Read(ctx, f.Path)
		if err != nil {
			continue // the finding is about a folder, or something that is missing
		}
		after, err := head.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		generated, err := head.Generated(ctx, f.Path)
		if err != nil {
			return nil, err
		}
		// A file of a line or two may hold nothing but its findings.
		emptied := len(bytes.TrimSpace(after)) == 0 && bytes.Count(bytes.TrimSpace(before), []byte("\n")) >= len(findings)
		switch constraint := []byte("//go:build"); {
		case !head.Has(f.Path) || emptied:
			objections = append(objections, f.Path+": it was removed or emptied, not repaired")
		case generated || bytes.Contains(after, constraint) && !bytes.Contains(before, constraint):
			objections = append(objections, f.Path+": it was marked as generated or left out of the build, not repaired")
		}
	}
	slices.Sort(objections)
	return slices.Compact(objections), nil
}

func steersLinters(name string) bool {
	return tree.Match([]string{
		Dir, PythonDir, "**/.*ignore", "**/{.,}ruff.toml", "**/.golangci.*", "**/.eslintrc*", "**/eslint.config.*", "**/biome.json*",
		"**/.flake8", "**/{.,}pylintrc", "**/{.,}mypy.ini", "**/{.,}clippy.toml", "**/staticcheck.conf", "**/.rubocop*.yml",
		"**/.{shellcheck,stylelint}rc*", "**/.{markdown,yaml,hado}lint*", "**/.semgrep*",
	}, name)
}
