package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// Paths is the argument of a fix command that stands for all the files to repair.
const Paths = "{paths}"

// A Linter is a linter or a type checker whose findings dojo can work through.
type Linter struct {
	// Name is that of its capability, and Type the type of its findings.
	Name, Type string
	// Find returns the projects in a repository that configure it.
	Find func(*Survey) []Lint
	// Arguments reports whether a call runs the linter, and returns those of its arguments that decide what it finds.
	Arguments func(script.Call) (args []string, runs bool)
	// Bypass is its name among the programs that a [Probe] lets pass.
	Bypass string
	// Variables are assignments that the shell makes before it runs.
	Variables []string

	// Layout is how it prints problems as lines. It is nil if only its SARIF is read.
	Layout *diagnostic.Layout
	// Exits are its exit codes after a whole check.
	Exits []int
	// Stopped, if set, matches a problem, written as "CODE: message", that keeps it from checking other files.
	// For one that prints lines, it is also tried on each of those.
	Stopped *lazy.Regexp
	// Unparsed, if set, reports whether a problem says that it cannot parse that one file.
	Unparsed func(diagnostic.Problem) bool

	// Scope matches the files that a repair may change. Without it, those are the files of the findings.
	Scope []string
	// Settings match the files that decide what it reports.
	Settings []string
	// StandIns, if set, returns the files that it would check in place of a file, if they existed.
	StandIns func(name string) []string
	// Evasion, if set, matches code that is no suppression, and turns the linter off for an expression or a block.
	Evasion *lazy.Regexp
}

// A Lint is one project's use of a linter.
type Lint struct {
	// Dir is the folder that the linter runs in, from the repository's root.
	Dir string
	// Ways are the commands that may run it there, the likeliest first.
	Ways []Way
}

// A Way is a command that runs a linter on a whole project.
type Way struct {
	Command []string
	// Fix, if set, repairs what the linter can by itself.
	Fix []string
	// SARIF means that the command prints that, and not lines.
	SARIF bool
}

// Linters returns those of every toolchain.
func (s Set) Linters() (all []Linter) {
	for _, t := range s {
		all = append(all, t.Linters...)
	}
	return all
}

// Layouts returns every layout that dojo knows, the common one last.
func (s Set) Layouts() (all []diagnostic.Layout) {
	for _, linter := range s.Linters() {
		if linter.Layout != nil {
			all = append(all, *linter.Layout)
		}
	}
	return append(all, diagnostic.Common())
}

// LinterOf returns the linter that a call runs, and the arguments that decide what it finds.
func (s Set) LinterOf(call script.Call) (linter Linter, args []string, found bool) {
	for _, linter := range s.Linters() {
		if args, runs := linter.Arguments(call); runs {
			return linter, args, true
		}
	}
	return Linter{}, nil, false
}

// FindAlike reports whether two calls find the same problems, however they print them.
func (s Set) FindAlike(a, b script.Call) bool {
	first, firstArgs, firstKnown := s.LinterOf(a)
	second, secondArgs, secondKnown := s.LinterOf(b)
	switch {
	case a.Dir != b.Dir:
		return false
	case !firstKnown || !secondKnown:
		return slices.Equal(a.Words, b.Words)
	}
	return first.Name == second.Name && slices.Equal(canonical(firstArgs), canonical(secondArgs))
}

// canonical leaves out the differences between two ways to write the same arguments.
func canonical(args []string) (words []string) {
	for _, arg := range args {
		for _, word := range strings.SplitN(arg, "=", 2) {
			words = append(words, path.Clean(word))
		}
	}
	return words
}

// DeclaredArguments returns those of the first of some calls that runs a linter in the same way wherever it is run.
func DeclaredArguments(calls []script.Call, arguments func(script.Call) ([]string, bool)) (args []string, found bool) {
	expands := func(word string) bool { return strings.ContainsAny(word, "$`") || strings.Contains(word, "{posargs") }
	for _, call := range calls {
		if args, runs := arguments(call); runs && !slices.ContainsFunc(args, expands) && !call.Has("--version", "-version") {
			return args, true
		}
	}
	return nil, false
}

// WithoutFlags returns some arguments less those flags. A flag that ends in "=" has a value, after that sign or as the next argument.
func WithoutFlags(args []string, flags ...string) []string {
	kept := []string{}
	for i := 0; i < len(args); i++ {
		name, _, joined := strings.Cut(args[i], "=")
		valued := slices.Contains(flags, name+"=")
		switch {
		case valued && !joined:
			i++
		case !valued && !slices.Contains(flags, name):
			kept = append(kept, args[i])
		}
	}
	return kept
}

// OrElse returns some arguments or, if there are none, the usual ones.
func OrElse(args []string, usual ...string) []string {
	if len(args) == 0 {
		return usual
	}
	return args
}

// OnlyFlags returns the arguments that name none of a folder's files, so that a fix command can be given its own.
// takeValues lists the flags whose value may be such a name.
func (s *Survey) OnlyFlags(dir string, args []string, takeValues ...string) (flags []string) {
	for i, arg := range args {
		name := path.Join(dir, arg)
		isTarget := name == dir || s.Files.Has(name) || s.Files.IsDir(name) || strings.ContainsAny(arg, "*{")
		isValue := i > 0 && slices.Contains(takeValues, args[i-1])
		if strings.HasPrefix(arg, "-") || isValue || !isTarget {
			flags = append(flags, arg)
		}
	}
	return flags
}
