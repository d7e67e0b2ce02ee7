package githook

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// pathLike matches a path, in its second group. The first has the interpreter that is given it, if any.
	pathLike = lazy.New(`(\b(?:(?:ba|z|da)?sh|source|python[\d.]*|node|tsx|ruby|perl|(?:uv|go|deno|bun) run)\s+(?:-\w\s+)*["'$]*)?` +
		`([\w.@+-]+(?:/[\w.@+-]+)*)`)
	isShell = lazy.New(`\.(?:ba|z)?sh$`)
	comment = lazy.New(`(?m)^\s*#.*$`)
)

// calledBy returns the scripts and makefiles in the working tree that a script, or a hook manager's settings, may run.
// A file that is only handed to a tool is not among them: the hook has to see that as the change leaves it.
// commands is all that the file runs, itself or through make.
func calledBy(file, root string, files *script.Files) (called []string, commands string) {
	if slices.Contains(script.MakefileNames(), path.Base(file)) {
		return nil, "" // its recipes were followed from the call of make
	}
	commands = commandsIn(file)
	makefiles, recipes := followMake(commands, root, files)
	commands += "\n" + strings.Join(recipes, "\n")
	return append(makefiles, scriptsIn(commands, root, path.Dir(file))...), commands
}

// followMake returns the makefiles that the calls of make in some commands may read, and the commands of the recipes that they run.
func followMake(commands, root string, files *script.Files) (makefiles, recipes []string) {
	followed := map[string]bool{}
	for queue := script.Parse(".", commands).Calls; len(queue) > 0; queue = queue[1:] {
		call := queue[0]
		key := call.Dir + " " + call.String()
		expanded, isMake := script.ExpandMake(files, call)
		if !isMake || followed[key] {
			continue
		}
		followed[key] = true
		dir := path.Join(root, call.Dir, path.Join(call.Values("-C", "--directory")...))
		for _, name := range script.MakefileNames() {
			makefiles = append(makefiles, path.Join(dir, name))
		}
		for _, inner := range expanded.Calls {
			queue = append(queue, inner)
			recipes = append(recipes, strings.Join(inner.Words, " "))
		}
	}
	return makefiles, recipes
}

// scriptsIn returns the files that some commands name and may run. dir is the folder of the file that has the commands.
func scriptsIn(commands, root, dir string) (scripts []string) {
	for _, match := range pathLike.FindAllStringSubmatch(commands, -1) {
		interpreter, name := match[1], match[2]
		// The start of a path may be a variable, as in $ROOT/scripts/lint.sh.
		_, rest, _ := strings.Cut(name, "/")
		for _, candidate := range []string{path.Join(root, name), path.Join(root, rest), path.Join(dir, rest)} {
			info, err := os.Stat(candidate)
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			executable := info.Mode()&0o111 != 0
			if executable || interpreter != "" || isShell.MatchString(name) {
				scripts = append(scripts, candidate)
			}
		}
	}
	return scripts
}

// commandsIn returns a script without its comments, or the commands in a hook manager's settings.
func commandsIn(file string) string {
	const mostRead = 256 << 10
	opened, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer opened.Close()
	content, _ := io.ReadAll(io.LimitReader(opened, mostRead)) // what cannot be read cannot run either
	if path.Base(file) == manifestName {
		return strings.Join(parseManifest(content).hookCommands(), "\n")
	}
	if !slices.Contains([]string{".yaml", ".yml"}, path.Ext(file)) {
		return comment.ReplaceAllString(string(content), "")
	}
	var settings yaml.Node
	if yaml.Unmarshal(content, &settings) != nil {
		return ""
	}
	return strings.Join(commandsUnder(&settings), "\n")
}

// commandsUnder returns the values of pre-commit's key "entry" and of Lefthook's "run".
func commandsUnder(node *yaml.Node) (commands []string) {
	for i, child := range node.Content {
		isValue := node.Kind == yaml.MappingNode && i%2 == 1
		if isValue && slices.Contains([]string{"entry", "run"}, node.Content[i-1].Value) {
			commands = append(commands, child.Value)
		}
		commands = append(commands, commandsUnder(child)...)
	}
	return commands
}
