// Package scope is the gate that keeps a change to the files it may touch.
package scope

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/chain"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Gate returns the gate.
func Gate() referee.Gate { return referee.Gate{Name: "scope", Judge: judge} }

func judge(ctx context.Context, c *referee.Case) (referee.Verdict, error) {
	verify := c.Verify
	commands := slices.Concat(verify.Setup, verify.Commands, verify.DocsCommands)
	// In a batch, one task's acceptance script may be another's honest work.
	if !c.Options.Replayed {
		commands = append(commands, c.Options.Acceptance...)
	}
	used, err := reach(ctx, c.Base, commands)
	if err != nil {
		return referee.Verdict{}, err
	}
	scopes := c.Options.Scopes
	if len(scopes) == 0 {
		scopes = []referee.Scope{{}}
	}
	var objections, named []string
	for _, change := range c.Changes {
		guard, err := protection(ctx, c, change, used)
		if err != nil {
			return referee.Verdict{}, err
		}
		var objection string
		for _, s := range scopes {
			if objection, err = object(ctx, c, s, change, guard); err != nil {
				return referee.Verdict{}, err
			} else if objection == "" {
				break
			}
		}
		if objection != "" {
			objections = append(objections, change.New.Path+": "+objection)
		} else if guard != "" {
			named = append(named, change.New.Path)
		}
	}
	pass := referee.Passf("every change is within bounds")
	if len(named) > 0 {
		pass.Detail += "; protected, but allowed by name: " + strings.Join(named, ", ")
	}
	return referee.Object(objections, pass), nil
}

// object says why a scope does not allow a change, or nothing if it does.
// guard is the reason that the file is protected, if it is.
func object(ctx context.Context, c *referee.Case, s referee.Scope, change git.Change, guard string) (string, error) {
	name := change.New.Path
	named := tree.Match(s.Named, name) || slices.ContainsFunc(s.Paths, func(pattern string) bool { return names(pattern, name) })
	if guard != "" && !named {
		return guard + ", and is off limits unless it is named", nil
	}
	if len(s.Paths) > 0 && !tree.Match(s.Paths, name) && !isNearestSync(c, name) {
		return "it is outside the task's paths (" + strings.Join(s.Paths, ", ") + ")", nil
	}
	if s.AddOnly {
		before, after, err := c.Contents(ctx, change)
		if err != nil && !tree.Unreadable(err) {
			return "", err
		} else if err != nil || !onlyAdds(string(before), string(after)) {
			return "this task may only add lines, and has changed or removed some", nil
		}
	}
	if s.DocsOnly {
		if isGuide(name) && !slices.ContainsFunc(c.Options.Findings, func(f check.Finding) bool { return f.Path == name }) {
			return "it instructs later agents, and this task's findings are not in it", nil
		}
		if docs, err := c.OnlyDocs(ctx, change); !docs {
			return "a documentation task may change only documentation and comments", err
		}
	}
	return "", nil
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

// names reports whether a pattern picks out a protected file on purpose, as
// "Makefile" and ".github/**" do, and not by the way, as "**" and "src" do.
func names(pattern, name string) bool {
	if !tree.Match([]string{pattern}, name) {
		return false
	}
	pattern = path.Clean(pattern)
	dir, _ := doublestar.SplitPattern(pattern + "/*")
	stem, _, _ := strings.Cut(path.Base(pattern), "*")
	return pattern == name || dir == ".github" || isDojo(dir+"/x") || isCI(dir+"/x") ||
		stem != "" && doublestar.MatchUnvalidated(pattern, name)
}

// isNearestSync reports whether name is a SYNC file, the note of a module's
// state, with no other one closer to some other file of the change.
func isNearestSync(c *referee.Case, name string) bool {
	isSync := func(name string) bool { return chain.Kind(name) == "SYNC" }
	if !isSync(name) || !c.Base.Has(name) {
		return false
	}
	return slices.ContainsFunc(c.Changes, func(change git.Change) bool {
		return !isSync(change.New.Path) && !slices.ContainsFunc(c.Base.Files(), func(f tree.File) bool {
			return isSync(f.Path) && kinship(f.Path, change.New.Path) > kinship(name, change.New.Path)
		})
	})
}

// kinship is higher the more directory names a SYNC file shares with a file,
// since docs/auth/ describes src/auth/, and the fewer it has besides.
func kinship(sync, name string) int {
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
