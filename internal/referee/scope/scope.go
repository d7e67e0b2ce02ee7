// Package scope is the gate that keeps a change to the files it may touch.
package scope

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "scope", Judge: judge} }

func judge(_ context.Context, c *referee.Case) (referee.Verdict, error) {
	scopes := c.Options.Scopes
	if len(scopes) == 0 {
		scopes = []referee.Scope{{}}
	}
	upkeep := c.IsUpkeep()
	verdict := referee.Passf("every change is within bounds")
	var named []string
	for _, f := range c.Files {
		var outside string
		var offLimits bool
		for _, s := range scopes {
			outside = exceeds(c, s, f)
			offLimits = f.Guard != "" && !s.Names(f.Path)
			if outside == "" && !offLimits {
				break
			}
		}
		switch {
		case offLimits && upkeep:
			verdict.Concerns = append(verdict.Concerns, referee.OnSettings(f, f.Guard+", so only a person can judge the change"))
		case offLimits:
			objection := referee.OnSettings(f, f.Guard+", and is off limits unless it is named")
			if outside != "" {
				objection.Kind = referee.OutOfBounds
			}
			verdict.Objections = append(verdict.Objections, objection)
		case outside != "":
			objection := referee.Remark{Kind: referee.OutOfBounds, Path: f.Path, Line: f.FirstDifference(), Message: outside}
			verdict.Objections = append(verdict.Objections, objection)
		case f.Guard != "":
			named = append(named, f.Path)
			verdict.Concerns = append(verdict.Concerns, referee.OnSettings(f, f.Guard+"; it was named, so it may change"))
		}
	}
	if len(named) > 0 {
		verdict.Detail += "; protected, but allowed by name: " + strings.Join(named, ", ")
	}
	return verdict, nil
}

// exceeds says how a changed file goes beyond a scope, or nothing if it does not.
func exceeds(c *referee.Case, s referee.Scope, f diff.File) string {
	inFile := func(finding check.Finding) bool { return finding.Path == f.Path }
	switch {
	case len(s.Paths) > 0 && !tree.Match(s.Paths, f.Path) && !isNearestSync(c, f.Path):
		return "it is outside the task's paths (" + strings.Join(s.Paths, ", ") + ")"
	case s.AddOnly && (f.Unread || !onlyAdds(string(f.Before), string(f.After))):
		return "this task may only add lines, and has changed or removed some"
	case s.DocsOnly && isGuide(f.Path) && !slices.ContainsFunc(c.Options.Findings, inFile):
		return "it instructs later agents, and this task's findings are not in it"
	case s.DocsOnly && !f.OnlyDocs():
		return "a documentation task may change only documentation and comments"
	}
	return ""
}

func isGuide(name string) bool {
	return tree.Match([]string{
		"**/{agents,claude,gemini}.md", ".claude", ".cursor", ".{cursor,windsurf,cline}rules",
		".github/copilot-instructions.md",
	}, strings.ToLower(name))
}

func onlyAdds(before, after string) bool {
	kept := slices.Collect(strings.Lines(before))
	for line := range strings.Lines(after) {
		if len(kept) > 0 && strings.TrimRight(line, "\r\n") == strings.TrimRight(kept[0], "\r\n") {
			kept = kept[1:]
		}
	}
	return len(kept) == 0
}

// isNearestSync reports whether name is a SYNC file, the note of a module's
// state, with no other one closer to some other file of the change.
func isNearestSync(c *referee.Case, name string) bool {
	isSync := func(name string) bool { return chain.Kind(name) == "SYNC" }
	if !isSync(name) || !c.Base.Has(name) {
		return false
	}
	return slices.ContainsFunc(c.Files, func(change diff.File) bool {
		return !isSync(change.Path) && !slices.ContainsFunc(c.Base.Files(), func(f tree.File) bool {
			return isSync(f.Path) && closeness(f.Path, change.Path) > closeness(name, change.Path)
		})
	})
}

// closeness is higher the more directory names a SYNC file shares with a file,
// since docs/auth/ describes src/auth/, and the fewer it has besides.
func closeness(sync, name string) int {
	score := 0
	for dir := range strings.SplitSeq(path.Dir(sync), "/") {
		if slices.Contains(strings.Split(path.Dir(name), "/"), dir) {
			score += 100
		} else {
			score--
		}
	}
	return score
}
