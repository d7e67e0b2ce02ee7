package staleimpl

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/lang/markdown"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A scriptCall is a file that a shell block runs.
type scriptCall struct {
	link.Mention
	// Dir is where the block's cd commands have led, from wherever it starts.
	Dir string
}

var (
	// simpleCommand matches the text between a shell's operators.
	simpleCommand = lazy.New(`[^;&|()]+`)
	shellWord     = lazy.New(`\S+`)
	// launcher matches a word that may come before the file which a command runs. What follows -c or -m is no file.
	launcher = lazy.New(`^(?:\$|\w+=.*|-[a-bd-ln-z]+|--[\w-]+|sudo|env|time|exec|source|\.|(?:ba|z)?sh|pwsh|python[\d.]*` +
		`|node|tsx|ts-node|deno|bun|ruby|perl|php|npx|uv|poetry|go|run)$`)
	plainPath = lazy.New(`^[\w.][\w./-]*$`)
)

func isShell(l markdown.Line) bool {
	return l.Fenced && slices.Contains([]string{"", "sh", "bash", "zsh", "shell", "console", "shell-session", "fish", "powershell"}, l.Language)
}

// scriptCalls lists the files that the shell blocks of a document run.
func scriptCalls(src []byte) ([]scriptCall, error) {
	var calls []scriptCall
	var block shellBlock
	for l := range markdown.Lines(string(src)) {
		if block.named == nil || l.Number != block.lastLine+1 {
			block = shellBlock{dir: ".", named: map[string]bool{}}
		}
		if isShell(l) {
			calls = append(calls, block.read(l)...)
		}
	}
	return calls, nil
}

// A shellBlock is what the lines of a block so far have done.
type shellBlock struct {
	lastLine int
	// dir is "" once it is unknown.
	dir string
	// named holds the arguments of its commands, which may have made such a file.
	named map[string]bool
	// continued is true if the next line adds to the last one's arguments, and in a here-document from then on.
	continued, inDocument bool
}

