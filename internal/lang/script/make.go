package script

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Makefile is as much of one as can be understood without running make.
type Makefile struct {
	dir       string
	rules     map[string]*rule
	first     string
	variables map[string]string
	// incomplete means that it has includes or conditions, which may give a target other recipes.
	incomplete bool
}

type rule struct{ prerequisites, recipe []string }

var (
	assignment = lazy.New(`^(?:export +)?([\w.]+) *(?:[:?+]|::)?= *(.*)$`)
	ruleLine   = lazy.New(`^([^\s:=#][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?$`)
	directive  = lazy.New(`^(-?include|ifn?eq|ifn?def|define)\b`)
	variable   = lazy.New(`\$[({](\w+)[)}]`)
)

// MakefileNames lists the files that make looks for, in its order.
func MakefileNames() []string { return []string{"GNUmakefile", "makefile", "Makefile"} }

// ReadMakefile reads the makefile of a folder. A folder without one has no targets.
func ReadMakefile(files *Files, dir string) Makefile {
	m := Makefile{dir: dir, rules: map[string]*rule{}, variables: map[string]string{"MAKE": "make"}}
	for _, name := range MakefileNames() {
		if name = path.Join(dir, name); files.Has(name) {
			m.parse(files.Text(name))
			break
		}
	}
	return m
}

func (m *Makefile) parse(text string) {
	var current []*rule
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r\n", "\n").Replace(text)
	for line := range strings.SplitSeq(text, "\n") {
		if command, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
			for _, r := range current {
				r.recipe = append(r.recipe, command)
			}
		} else if match := assignment.FindStringSubmatch(line); match != nil {
			m.variables[match[1]] = strings.TrimSpace(match[2])
		} else if directive.MatchString(strings.TrimSpace(line)) {
			m.incomplete = true
		} else if match := ruleLine.FindStringSubmatch(line); match != nil {
			current = m.add(strings.Fields(match[1]), match[2], match[3])
		}
	}
}

func (m *Makefile) add(targets []string, prerequisites, command string) (rules []*rule) {
	for _, target := range targets {
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		if m.first == "" && !strings.HasPrefix(target, ".") {
			m.first = target
		}
		r := m.rules[target]
		r.prerequisites = append(r.prerequisites, strings.Fields(m.substitute(prerequisites))...)
		r.recipe = append(r.recipe, command)
		rules = append(rules, r)
	}
	return rules
}

// substitute fills in the variables that have a plain value.
func (m *Makefile) substitute(text string) string {
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		value, known := m.variables[reference[2:len(reference)-1]]
		if !known || strings.Contains(value, "$") {
			return reference
		}
		return value
	})
}

// Has reports whether there is a rule for a target.
func (m Makefile) Has(target string) bool { return m.rules[target] != nil }

// Script returns what making some targets runs.
func (m Makefile) Script(targets ...string) Script {
	s := Script{Incomplete: m.incomplete || slices.ContainsFunc(targets, func(t string) bool { return !m.Has(t) })}
	made := map[string]bool{}
	var build func(target string)
	build = func(target string) {
		s.Incomplete = s.Incomplete || strings.Contains(target, "$")
		if made[target] || !m.Has(target) {
			return
		}
		made[target] = true
		for _, prerequisite := range m.rules[target].prerequisites {
			build(prerequisite)
		}
		for _, command := range m.rules[target].recipe {
			s.Append(Parse(m.dir, m.substitute(strings.TrimLeft(command, " \t@-+"))))
		}
	}
	for _, target := range targets {
		build(target)
	}
	return s
}

// ExpandMake is the [Expander] for make.
func ExpandMake(files *Files, call Call) (Script, bool) {
	if call.Program() != "make" {
		return Script{}, false
	}
	if len(call.Values("-f", "--file")) > 0 {
		return Script{Incomplete: true}, true
	}
	folders := call.Values("-C", "--directory")
	m := ReadMakefile(files, path.Join(call.Dir, path.Join(folders...)))
	targets := slices.DeleteFunc(slices.Clone(call.Words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-") || strings.Contains(word, "=") || slices.Contains(folders, word)
	})
	if len(targets) == 0 {
		targets = []string{m.first}
	}
	return m.Script(targets...), true
}
