// Package toolchain says what dojo has to know of an ecosystem in order to install,
// test and judge a project in it. Each ecosystem is one [Toolchain], from a package of its own.
package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A Toolchain is everything about one ecosystem. Its patterns are those of [tree.Match].
type Toolchain struct {
	Name string
	// Programs maps each of its programs to how a person gets it.
	Programs map[string]string
	// Runtime maps a program, or a project's wrapper of one, to the program that it runs on.
	Runtime map[string]string

	// Extensions are those of its source files.
	Extensions []string
	// Manifests match the files that decide what is installed, and RunnerSettings those that configure a test runner.
	Manifests, RunnerSettings []string
	// Installed names the folders that dependencies are installed in, and Litter those that any run may leave.
	Installed, Litter []string
	// Traces match what else an installer writes, when it builds nothing.
	Traces []string
	// Incremental, if set, is a build folder that stays between runs.
	Incremental *Incremental

	// Foreign matches the user's variables that would lead its tools out of a checkout,
	// and SearchPaths names those that are lists of folders to find code in.
	Foreign, SearchPaths []string
	// Variables, if set, returns entries for the environment of every checkout.
	Variables func(Environment) []string
	// UserSettings returns the user's own files that configure its tools, or say which version of them runs.
	UserSettings func(Environment) []string
	// Caches says where its tools keep what they download and build.
	Caches func(Environment) []Cache
	// Needed matches the user's variables that its tools go by, and Readable those of them that name code or certificates.
	Needed, Readable []string
	// Installations, if set, returns where its version managers keep their programs.
	Installations func(Environment) []string
	// Credentials, if set, returns the user's files that hold nothing but logins to registries.
	Credentials func(Environment) []string
	// RegistrySettings match a repository's files that may say which registries it uses.
	RegistrySettings []string
	// AskRegistries is a script that has its tools show their registries, by printing their URLs or by going to them.
	AskRegistries string

	// Propose returns the commands that install and test its projects in a repository.
	Propose func(*Survey) []Step
	// Expand, if set, follows a call into the scripts that a project declares.
	Expand script.Expander
	// Runner, if set, names the runner that a call starts, if nothing else in that call can be
	// left out for a failing test. Otherwise it returns "".
	Runner func(script.Call) string

	// Watch arranges for its runners to report to a probe, wherever in a command they start.
	Watch func(*Probe) error
	// Read returns what they reported, when the command has ended.
	Read func(*Probe) []report.Report
	// Checkers names the programs that only look at code. They are left out where code is broken on purpose.
	Checkers []string
	// Linters are those of its linters and type checkers that `dojo setup` makes capabilities of.
	Linters []Linter
	// Dependencies returns what a manifest or lock file says of each dependency: its version, or where it comes from.
	Dependencies func(name string, content []byte) Versions
	// Resolve, if set, says what has moved where one manifest cannot. From the texts of them all, by path, it returns
	// the versions that the build of each uses, with "" for one that is not certain.
	Resolve func(manifests map[string]string) map[string]Versions
	// Release, if set, tells one installed release of a dependency from another. It is asked of each
	// path that an installer wrote below root, and returns "" for all but the one that says which it is.
	Release func(root, name, dependency string) string
	// Break returns a source file changed so that a test which loads it cannot pass.
	Break func(source []byte) []byte
}

// An Incremental is a build folder in which a tool works out for itself what is stale.
type Incremental struct {
	// Folder is its name. It lies beside a file with the name Manifest.
	Manifest, Folder string
	// Parts are the folders in it that hold what is built.
	Parts []string
	// Tracked reports whether the tool does that for a file or folder in it, by name. The rest is cleared away.
	Tracked func(name string) bool
}

// A Set is the toolchains that dojo knows.
type Set []Toolchain

// Of returns the toolchain that a source file belongs to.
func (s Set) Of(name string) (Toolchain, bool) {
	for _, t := range s {
		if slices.Contains(t.Extensions, path.Ext(name)) {
			return t, true
		}
	}
	return Toolchain{}, false
}

