package capability

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/config"
)

// An Offer is a capability that `dojo setup` can write for a linter, with a check for each project that configures it.
type Offer struct {
	Linter toolchain.Linter
	// Lints have only the ways that may work here. There are none if the linter is not to be had.
	Lints []toolchain.Lint
}

// Offers returns one for each linter that a repository configures, and that no existing capability runs.
func Offers(survey *toolchain.Survey, toolchains toolchain.Set, verify config.Verify, existing []*Capability) (offers []Offer) {
	// What lies in a folder of dependencies is in a checkout only if git tracks it, or the settings put it there.
	prepared := len(verify.Setup)+len(verify.Copy) > 0
	absent := func(dir string, way toolchain.Way) bool {
		program := way.Command[0]
		lacks := func(word string) bool {
			return toolchains.IsInstalled(word) && strings.Contains(word, "bin/") && !prepared && !survey.Has(dir, word)
		}
		return !strings.Contains(program, "/") && !survey.Env.Has(program) || slices.ContainsFunc(way.Command, lacks)
	}

	for _, linter := range toolchains.Linters() {
		lints := linter.Find(survey)
		taken := func(c *Capability) bool { return c.runs(linter.Name, survey.Files, toolchains) }
		if len(lints) == 0 || slices.ContainsFunc(existing, taken) {
			continue
		}
		offer := Offer{Linter: linter}
		for _, lint := range lints {
			lint.Ways = slices.DeleteFunc(lint.Ways, func(way toolchain.Way) bool { return absent(lint.Dir, way) })
			if len(lint.Ways) > 0 {
				offer.Lints = append(offer.Lints, lint)
			}
		}
		offers = append(offers, offer)
	}
	return offers
}

// runs reports whether the capability is named for a linter, or has a check that runs it, also through a script.
func (c *Capability) runs(linter string, files *script.Files, toolchains toolchain.Set) bool {
	isLinter := func(call script.Call) bool {
		found, _, _ := toolchains.LinterOf(call)
		return found.Name == linter
	}
	return c.Name == linter || slices.ContainsFunc(c.Checks, func(one Check) bool {
		if one.Linter == linter || slices.Contains(one.Command, linter) {
			return true
		}
		return slices.ContainsFunc(toolchains.FollowCall(files, one.call()).Calls, isLinter)
	})
}

// Alternatives lists the commands that [Set.Try] may run in place of those in the offer's capability.
func (o Offer) Alternatives() (commands []string) {
	for _, lint := range o.Lints {
		for _, way := range lint.Ways[1:] {
			commands = append(commands, script.Call{Words: way.Command}.String())
		}
	}
	return commands
}

// Capability returns the capability that runs the first way of each of the offer's lints.
func (o Offer) Capability() (*Capability, error) {
	type table struct {
		ID, Dir string
		Linter  toolchain.Linter
		Way     toolchain.Way
	}
	var tables []table
	for _, lint := range o.Lints {
		stem := strings.TrimSuffix(o.Linter.Name+"-"+strings.ReplaceAll(lint.Dir, "/", "-"), "-.")
		id := stem
		for n := 2; slices.ContainsFunc(tables, func(t table) bool { return t.ID == id }); n++ {
			id = fmt.Sprint(stem, "-", n)
		}
		tables = append(tables, table{id, lint.Dir, o.Linter, lint.Ways[0]})
	}

	functions := template.FuncMap{"list": setup.List, "quote": setup.Quote}
	page, err := template.New("linter.toml").Funcs(functions).ParseFS(templates, "templates/linter.toml")
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if err := page.Execute(&content, tables); err != nil {
		return nil, err
	}
	all, err := assemble(map[string]workspace.File{path.Join(Dir, o.Linter.Name, "capability.toml"): {Content: content.Bytes()}})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// A Trial is what came of trying a linter in one project.
type Trial struct {
	Linter   string `json:"linter"`
	Dir      string `json:"dir"`
	Findings int    `json:"findings"`
	// Fault is why no way gave a result. It is "" if one did.
	Fault string `json:"fault"`
}

// Try runs an offer, which the user has agreed to, on a clean checkout of a commit.
// It returns the offer with the first way that gives a result in each project, and without the projects that have none.
func (s *Set) Try(ctx context.Context, o Offer, commit string) (working Offer, trials []Trial, _ error) {
	working.Linter = o.Linter
	for _, lint := range o.Lints {
		trial := Trial{Linter: o.Linter.Name, Dir: lint.Dir}
		var faults []string
		for _, way := range lint.Ways {
			only := toolchain.Lint{Dir: lint.Dir, Ways: []toolchain.Way{way}}
			got, err := s.tryOne(ctx, Offer{o.Linter, []toolchain.Lint{only}}, commit)
			if err != nil {
				return Offer{}, nil, err
			}
			if got.fault == "" {
				working.Lints = append(working.Lints, only)
				trial.Findings, faults = len(got.findings), nil
				break
			}
			faults = append(faults, "`"+script.Call{Words: way.Command}.String()+"`: "+got.fault)
		}
		trial.Fault = strings.Join(faults, "\n")
		trials = append(trials, trial)
	}
	return working, trials, nil
}

func (s *Set) tryOne(ctx context.Context, o Offer, commit string) (result, error) {
	capability, err := o.Capability()
	if err != nil {
		return result{}, err
	}
	c, err := capability.Checks[0].withToolchains(s.lab.Toolchains())
	if err != nil {
		return result{}, err
	}
	return s.resultAt(ctx, c, commit, check.Call{Check: c.Name, Trigger: check.AfterScan})
}
