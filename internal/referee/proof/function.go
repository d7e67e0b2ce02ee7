package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A function is a part of one of the change's source files.
type function struct {
	syntax.Part
	path string
	src  []byte
	// text is its whole lines. What lies outside the functions has none.
	text string
}

// functionsIn returns the parts of a source file, of which the first is all that lies outside its functions.
func functionsIn(name string, src []byte) (functions []function, err error) {
	parts, err := syntax.Parts(name, src)
	lines := strings.Split(string(src), "\n")
	for _, part := range parts {
		fn := function{Part: part, path: name, src: src}
		if part.Name != "" {
			fn.text = strings.Join(lines[part.Line-1:min(part.End, len(lines))], "\n")
		}
		functions = append(functions, fn)
	}
	return functions, err
}

// bare returns the function's name without that of what it is a member of.
func (f function) bare() string { return f.Name[strings.LastIndex(f.Name, ".")+1:] }

func (f function) holds(line int) bool { return f.Line <= line && line <= f.End }

// withoutLayout returns the function's text with only the blank space that has a meaning: in Python, how its lines are indented.
func (f function) withoutLayout() string {
	squeezed := strings.Join(strings.Fields(f.text), " ")
	if syntax.DialectOf(f.path) != syntax.Python {
		return squeezed
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	var depths []int
	for line := range strings.Lines(f.text) {
		if strings.TrimSpace(line) != "" {
			depths = append(depths, indent(line)-indent(f.text))
		}
	}
	return fmt.Sprint(squeezed, depths)
}

// visibility matches what says who may call a function.
var visibility = lazy.New(`\b(?:export(?: default)?|pub(?: ?\([^)]*\))?|public|protected|private) |^(?:module\.)?exports\.|\bconst `)

// behaviour returns the function's text without its name and its visibility, which do not change what it does.
func (f function) behaviour() string {
	return word.ReplaceAllStringFunc(visibility.ReplaceAllString(f.withoutLayout(), ""), func(name string) string {
		if name == f.bare() {
			return ""
		}
		return name
	})
}

// changedFunctions returns the functions of a file that are not as they were, and what lies outside its functions.
func changedFunctions(f diff.File) (changed []function, outside function, err error) {
	after, err := functionsIn(f.Path, f.After)
	if err != nil {
		return nil, outside, err
	}
	before, _ := functionsIn(f.Path, f.Before) // if it could not be parsed, every function has changed
	had := map[string]bool{}
	for _, fn := range before {
		had[fn.withoutLayout()] = true
	}
	return slices.DeleteFunc(slices.Clone(after[1:]), func(fn function) bool { return had[fn.withoutLayout()] }), after[0], nil
}
