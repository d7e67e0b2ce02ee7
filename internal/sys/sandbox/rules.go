package sandbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An access is what a process gets at a path. Of two for one path, the later counts.
type access int

const (
	closed access = iota + 1
	// temporary is a shared temporary folder, which is treated as a cache where that can be done.
	temporary
	private
	readable
	cached
	replaced
	writable
)

// A rule is the access that a policy gives to one real path. Its fields are exported for the keeper, which gets it encoded.
type rule struct {
	Path    string
	Access  access
	Content []byte
	IsFile  bool
}

// A layout is the rules of a policy, each folder before what lies in it.
type layout struct {
	Rules []rule
	// Links maps the symbolic links that lead to the rules' paths to their targets.
	Links map[string]string
}

func (p *Policy) layout() layout {
	l := layout{Links: map[string]string{}}
	byPath := map[string]rule{}
	add := func(a access, content []byte, paths ...string) {
		for _, path := range paths {
			if !filepath.IsAbs(path) {
				continue
			}
			path = l.resolve(path)
			info, err := os.Stat(path)
			exists, isMade := err == nil, a == replaced || a == private
			if !exists && !isMade || path == "/" {
				continue
			}
			if a >= byPath[path].Access {
				isFile := a == replaced || exists && !info.IsDir()
				byPath[path] = rule{Path: path, Access: a, Content: content, IsFile: isFile}
			}
		}
	}
	add(closed, nil, slices.Concat(p.Closed, p.Stores, []string{p.TempStore})...)
	add(temporary, nil, "/tmp", "/var/tmp")
	add(private, nil, p.Private...)
	add(readable, nil, p.Read...)
	add(cached, nil, p.Caches...)
	add(writable, nil, p.Write...)
	for path, content := range p.Files {
		add(replaced, content, path)
	}

	for _, r := range outermostFirst(byPath) {
		if r.matters(l.ruleFor(r.Path)) {
			l.Rules = append(l.Rules, r)
		}
	}
	return l
}

func outermostFirst(byPath map[string]rule) []rule {
	return slices.SortedFunc(maps.Values(byPath), func(a, b rule) int { return cmp.Compare(a.Path+"/", b.Path+"/") })
}

// matters reports whether a rule adds anything to the one for the folder around it.
func (r rule) matters(outer rule) bool {
	hidden := outer.Access == closed || outer.Access == private
	_, err := os.Stat(r.Path)
	switch r.Access {
	case closed:
		return !hidden
	case private:
		return outer.Access != private && (err == nil || hidden)
	case readable:
		return hidden || outer.Access == temporary
	case cached:
		return outer.Access != cached
	case replaced:
		return err == nil || hidden
	default:
		return true
	}
}

// ruleFor returns the rule that covers a real path, or the zero rule.
func (l layout) ruleFor(path string) rule {
	for _, r := range slices.Backward(l.Rules) {
		if Within(path, r.Path) {
			return r
		}
	}
	return rule{}
}

// resolve returns a path without symbolic links, and notes those that it follows. The path need not exist.
func (l layout) resolve(path string) string {
	const mostLinks = 40
	resolved, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			resolved = next
			continue
		}
		links++
		l.Links[next] = target
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

// pathInStore returns the folder of a store that holds what is written to a path.
func pathInStore(store, path string) string {
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(store, fmt.Sprintf("%x", sum[:4]))
}

// CanWrite reports whether the process can change a file or folder, or anything in it, for others to see.
func (p *Policy) CanWrite(path string) bool {
	l := p.layout()
	return l.ruleFor(l.resolve(path)).Access == writable
}
