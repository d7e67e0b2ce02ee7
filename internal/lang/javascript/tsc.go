package javascript

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// tscStopped matches the errors after which tsc checks no types: those with no file,
// those in its settings, and its parser's. Other codes from 1000 on are the type checker's.
var tscStopped = lazy.New(`^error TS\d+: |^\S*[tj]sconfig\S*\.json\(\d+,\d+\): error ` +
	`|^TS(100[235]|101[012]|1068|1109|1110|112[4-9]|113[0-9]|114[0246]|116[01]|118[015]|138[12]|143[4-9]|144[0-3]|1472|2657|2809|` +
	`1700[28]|1701[45]): `)

func tsc() toolchain.Linter {
	return toolchain.Linter{
		Name: "tsc", Type: "TYPE_ERROR", Find: findTSC, Arguments: tscArguments, Bypass: "tsc, exit code",
		Layout: &diagnostic.Layout{
			Problems:  []string{"%f(%l,%c): error %m"},
			Continued: true,
			Code:      lazy.New(`^(TS\d+): `),
		},
		Exits: []int{0, 1, 2}, Stopped: tscStopped,
		Scope:    []string{"**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"},
		Settings: []string{"**/{t,j}sconfig*.json"},
		StandIns: declarationsOf,
		Evasion:  lazy.New(`\bas\s+(any|never|unknown\s+as)\b`),
	}
}

// declarationsOf returns the files that tsc prefers to one of JavaScript.
func declarationsOf(name string) []string {
	extension := path.Ext(name)
	if !strings.Contains(extension, "js") {
		return nil
	}
	stem, typed := strings.TrimSuffix(name, extension), strings.Replace(extension, "js", "ts", 1)
	return []string{stem + ".d" + strings.TrimSuffix(typed, "x"), stem + typed}
}

func tscArguments(call script.Call) ([]string, bool) {
	given, runs := argumentsOf(call, "tsc")
	var args []string
	for i := 0; i < len(given); i++ {
		next := ""
		if i+1 < len(given) {
			next = given[i+1]
		}
		switch word := given[i]; {
		case slices.Contains([]string{"--noemit", "--pretty", "--watch", "-w"}, strings.ToLower(word)):
			if next == "true" || next == "false" {
				i++
			}
		case (word == "-p" || word == "--project") && slices.Contains([]string{".", "tsconfig.json"}, path.Clean(next)):
			i++
		case word == "--build":
			args = append(args, "-b")
		default:
			args = append(args, word)
		}
	}
	return args, runs
}

var (
	refers      = lazy.New(`"references"\s*:\s*\[\s*[^\s\]]`)
	namesInputs = lazy.New(`"(include|files|references)"\s*:`)
)

func findTSC(s *toolchain.Survey) (lints []toolchain.Lint) {
	dirs := s.Folders("tsconfig.json")
	var covering []string
	for _, dir := range dirs {
		settings := s.Text(dir, "tsconfig.json")
		declared := declaredProjects(s, dir)
		isPackage := s.Has(dir, "package.json")
		inside := func(outer string) bool { return toolchain.Within(dir, outer) }
		extendsIt := func(other string) bool {
			return other != dir && toolchain.Within(other, dir) && s.Has(other, "package.json")
		}
		switch {
		case slices.ContainsFunc(covering, inside):
			continue
		case !isPackage && slices.ContainsFunc(lints, func(l toolchain.Lint) bool { return inside(l.Dir) }):
			continue
		case len(declared) == 0 && !namesInputs.MatchString(settings) && slices.ContainsFunc(dirs, extendsIt):
			continue // it only holds what a workspace's packages share
		}
		if len(declared) == 0 {
			declared = [][]string{nil}
		}
		for _, args := range declared {
			// Without -b, tsc passes a project that only refers to others, and checks nothing.
			if refers.MatchString(settings) && len(args) == 0 {
				args = []string{"-b"}
			}
			if slices.Contains(args, "-b") {
				covering = append(covering, dir)
			}
			lints = append(lints, tscLint(s, dir, args))
		}
	}
	return lints
}

// declaredProjects returns the arguments of each different call of tsc in a folder, less those that name source files in place of a project.
func declaredProjects(s *toolchain.Survey, dir string) (all [][]string) {
	isSource := func(arg string) bool {
		return strings.HasSuffix(arg, "ts") && path.Ext(arg) != "" || path.Ext(arg) == ".js"
	}
	for _, call := range declaredCalls(s, dir) {
		args, runs := toolchain.DeclaredArguments([]script.Call{call}, tscArguments)
		known := slices.ContainsFunc(all, func(other []string) bool { return slices.Equal(args, other) })
		if runs && !known && !slices.ContainsFunc(args, isSource) {
			all = append(all, args)
		}
	}
	return all
}

func tscLint(s *toolchain.Survey, dir string, args []string) toolchain.Lint {
	outputs := [][]string{{"--noEmit", "--pretty", "false"}}
	if slices.Contains(args, "-b") {
		outputs = append(outputs, []string{"--pretty", "false"}) // a project that another refers to has to emit
	}
	lint := toolchain.Lint{Dir: dir}
	for _, launcher := range launchers(s, dir, "tsc") {
		for _, output := range outputs {
			lint.Ways = append(lint.Ways, toolchain.Way{Command: slices.Concat(launcher, args, output)})
		}
	}
	return lint
}
