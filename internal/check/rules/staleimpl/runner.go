package staleimpl

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check/link"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A runner is a program that runs named scripts.
type runner struct {
	name string
	// files are the names that it looks for, and parts matches any file that may define a script for it.
	files []string
	parts func(base string) bool
	// read maps the names of the scripts in a file's text to their bodies.
	read func(src []byte) map[string]string
}

func runnerOf(m link.Mention) runner {
	switch tool, _, _ := strings.Cut(m.Text, " "); tool {
	case "make":
		return runner{tool, []string{"Makefile", "makefile", "GNUmakefile"}, func(base string) bool {
			return strings.Contains(base, "akefile") || strings.HasSuffix(base, ".mk") || strings.HasSuffix(base, ".make")
		}, recipes}
	case "just":
		return runner{tool, []string{"justfile", "Justfile", ".justfile"}, func(base string) bool {
			return strings.HasSuffix(base, "ustfile") || strings.HasSuffix(base, ".just")
		}, justRecipes}
	}
	return runner{"npm", []string{"package.json"}, func(base string) bool { return base == "package.json" }, scripts}
}

// anyName stands for any text in a script's name, as it does in a Makefile.
const anyName = "%"

var (
	makeRule = lazy.New(`^([^\s#:=][^#:=]*?)\s*::?((?:[^=:].*)?)$`)
	justRule = lazy.New(`^(?:@|alias |mod\?? )?([\w-]+)((?:\s[^:]*)?:(?:[^=].*)?|\s*:=.*|)$`)
	variable = lazy.New(`\$[({][^)}]*[)}]`)
)

func recipes(src []byte) map[string]string     { return rules(src, makeRule) }
func justRecipes(src []byte) map[string]string { return rules(src, justRule) }

// rules reads a file in which a line names targets, and the indented lines after it are their body.
func rules(src []byte, head *lazy.Regexp) map[string]string {
	bodies := map[string]string{}
	var open []string
	for line := range strings.Lines(string(src)) {
		text := strings.TrimSpace(line)
		if text == "" || text[0] == '#' {
			continue
		}
		if line[0] != ' ' && line[0] != '\t' {
			open = nil
			if m := head.FindStringSubmatch(text); m != nil {
				open = targets(m[1])
				text, _, _ = strings.Cut(m[2], "#")
			}
		}
		for _, name := range open {
			bodies[strings.Replace(name, "$", anyName, 1)] += strings.TrimSpace(text) + "\n"
		}
	}
	return bodies
}

// targets lists the names before a rule's colon, with "$" for each variable.
// It leaves out a name that is all variable, which could be any and is nearly always a file's.
func targets(list string) []string {
	names := strings.Fields(variable.ReplaceAllString(list, "$$"))
	return slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "$") == "" })
}

// scripts counts a dependency as a script with no body, since pnpm and yarn run its program by that name.
func scripts(src []byte) map[string]string {
	var p struct{ Scripts, Dependencies, DevDependencies map[string]string }
	if json.Unmarshal(src, &p) != nil {
		return map[string]string{anyName: ""}
	}
	bodies := map[string]string{}
	for _, dependencies := range []map[string]string{p.Dependencies, p.DevDependencies} {
		for name := range dependencies {
			bodies[path.Base(name)] = ""
		}
	}
	maps.Copy(bodies, p.Scripts)
	return bodies
}

// defines reports whether any file in the tree may define a script. One that is
// defined far from the guide counts, since the guide may send its reader there,
// but a rule that takes any name counts only above the guide.
func (r runner) defines(ctx context.Context, t *tree.Tree, guide, script string) (bool, error) {
	byFile, err := tree.Once(t, "scripts of "+r.name, func() (map[string]map[string]string, error) {
		own, err := t.Authored(ctx)
		byFile := map[string]map[string]string{}
		for _, f := range own {
			if !r.parts(path.Base(f.Path)) {
				continue
			}
			fact := "scripts " + r.name
			byFile[f.Path], err = tree.DeriveText(ctx, t, f.Path, fact, func(text []byte) (map[string]string, error) {
				return r.read(text), nil
			})
			if tree.Unreadable(err) {
				byFile[f.Path], err = map[string]string{anyName: ""}, nil
			} else if err != nil {
				break
			}
		}
		return byFile, err
	})
	for file, bodies := range byFile {
		for name := range bodies {
			before, after, isPattern := strings.Cut(name, anyName)
			if name == script || isPattern && strings.HasPrefix(script, before) && strings.HasSuffix(script, after) &&
				(name != anyName || strings.HasPrefix(guide, strings.TrimSuffix(file, path.Base(file)))) {
				return true, err
			}
		}
	}
	return false, err
}

// A removal is the commit in which a file lost a script. Heir is the script's new name, if it has one.
type removal struct{ Commit, Path, Heir string }

// removal looks for a script in the past of the files that the runner would find from a guide's folder.
func (r runner) removal(ctx context.Context, t *tree.Tree, guide, script string) (removal, error) {
	var paths []string
	for dir := guide; dir != "."; {
		dir = path.Dir(dir)
		for _, file := range r.files {
			paths = append(paths, path.Join(dir, file))
		}
	}
	gone, err := tree.Recall(t, fmt.Sprint("removed-scripts ", paths), func() (map[string]removal, error) {
		return r.removals(ctx, t, paths)
	})
	found := gone[script]
	if found.Commit == "" {
		return found, err
	}
	// A name that the file still has may be a target that is made from a variable or a template.
	src, err := t.Read(ctx, found.Path)
	if err != nil && !tree.Unreadable(err) {
		return removal{}, err
	}
	inVariable := `^(?:[\w-]+\s*[:+?]?=|\$\()(?:.*[\s,])?` + regexp.QuoteMeta(script) + `(?:[\s,)]|$)`
	if r.name == "make" && lazy.New(`(?m)`+inVariable+`|^\.DEFAULT\s*:`).Match(src) {
		return removal{}, nil
	}
	if ok, err := r.defines(ctx, t, guide, found.Heir); !ok {
		found.Heir = ""
		return found, err
	}
	return found, nil
}

// removals maps each script that the files ever lost to its last removal.
func (r runner) removals(ctx context.Context, t *tree.Tree, paths []string) (map[string]removal, error) {
	revisions, err := t.Revisions(ctx, 0, paths...)
	gone := map[string]removal{}
	read := map[string]map[string]string{"": nil}
	for _, rev := range revisions {
		for _, blob := range []string{rev.Old, rev.New} {
			if _, ok := read[blob]; ok {
				continue
			}
			src, err := t.Version(ctx, blob)
			if err != nil {
				return nil, err
			}
			read[blob] = r.read(plaintext.Trim(src))
		}
		before, after := read[rev.Old], read[rev.New]
		for name, body := range before {
			// A script that only ran the program of its name is still run by that name.
			if _, kept := after[name]; kept || gone[name].Commit != "" || body == "" || strings.HasPrefix(body+" ", name+" ") {
				continue
			}
			var heirs []string
			for other := range after {
				if _, old := before[other]; !old && after[other] == body && strings.Trim(body, ":\n") != "" {
					heirs = append(heirs, other)
				}
			}
			if len(heirs) != 1 {
				heirs = []string{""}
			}
			gone[name] = removal{rev.Commit, rev.Path, heirs[0]}
		}
	}
	return gone, err
}
