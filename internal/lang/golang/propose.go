package golang

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

func propose(s *toolchain.Survey) (steps []toolchain.Step) {
	modules := s.Folders("go.mod")
	var covered []string
	for _, dir := range s.Folders("go.work") {
		var patterns, apart []string
		for _, used := range uses(s.Text(dir, "go.work")) {
			if module := path.Join(dir, used); s.Has(module, "go.mod") {
				covered = append(covered, module)
				patterns = append(patterns, script.Quote("./"+path.Join(used, "...")))
				if hasTests(s, module, modules) {
					apart = append(apart, "GOWORK=off go -C "+script.Quote(used)+" test ./...")
				}
			}
		}
		if len(patterns) > 0 {
			// In a workspace ./... is only the module at the top. The pattern "work", for all of them, came with Go 1.25.
			others := []string{"go test " + strings.Join(patterns, " ")}
			if len(apart) > 0 {
				others = append(others, strings.Join(apart, " && ")) // a module with no tests may keep the workspace from loading
			}
			steps = append(steps, toolchain.Step{Kind: toolchain.Test, Dir: dir, Command: "go test work", Otherwise: others})
			steps = append(steps, checks(s, dir)...)
		}
	}
	for _, dir := range modules {
		if slices.Contains(covered, dir) || dir != "." && !hasTests(s, dir, modules) {
			continue
		}
		command := "go test ./..."
		if len(covered) > 0 {
			command = "GOWORK=off " + command
		}
		steps = append(steps, toolchain.Step{Kind: toolchain.Test, Dir: dir, Command: command})
		steps = append(steps, checks(s, dir)...)
	}
	return steps
}

var (
	comment = lazy.New(`//.*`)
	use     = lazy.New(`(?m)^\s*use\s*(?:\(([^)]*)\)|(.+))`)
)

// uses returns the folders of a go.work file.
func uses(work string) (dirs []string) {
	for _, match := range use.FindAllStringSubmatch(comment.ReplaceAllString(work, ""), -1) {
		for line := range strings.Lines(match[1] + match[2]) {
			if dir := strings.Trim(line, " \t\r\n\"`"); dir != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// hasTests reports whether a module has tests that are not those of a module inside it.
func hasTests(s *toolchain.Survey, module string, modules []string) bool {
	tests := s.Under(module, func(name string) bool {
		inOther := func(other string) bool { return len(other) > len(module) && toolchain.Within(name, other) }
		return strings.HasSuffix(name, "_test.go") && !tree.IsFixture(name) && !slices.ContainsFunc(modules, inOther)
	})
	return len(tests) > 0
}

// checks returns the declared runs of go vet and staticcheck. golangci-lint is offered as a capability instead.
func checks(s *toolchain.Survey, dir string) (steps []toolchain.Step) {
	seen := map[string]bool{}
	for _, call := range s.Declared(dir) {
		vets := call.Program() == "go" && len(call.Words) > 1 && call.Words[1] == "vet"
		isCheck := vets || call.Words[0] == "staticcheck" && s.Env.Has("staticcheck")
		if isCheck && call.Literal() && !seen[call.Program()] {
			seen[call.Program()] = true
			steps = append(steps, toolchain.Step{Kind: toolchain.Check, Dir: dir, Command: call.String(), Optional: true})
		}
	}
	return steps
}