func (b *shellBlock) read(l markdown.Line) (calls []scriptCall) {
	text, _, _ := strings.Cut(" "+l.Text, " #")
	text = strings.TrimPrefix(text, " ")
	// A transcript has its commands after a prompt, and the rest is their output.
	skip := b.continued || b.inDocument || (l.Language == "console" || l.Language == "shell-session") && !strings.Contains(text, "$ ")
	b.lastLine = l.Number
	b.continued = strings.HasSuffix(text, `\`)
	b.inDocument = b.inDocument || strings.Contains(text, "<<")
	for _, command := range simpleCommand.FindAllStringIndex(text, -1) {
		part := text[command[0]:command[1]]
		spans, words := shellWord.FindAllStringIndex(part, -1), shellWord.FindAllString(part, -1)
		first := slices.IndexFunc(words, func(word string) bool { return !launcher.MatchString(word) })
		if first < 0 || skip {
			continue
		}
		word := words[first]
		launched := first > 0 && words[first-1] != "$" && !strings.Contains(words[first-1], "=")
		// In a block of no language, a path that stands alone may be part of a list of files.
		isRun := launched || strings.HasPrefix(word, "./") || strings.Contains(word, "/") && l.Language != ""
		switch {
		case word == "cd" || word == "pushd":
			b.enter(words[first+1:])
		case isRun && b.dir != "" && plainPath.MatchString(word) && strings.ContainsAny(word, "./") && !b.named[path.Clean(word)]:
			calls = append(calls, scriptCall{link.Mention{Text: word, Start: l.Start + command[0] + spans[first][0], Line: l.Number}, b.dir})
		}
		for _, argument := range words[first+1:] {
			b.named[path.Clean(strings.TrimLeft(argument, ">"))] = true
		}
	}
	return calls
}

func (b *shellBlock) enter(arguments []string) {
	if b.dir != "" && len(arguments) == 1 && plainPath.MatchString(arguments[0]) {
		b.dir = path.Join(b.dir, arguments[0])
	} else {
		b.dir = ""
	}
}

// missingScripts lists the files that an agent's instructions say to run, and that are nowhere the agent could start from.
func missingScripts(ctx context.Context, t *tree.Tree, guide string) ([]scriptCall, error) {
	if !tree.IsAgentGuide(guide) {
		return nil, nil
	}
	calls, err := tree.Derive(ctx, t, guide, "script-calls", scriptCalls)
	return slices.DeleteFunc(slices.Clone(calls), func(c scriptCall) bool {
		for dir := guide; dir != "."; {
			dir = path.Dir(dir)
			// A block often lists commands that are each meant to be run from its start.
			for _, name := range []string{path.Join(dir, c.Dir, c.Text), path.Join(dir, c.Text)} {
				if t.Has(name) || t.IsDir(name) || t.Opaque(name) {
					return true
				}
			}
		}
		return false
	}), err
}

func reportScripts(ctx context.Context, pass *check.Pass) error {
	return pass.Each(ctx, tree.IsAgentGuide, func(ctx context.Context, guide string) error {
		missing, err := missingScripts(ctx, pass.Tree, guide)
		if err != nil {
			return err
		}
		var mentions []link.Mention
		for _, c := range missing {
			mentions = append(mentions, c.Mention)
		}
		current, err := link.Current(ctx, pass.Tree, guide, mentions)
		for _, c := range missing {
			if err == nil && slices.Contains(current, c.Mention) {
				err = c.report(ctx, pass, guide)
			}
		}
		return err
	})
}

// report reports a missing script if git once tracked it, in the guide's folder or at the root.
func (c scriptCall) report(ctx context.Context, pass *check.Pass, guide string) error {
	history, err := pass.Tree.History(ctx)
	if err != nil {
		return err
	}
	for _, start := range []string{path.Join(path.Dir(guide), c.Dir), c.Dir} {
		name := path.Join(start, c.Text)
		removal, removed := history.Removal(name)
		if !removed || removal.Path != name {
			continue
		}
		// What is ignored now is built.
		if ignored, err := pass.Tree.Ignored(ctx, name); ignored || err != nil {
			return err
		}
		// The text around the block may send the agent to a folder that has such a file. Then only a line from before the removal is stale.
		if slices.ContainsFunc(pass.Tree.Files(), func(f tree.File) bool { return strings.HasSuffix(f.Path, path.Clean("/"+c.Text)) }) {
			if cited, err := history.Cited(ctx, removal, guide, c.Text); !cited {
				return err
			}
		}
		f := check.Finding{Path: guide, Line: c.Line, Key: c.Text, Message: fmt.Sprintf("`%s` no longer works: its removal is staged", c.Text)}
		if removal.Commit != "" {
			f.Message = fmt.Sprintf("`%s` no longer works: %s left that path in %s", c.Text, name, git.Short(removal.Commit))
		}
		if pass.Fixes {
			move, err := history.Successor(ctx, name)
			if err != nil {
				return err
			}
			f.Fix = c.fix(start, move)
		}
		pass.Report(f)
		break
	}
	return nil
}

// fix follows a script that kept its language, or returns nil.
func (c scriptCall) fix(start string, move tree.Move) *check.Fix {
	text, err := filepath.Rel(start, move.To)
	if move.To == "" || err != nil || !plainPath.MatchString(text) || path.Ext(text) != path.Ext(c.Text) {
		return nil
	}
	if !strings.HasPrefix(text, "../") && (strings.HasPrefix(c.Text, "./") || !strings.Contains(text, "/") && strings.Contains(c.Text, "/")) {
		text = "./" + text
	}
	return &check.Fix{
		Description: fmt.Sprintf("%s -> %s (%s)", c.Text, text, link.Renamed(move)),
		Edits:       []check.Edit{{Start: c.Start, End: c.Start + len(c.Text), Text: text}},
	}
}
