// Package script works out which programs a command line runs, through shell scripts and makefiles, without running it.
package script

import (
	"path"
	"slices"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Call is one program that a script runs.
type Call struct {
	// Dir is where it runs, from the repository's root.
	Dir string
	// Words are the program and its arguments, without quotes. One that the shell would expand stays as it is written.
	Words []string
}

// Program returns the name of the program, without its folder.
func (c Call) Program() string { return path.Base(c.Words[0]) }

// Builtin reports whether the shell carries the call out itself.
func (c Call) Builtin() bool { return slices.Contains(builtins, c.Words[0]) }

// Has reports whether one of the arguments is among words.
func (c Call) Has(words ...string) bool {
	return slices.ContainsFunc(c.Words[1:], func(word string) bool { return slices.Contains(words, word) })
}

// Values returns what is given for some flags, as "--flag value" or "--flag=value".
func (c Call) Values(flags ...string) (values []string) {
	for i, word := range c.Words {
		name, value, joined := strings.Cut(word, "=")
		switch {
		case !slices.Contains(flags, name):
		case joined:
			values = append(values, value)
		case i+1 < len(c.Words):
			values = append(values, c.Words[i+1])
		}
	}
	return values
}

// From returns the call that begins at one of the words, as a wrapper would run it.
func (c Call) From(word int) Call { return Call{Dir: c.Dir, Words: c.Words[word:]} }

// Literal reports whether the call means the same wherever it is run, having no variable or template in it.
func (c Call) Literal() bool {
	return !slices.ContainsFunc(c.Words, func(word string) bool { return strings.ContainsAny(word, "$`{") })
}

// String writes a literal call as a command line.
func (c Call) String() string {
	quoted := make([]string, len(c.Words))
	for i, word := range c.Words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

var plainWord = lazy.New(`^[\w@%+=:,./-]+$`)

// Quote writes text as one word of a command line.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// A Script is the calls that some shell text makes, in their order.
type Script struct {
	Calls []Call
	// Incomplete means that the calls are not the whole story: some may run many times
	// or have their output diverted, or a part could not be followed.
	Incomplete bool
}

// Append adds a script that runs after this one.
func (s *Script) Append(more Script) {
	s.Calls = append(s.Calls, more.Calls...)
	s.Incomplete = s.Incomplete || more.Incomplete
}

// Parse returns the calls in shell text that runs in dir. Those of the shell's own commands that cannot fail are left out.
func Parse(dir, text string) Script {
	file, err := shell.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return Script{Incomplete: true}
	}
	p := &parser{text: text, dir: dir}
	shell.Walk(file, p.visit)
	return p.Script
}

type parser struct {
	Script
	text, dir string
}

var (
	// harmless are the shell's own commands that cannot fail, and builtins those that can.
	harmless = []string{":", "echo", "export", "printf", "set", "true", "ulimit", "umask", "unset"}
	builtins = []string{"[", "command", "exit", "false", "read", "test"}
	wrapper  = lazy.New(`^(env|exec|time|timeout|nice)$`)
	// wrapperArgument matches what stands between a wrapper and the program that it runs.
	wrapperArgument = lazy.New(`^(\w+=.*|-.*|\d+[smh]?)$`)
)

func (p *parser) visit(node shell.Node) bool {
	switch node := node.(type) {
	case *shell.ForClause, *shell.WhileClause, *shell.FuncDecl, *shell.Redirect:
		p.Incomplete = true
	case *shell.TestClause, *shell.ArithmCmd:
		p.check()
		return false
	case *shell.Subshell:
		outer := p.dir
		for _, statement := range node.Stmts {
			shell.Walk(statement, p.visit)
		}
		p.dir = outer
		return false
	case *shell.CallExpr:
		p.call(node)
		return false
	}
	return true
}

func (p *parser) call(node *shell.CallExpr) {
	var words []string
	for _, word := range node.Args {
		words = append(words, p.word(word.Parts))
	}
	for len(words) > 1 && wrapper.MatchString(words[0]) {
		words = words[1:]
		for len(words) > 1 && wrapperArgument.MatchString(words[0]) {
			words = words[1:]
		}
	}
	switch {
	case len(words) > 1 && words[0] == "command" && words[1] != "-v":
		p.Calls = append(p.Calls, Call{Dir: p.dir, Words: words[1:]})
	case len(words) == 0 || slices.Contains(harmless, words[0]):
		if substitutes(node) {
			p.check()
		}
	case words[0] == "cd" && len(words) == 2:
		p.dir = path.Join(p.dir, words[1])
	default:
		p.Calls = append(p.Calls, Call{Dir: p.dir, Words: words})
	}
}

// check adds a call for something that the shell does itself, and that can fail.
func (p *parser) check() { p.Calls = append(p.Calls, Call{Dir: p.dir, Words: []string{"test"}}) }

func substitutes(node shell.Node) (found bool) {
	shell.Walk(node, func(inner shell.Node) bool {
		_, is := inner.(*shell.CmdSubst)
		found = found || is
		return !found
	})
	return found
}

func (p *parser) word(parts []shell.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *shell.SglQuoted:
			word.WriteString(part.Value)
		case *shell.DblQuoted:
			word.WriteString(p.word(part.Parts))
		case *shell.Lit:
			word.WriteString(part.Value)
		default:
			word.WriteString(p.text[part.Pos().Offset():part.End().Offset()])
		}
	}
	return word.String()
}
