package referee

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Batches returns the commands that bear on the change, in the groups that they are run in:
// each acceptance command alone, and then the verify commands, unless only prose has changed.
func (c *Case) Batches() [][]string {
	batches := slices.Collect(slices.Chunk(c.Options.Acceptance, 1))
	if commands := c.VerifyCommands(); len(commands) > 0 {
		batches = append(batches, commands)
	}
	return batches
}

// VerifyCommands returns the commands for code if any has changed, and those for prose if any has.
func (c *Case) VerifyCommands() (commands []string) {
	if slices.ContainsFunc(c.Files, func(f diff.File) bool { return !f.IsDocument() }) {
		commands = c.Verify.Commands
	}
	if slices.ContainsFunc(c.Files, diff.File.IsProse) {
		commands = slices.Concat(commands, c.Verify.DocsCommands)
	}
	return commands
}

// Recognised returns [Case.Files] after a run of the commands. A file that a runner gives results for is a test, whatever its name.
func (c *Case) Recognised(ctx context.Context) ([]diff.File, error) {
	if c.recognised != nil {
		return c.recognised, nil
	}
	files := slices.Clone(c.Files)
	if !slices.ContainsFunc(files, mayBeTest) {
		c.recognised = files
		return files, nil
	}
	units, err := c.unitsWithTests(ctx)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		module := strings.ReplaceAll(strings.TrimSuffix(f.Path, path.Ext(f.Path)), "/", ".")
		hasResults := units[f.Path] || path.Ext(f.Path) == ".py" && units[module]
		if hasResults && mayBeTest(f) {
			files[i].Role = diff.Test
		}
	}
	c.recognised = files
	return files, nil
}

// mayBeTest reports whether a result for a file would show it to be a test.
// It would not for a file of the product that may have tests inside it.
func mayBeTest(f diff.File) bool {
	if f.Role != diff.Code || !tree.IsSource(f.Path) || path.Ext(f.Path) == ".rs" {
		return false
	}
	text := string(f.Before) + string(f.After)
	return !strings.Contains(text, ">>>") && !strings.Contains(text, "import.meta.vitest")
}

// unitsWithTests returns the files and modules that a runner names a test in, on either side.
func (c *Case) unitsWithTests(ctx context.Context) (map[string]bool, error) {
	units := map[string]bool{}
	for _, commands := range c.Batches() {
		suite, err := c.Suite(ctx, commands)
		if err != nil {
			return nil, err
		}
		for _, trial := range slices.Concat(suite.Base.Trials, suite.Head.Trials) {
			for _, test := range trial.Tests() {
				if test.Name != "" {
					units[test.Unit] = true
				}
			}
		}
	}
	return units, nil
}

// OldChecks returns a commit of the change's code under the base's tests, their data and their settings.
func (c *Case) OldChecks(ctx context.Context) (string, error) { return c.mix(ctx, false) }

// OldCode returns a commit of the base's code under the change's tests, their data and their settings.
func (c *Case) OldCode(ctx context.Context) (string, error) { return c.mix(ctx, true) }

// UnderOtherChecks returns the order to run commands on one of those commits.
// It leaves the linters out unless some settings have changed, since they have no more to say.
func (c *Case) UnderOtherChecks(commit string, commands []string) lab.Order {
	settings := slices.ContainsFunc(c.Files, func(f diff.File) bool { return f.Role == diff.Settings })
	mixed := commit != c.Head.Commit && commit != c.Base.Commit
	return lab.Order{Commit: commit, Commands: commands, TestsOnly: mixed && !settings}
}

// mix returns a commit that has the checks of one side and the product of the other.
func (c *Case) mix(ctx context.Context, newChecks bool) (string, error) {
	files, err := c.Recognised(ctx)
	if err != nil {
		return "", err
	}
	var entries []git.Entry
	whole := true // every file is as the change has it
	for _, f := range files {
		switch {
		case f.ChangesInlineTests() && f.Old.Regular() && f.New.Regular():
			entry, err := c.splice(ctx, f, newChecks)
			if err != nil {
				return "", err
			}
			entries = append(entries, entry)
			whole = false
		case f.Role.Checks() == newChecks:
			entries = append(entries, f.New)
		default:
			whole = false
		}
	}
	switch {
	case whole:
		return c.Head.Commit, nil
	case len(entries) == 0:
		return c.Base.Commit, nil
	}
	return c.lab.Alter(ctx, c.Base.Commit, entries...)
}

// splice returns a file with the code of one of its versions and the tests of the other.
func (c *Case) splice(ctx context.Context, f diff.File, newTests bool) (git.Entry, error) {
	codeSide, testSide := f.After, f.Before
	if newTests {
		codeSide, testSide = f.Before, f.After
	}
	blob, err := c.Repo.WriteBlob(ctx, syntax.WithTestsOf(f.Path, codeSide, testSide))
	return git.Entry{Path: f.Path, Mode: f.New.Mode, Object: blob}, err
}

// Replace returns a commit on top of another, with other content for one ordinary file.
func (c *Case) Replace(ctx context.Context, commit, name string, content []byte) (string, error) {
	blob, err := c.Repo.WriteBlob(ctx, content)
	if err != nil {
		return "", err
	}
	entry, ok := c.Head.Lookup(name)
	if !ok {
		entry, _ = c.Base.Lookup(name)
	}
	return c.lab.Alter(ctx, commit, git.Entry{Path: name, Mode: entry.Mode, Object: blob})
}

// Alter is [lab.Lab.Alter].
func (c *Case) Alter(ctx context.Context, commit string, entries ...git.Entry) (string, error) {
	return c.lab.Alter(ctx, commit, entries...)
}

// Without is [lab.Lab.Without].
func (c *Case) Without(ctx context.Context, commit, past string) (string, error) {
	return c.lab.Without(ctx, commit, past)
}
