package diff

import (
	"context"
	"path"
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// usage is what a set of commands runs, directly or through other scripts.
type usage struct {
	// files maps a script's path to the command that leads to it.
	files map[string]string
	// scripts maps the path of a package.json to the scripts of it that run.
	scripts map[string][]string
}

// reach follows commands through the shell scripts, makefiles and package scripts of a tree.
func reach(ctx context.Context, t *tree.Tree, commands []string) (usage, error) {
	w := &walker{tree: t, usage: usage{map[string]string{}, map[string][]string{}}}
	for _, command := range commands {
		w.command = command
		w.script(ctx, ".", command)
	}
	return w.usage, w.err
}

type walker struct {
	usage
	tree    *tree.Tree
	command string
	// indirect is set inside a script, and where a program's output is examined
	// rather than its exit code taken. What runs there is usually the code under test.
	indirect bool
	err      error
}

func (w *walker) script(ctx context.Context, dir, text string) {
	file, err := shell.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return // not shell that dojo can follow; the file that holds it is protected all the same
	}
	outer := w.indirect
	defer func() { w.indirect = outer }()
	var examinedUntil uint
	shell.Walk(file, func(node shell.Node) bool {
		if pipe, ok := node.(*shell.BinaryCmd); ok && pipe.Op == shell.Pipe {
			examinedUntil = max(examinedUntil, pipe.X.End().Offset())
		} else if substitution, ok := node.(*shell.CmdSubst); ok {
			examinedUntil = max(examinedUntil, substitution.End().Offset())
		}
		call, ok := node.(*shell.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		examined := call.Pos().Offset() < examinedUntil
		sourced := slices.Contains([]string{".", "source"}, call.Args[0].Lit())
		w.indirect = outer || examined || sourced
		words := make([]string, len(call.Args))
		for i, word := range call.Args {
			words[i] = strings.Trim(text[word.Pos().Offset():word.End().Offset()], `"'`)
		}
		if words[0] == "cd" && len(words) == 2 && w.tree.IsDir(path.Join(dir, words[1])) {
			dir = path.Join(dir, words[1])
		}
		w.call(ctx, dir, words)
		return true
	})
}

var (
	interpreter = lazy.New(`^(\.|source|(ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|deno|ruby|perl|php)$`)
	wrapper     = lazy.New(`^(env|exec|command|time|timeout|nice|npx|uv|poetry|pipenv|run|cross-env|\w+=.*|-.*|\d+[smh]?)$`)
)

func (w *walker) call(ctx context.Context, dir string, words []string) {
	for len(words) > 1 && wrapper.MatchString(words[0]) {
		words = words[1:]
	}
	program, args := path.Base(words[0]), words[1:]
	after := func(flags ...string) string {
		if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) }); i >= 0 && i+1 < len(args) {
			return args[i+1]
		}
		return ""
	}
	if strings.Contains(words[0], "/") {
		w.file(ctx, dir, words[0])
	}
	switch {
	case program == "make" || program == "just":
		dir = path.Join(dir, after("-C", "--directory"))
		// Whichever of these comes first wins, so a new one can replace the rest.
		candidates := []string{after("-f", "--file"), "GNUmakefile", "makefile", "Makefile"}
		if program == "just" {
			candidates = []string{after("-f", "--justfile"), "justfile", "Justfile", ".justfile"}
		}
		if slices.ContainsFunc(candidates, func(name string) bool { return w.tree.Has(path.Join(dir, name)) }) {
			for _, name := range candidates {
				w.recipes(ctx, dir, path.Join(dir, name))
			}
		}
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program):
		w.packageScripts(ctx, path.Join(dir, after("--prefix", "-C", "--dir", "--cwd")), args)
	case strings.HasSuffix(program, "sh") && after("-c") != "":
		w.script(ctx, dir, after("-c"))
	case interpreter.MatchString(program):
		if i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }); i >= 0 {
			w.file(ctx, dir, args[i])
		}
	}
}

var shellShebang = lazy.New(`\A#!.*\b(ba|z|da)?sh\b`)

// file protects a script. A test in a language that the tamper gate reads is left to that gate, so that it can grow.
func (w *walker) file(ctx context.Context, dir, word string) {
	name := path.Join(dir, word)
	readable := slices.Contains([]string{".py", ".js", ".mjs", ".cjs", ".ts", ".mts"}, path.Ext(name))
	if !w.tree.Has(name) || w.files[name] != "" {
		return
	}
	isReadableTest := readable && tree.IsTest(name)
	isCodeUnderTest := w.indirect && !checkScript.MatchString(name)
	if isReadableTest || isCodeUnderTest {
		return
	}
	w.files[name] = w.command
	text := w.read(ctx, name)
	if path.Ext(name) == ".sh" || shellShebang.MatchString(text) {
		w.inside(ctx, dir, text)
	}
}

var checkScript = lazy.New(`(?i)(^|[/_.-])((run)?tests?|checks?|lint|verify|accept(ance)?|assert|ci|scripts|hack)([/_.-]|$)`)

// inside follows the text of a script that a command runs.
func (w *walker) inside(ctx context.Context, dir, text string) {
	outer := w.indirect
	w.indirect = true
	w.script(ctx, dir, text)
	w.indirect = outer
}

// recipes protects a makefile and what it includes. The scripts in its recipes
// are followed only where they look like checks, since most targets never run.
func (w *walker) recipes(ctx context.Context, dir, name string) {
	if w.files[name] != "" {
		return
	}
	w.files[name] = w.command
	var checking bool
	for line := range strings.Lines(w.read(ctx, name)) {
		if included, ok := strings.CutPrefix(strings.TrimLeft(line, "-s"), "include "); ok {
			for file := range strings.FieldsSeq(included) {
				w.recipes(ctx, dir, path.Join(dir, file))
			}
		} else if target, _, ok := strings.Cut(line, ":"); ok && line[0] != '\t' && line[0] != ' ' {
			checking = checkTarget.MatchString(target) || slices.Contains(strings.Fields(w.command), target)
		} else if checking {
			w.inside(ctx, dir, strings.TrimLeft(line, " \t@-+"))
		}
	}
}

var checkTarget = lazy.New(`test|check|lint|verify`)

func (w *walker) packageScripts(ctx context.Context, dir string, args []string) {
	manifest := path.Join(dir, "package.json")
	scripts := packageScripts([]byte(plaintext.Trim(w.read(ctx, manifest))))
	for _, name := range args {
		if script, ok := scripts[name]; ok && !slices.Contains(w.scripts[manifest], name) {
			w.scripts[manifest] = append(w.scripts[manifest], name)
			w.inside(ctx, dir, strings.Join([]string{scripts["pre"+name], script, scripts["post"+name]}, "\n"))
		}
	}
}

func (w *walker) read(ctx context.Context, name string) string {
	content, err := w.tree.Read(ctx, name)
	if err != nil && !tree.Unreadable(err) {
		w.err = err
	}
	return string(content)
}