// IsManifest reports whether a file decides what some toolchain installs.
func (s Set) IsManifest(name string) bool {
	return slices.ContainsFunc(s, func(t Toolchain) bool { return tree.Match(t.Manifests, name) })
}

// Dependencies returns what a file says of each dependency, if it is a manifest or lock file, and its toolchain.
func (s Set) Dependencies(name string, content []byte) (Versions, Toolchain) {
	for _, t := range s {
		if tree.Match(t.Manifests, name) {
			return t.Dependencies(name, plaintext.Trim(content)), t
		}
	}
	return nil, Toolchain{}
}

// IsRunnerSettings reports whether a file configures some toolchain's test runner.
func (s Set) IsRunnerSettings(name string) bool {
	return slices.ContainsFunc(s, func(t Toolchain) bool { return tree.Match(t.RunnerSettings, name) })
}

// IsInstalled reports whether a path is, or lies in, a folder of installed dependencies.
func (s Set) IsInstalled(name string) bool {
	return slices.ContainsFunc(s, func(t Toolchain) bool { return inFolder(name, t.Installed) })
}

// IsLock reports whether a file is a lock file, which nothing but an installer reads.
func (s Set) IsLock(name string) bool {
	return strings.Contains(path.Base(name), "lock") && s.IsManifest(name)
}

// IsInstallers reports whether a path is one that an installer writes when it builds nothing.
func (s Set) IsInstallers(name string) bool {
	isTrace := func(t Toolchain) bool { return tree.Match(t.Traces, name) }
	return s.IsInstalled(name) || s.IsLitter(name) || s.IsLock(name) || slices.ContainsFunc(s, isTrace)
}

// IncrementalOf returns the build folder that goes with a manifest, or nil.
func (s Set) IncrementalOf(manifest string) *Incremental {
	for _, t := range s {
		if t.Incremental != nil && t.Incremental.Manifest == path.Base(manifest) {
			return t.Incremental
		}
	}
	return nil
}

// IsLitter reports whether a path is, or lies in, a folder that any run may leave.
func (s Set) IsLitter(name string) bool {
	return slices.ContainsFunc(s, func(t Toolchain) bool { return inFolder(name, t.Litter) })
}

func inFolder(name string, folders []string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(folders, part) {
			return true
		}
	}
	return false
}

// All joins one list of every toolchain's.
func (s Set) All(list func(Toolchain) []string) (all []string) {
	for _, t := range s {
		all = append(all, list(t)...)
	}
	return all
}

// Follow returns the programs that a command line leads to, through every kind of script that dojo can read.
func (s Set) Follow(files *script.Files, command string) script.Script {
	return s.follow(files, script.Parse(".", command))
}

// FollowCall is [Set.Follow] for one call.
func (s Set) FollowCall(files *script.Files, call script.Call) script.Script {
	return s.follow(files, script.Script{Calls: []script.Call{call}})
}

func (s Set) follow(files *script.Files, start script.Script) script.Script {
	var expanders []script.Expander
	for _, t := range s {
		if t.Expand != nil {
			expanders = append(expanders, t.Expand)
		}
	}
	return start.Follow(files, expanders...)
}

// Runner is [Toolchain.Runner] for whichever toolchain knows the call.
func (s Set) Runner(call script.Call) string {
	for _, t := range s {
		if t.Runner == nil {
			continue
		}
		if runner := t.Runner(call); runner != "" {
			return runner
		}
	}
	return ""
}

// Needs returns the programs that another runs on.
func (s Set) Needs(program string) (needed []string) {
	for _, t := range s {
		if runtime, known := t.Runtime[program]; known {
			needed = append(needed, runtime)
		}
	}
	return needed
}

// Remedy says how to get a program that is missing.
func (s Set) Remedy(program string) string {
	for _, t := range s {
		if how, known := t.Programs[program]; known {
			return how
		}
	}
	return "install " + program + ", or put its folder on the PATH"
}
