package toolchain

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/repo/tree"
)

// A Survey is what a toolchain has to go by when it proposes commands.
type Survey struct {
	Files *script.Files
	// Jobs are the calls that the repository declares in CI and its makefile. Those of one job run together.
	Jobs [][]script.Call
	Env  Environment
}

// A Kind says what a step is for.
type Kind int

// The kinds, in the order that their steps run. The first two prepare a checkout.
const (
	Install Kind = iota
	Build
	Test
	Check
)

// A Step is one command that is proposed.
type Step struct {
	Kind Kind
	// Dir is the folder of its project, from the repository's root.
	Dir     string
	Command string
	// Otherwise lists commands to try in turn if it fails on a clean checkout.
	Otherwise []string
	// Optional means that it is left out if none of them passes.
	Optional bool
}

// Folders returns those that hold a file with one of some names, the shallowest
// first. It leaves out the folders of examples, fixtures and other people's code.
func (s *Survey) Folders(names ...string) []string {
	var dirs []string
	for _, file := range s.Files.Files() {
		dir := path.Dir(file.Path)
		if slices.Contains(names, path.Base(file.Path)) && !slices.Contains(dirs, dir) && !Incidental(file.Path) {
			dirs = append(dirs, dir)
		}
	}
	depth := func(dir string) int { return strings.Count(path.Join(dir, "file"), "/") }
	slices.SortStableFunc(dirs, func(a, b string) int { return depth(a) - depth(b) })
	return dirs
}

// Incidental reports whether a file lies outside the product: among examples, benchmarks, fixtures or other people's code.
func Incidental(name string) bool {
	folders := []string{
		"**/{doc,docs,website,example,examples,sample,samples,demo,demos,playground,template,templates}",
		"**/{bench,benches,benchmark,benchmarks,fuzz,vendor,third_party,node_modules,test,tests}", "**/.*",
	}
	dir := path.Dir(name)
	return tree.IsFixture(name) || dir != "." && tree.Match(folders, dir)
}

// Outermost returns the folders that lie in none of the others.
func Outermost(dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return slices.ContainsFunc(dirs, func(other string) bool { return other != dir && Within(dir, other) })
	})
}

// Within reports whether a path is a folder, or lies in it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// Has reports whether a folder holds a file with one of some names.
func (s *Survey) Has(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return s.Files.Has(path.Join(dir, name)) })
}

// Text returns the text of a file in a folder, or "".
func (s *Survey) Text(dir, name string) string { return s.Files.Text(path.Join(dir, name)) }

// Under lists the files in a folder, at any depth, that keep selects.
func (s *Survey) Under(dir string, keep func(name string) bool) (names []string) {
	for _, file := range s.Files.Files() {
		if Within(file.Path, dir) && keep(file.Path) {
			names = append(names, file.Path)
		}
	}
	return names
}

// Declared returns the calls of every job that run in a folder.
func (s *Survey) Declared(dir string) []script.Call {
	return slices.DeleteFunc(slices.Concat(s.Jobs...), func(call script.Call) bool { return call.Dir != dir })
}

// Rewrites reports whether a call asks a linter or a formatter to change files, which no check may do.
func Rewrites(call script.Call) bool { return call.Has("--fix", "--write", "-w", "--apply", "--watch") }
