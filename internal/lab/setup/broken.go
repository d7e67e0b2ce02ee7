package setup

import (
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/repo/tree"
)

// maxRuns bounds the search for a file that one toolchain's tests load.
const maxRuns = 14

// An effect is what came of breaking some files. A greater one says more.
type effect int

const (
	unnoticed effect = iota
	// stopsSetup and stopsEarly mean that something failed before any test could notice.
	stopsSetup
	stopsEarly
	noticed
)

// A search looks for a source file that some tests load.
type search struct {
	lab   *lab.Lab
	head  *tree.Tree
	clean lab.Run
	// toolchain names the one whose tests are to notice. If it is "", the failure of any command will do.
	toolchain string
	// nonsense fills the files with a syntax error, which a compiler notices. Otherwise they only fail when they are loaded.
	nonsense bool

	runs int
	// greatest is the greatest effect so far.
	greatest effect
	// loaded is the last group of files that the tests noticed.
	loaded []string
}

// proveBroken shows, for each toolchain whose tests ran, that they load a file of the checkout.
func proveBroken(ctx context.Context, l *lab.Lab, head *tree.Tree, clean lab.Run) (Step, error) {
	sources, err := sourceFiles(ctx, head, l.Toolchains())
	if err != nil {
		return Step{}, err
	}
	step := Step{Name: "broken", Result: Pass}
	var lines []string
	for _, name := range testedToolchains(clean) {
		files := slices.DeleteFunc(slices.Clone(sources), func(file string) bool {
			chain, _ := l.Toolchains().Of(file)
			return name != "" && chain.Name != name
		})
		s := &search{lab: l, head: head, clean: clean, toolchain: name}
		result, detail, err := s.prove(ctx, files)
		if err != nil {
			return Step{}, err
		}
		lines = append(lines, detail)
		if step.Result == Pass || result == Fail {
			step.Result = result
		}
	}
	step.Detail = strings.Join(lines, "\n")
	return step, nil
}

// testedToolchains names those whose own runners ran tests, or holds only "" if none did.
func testedToolchains(run lab.Run) (names []string) {
	for _, trial := range run.Trials {
		for _, r := range trial.Reports {
			// A program in any language may print TAP.
			if r.Toolchain != "" && r.Runner != report.TAP && len(r.Tests) > 0 && !slices.Contains(names, r.Toolchain) {
				names = append(names, r.Toolchain)
			}
		}
	}
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func (s *search) prove(ctx context.Context, files []string) (Result, string, error) {
	if len(files) == 0 {
		return Skip, "there is no " + strings.TrimSpace(s.toolchain+" source file") + " to break", nil
	}
	err := s.find(ctx, files)
	if s.loaded == nil && err == nil && s.toolchain == "" {
		s.nonsense, s.runs = true, 0
		err = s.find(ctx, files)
	}
	broken := files[0]
	if len(files) > 1 {
		broken += " and every other source file"
	}
	switch {
	case err != nil:
		return "", "", err
	case len(s.loaded) == 1:
		return Pass, "they fail when " + s.loaded[0] + " is broken there, so they test the checkout's own code", nil
	case s.loaded != nil:
		return Pass, "they fail when " + s.loaded[0] + " and others are broken there, so they test the checkout's own code", nil
	case s.greatest == stopsEarly:
		return Skip, "with a source file broken they fail before any test does, so it is not shown which code the tests load", nil
	case s.greatest == stopsSetup:
		return Fail, "only a setup command fails when a source file is broken, so the verify commands may be testing nothing", nil
	}
	return Fail, "they still pass with " + broken + " broken, so they may be testing another copy of the code, or nothing", nil
}

// find tries the likeliest file, and then the rest together, which it halves for as long as that has an effect.
func (s *search) find(ctx context.Context, files []string) error {
	if _, err := s.bisect(ctx, files[:1], false); err != nil {
		return err
	}
	_, err := s.bisect(ctx, files[1:], false)
	return err
}

// bisect reports whether breaking some files has an effect. If that is known already, it runs them only if they are a single file.
func (s *search) bisect(ctx context.Context, files []string, known bool) (effective bool, err error) {
	if len(files) == 0 || len(s.loaded) == 1 || s.runs >= maxRuns {
		return false, nil
	}
	if !known || len(files) == 1 {
		result, err := s.try(ctx, files)
		if err != nil || result == unnoticed {
			return false, err
		}
		s.greatest = max(s.greatest, result)
		if result == noticed {
			s.loaded = files
		}
	}
	if len(files) == 1 {
		return true, nil
	}
	half := len(files) / 2
	inFirst, err := s.bisect(ctx, files[:half], false)
	if err == nil {
		_, err = s.bisect(ctx, files[half:], !inFirst)
	}
	return true, err
}

func (s *search) try(ctx context.Context, files []string) (effect, error) {
	s.runs++
	broken := map[string][]byte{}
	for _, name := range files {
		broken[name] = []byte(") broken on purpose by dojo setup (\n")
		if chain, known := s.lab.Toolchains().Of(name); known && !s.nonsense {
			source, err := s.head.Read(ctx, name)
			if err != nil && !tree.Unreadable(err) {
				return unnoticed, err
			}
			broken[name] = chain.Break(source)
		}
	}
	commit, err := s.lab.Replace(ctx, s.head, broken)
	if err != nil {
		return unnoticed, err
	}
	run, err := s.lab.Do(ctx, lab.Order{Commit: commit, Commands: s.commands(), Once: true, TestsOnly: s.toolchain != ""})
	if err != nil || run.Setup != nil {
		return stopsSetup, err
	}
	result := unnoticed
	for i, trial := range run.Trials {
		if clean := s.clean.Trials[i]; s.counts(clean) {
			result = max(result, s.effectOn(clean, trial))
		}
	}
	return result, nil
}

// commands returns the verify commands as far as the last that counts. Those after it are mostly linters.
func (s *search) commands() (commands []string) {
	var needed int
	for i, trial := range s.clean.Trials {
		commands = append(commands, trial.Command)
		if s.counts(trial) {
			needed = i + 1
		}
	}
	return commands[:needed]
}

// counts reports whether a command, going by its clean run, is one that has to notice.
func (s *search) counts(clean lab.Trial) bool {
	if s.toolchain != "" {
		return slices.ContainsFunc(clean.Reports, func(r report.Report) bool { return r.Toolchain == s.toolchain })
	}
	hasResults := func(t lab.Trial) bool { return len(t.Reports) > 0 }
	return hasResults(clean) || !slices.ContainsFunc(s.clean.Trials, hasResults)
}

// effectOn compares a command's run on broken files with its clean one, in which some tests may fail too.
func (s *search) effectOn(clean, broken lab.Trial) effect {
	before := clean.ByID()
	isFresh := func(t report.Test) bool { return t.Status.Failed() && !before[t.ID()].Status.Failed() }
	hit := func(r report.Report) bool {
		return (s.toolchain == "" || r.Toolchain == s.toolchain) && (r.Unfinished != "" || slices.ContainsFunc(r.Tests, isFresh))
	}
	stopped := clean.Passed() && !broken.Passed() || len(broken.Tests()) < len(clean.Tests())
	switch {
	case slices.ContainsFunc(broken.Reports, hit), stopped && s.toolchain == "":
		return noticed
	case stopped:
		return stopsEarly
	}
	return unnoticed
}
