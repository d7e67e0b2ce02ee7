package script

import (
	"path"
	"slices"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// An Expander returns the script that a call stands for, if it knows the call's program as one that runs scripts.
type Expander func(*Files, Call) (Script, bool)

// These bound the work on scripts that call themselves or each other.
const (
	maxDepth      = 10
	maxExpansions = 500
)

// Follow replaces each call of a shell script, of make or of what an expander knows with the calls that it leads to.
func (s Script) Follow(files *Files, more ...Expander) Script {
	f := follower{files: files, expanders: append([]Expander{expandShell, ExpandMake}, more...)}
	return f.follow(s, 0)
}

type follower struct {
	files      *Files
	expanders  []Expander
	expansions int
}

func (f *follower) follow(s Script, depth int) Script {
	followed := Script{Incomplete: s.Incomplete}
	for _, call := range s.Calls {
		inner, expands := f.expand(call)
		switch {
		case !expands:
			followed.Calls = append(followed.Calls, call)
		case depth == maxDepth || f.expansions > maxExpansions:
			followed.Incomplete = true
		default:
			followed.Append(f.follow(inner, depth+1))
		}
	}
	return followed
}

func (f *follower) expand(call Call) (Script, bool) {
	for _, expand := range f.expanders {
		if inner, ok := expand(f.files, call); ok {
			f.expansions++
			return inner, true
		}
	}
	return Script{}, false
}

var shellShebang = lazy.New(`\A#!.*\b(ba|z|da)?sh\b`)

func expandShell(files *Files, call Call) (Script, bool) {
	if !slices.Contains([]string{"sh", "bash", "dash", "zsh", ".", "source"}, call.Program()) {
		text := files.Text(path.Join(call.Dir, call.Words[0]))
		if call.Program() == call.Words[0] || !shellShebang.MatchString(text) || len(text) > maxScript {
			return Script{}, false
		}
		return Parse(call.Dir, text), true
	}
	if inline := call.Values("-c", "-ec"); len(inline) > 0 {
		return Parse(call.Dir, inline[0]), true
	}
	for _, word := range call.Words[1:] {
		if name := path.Join(call.Dir, word); files.Has(name) {
			return Parse(call.Dir, files.Text(name)), true
		}
	}
	return Script{Incomplete: true}, true
}

// maxScript is the size in bytes past which a shell script, such as a build tool's launcher, counts as a program.
const maxScript = 4 << 10
