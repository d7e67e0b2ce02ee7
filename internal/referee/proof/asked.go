package proof

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// An ask is a dependency that the title of an upgrade names.
type ask struct {
	// word is how the title has it, and names are the dependencies that it may mean.
	word  string
	names []string
	// version is the one that the title asks for, or "".
	version string
}

var (
	// packageName matches a name without the version or the full stop that may follow it.
	packageName = lazy.New(`@?[\pL\d_]([\pL\d_./-]*[\pL\d_])?`)
	// targetVersion matches the version in what follows a name: "from 1.0 to 2.0", or "@2.0".
	targetVersion = lazy.New(`(?:(?:\bto(?: version)?|->|→) |^ ?(?:@|==|>=) ?)[v^~]?(\d+(?:\.\d+)*)(\w*)`)
	commitHash    = lazy.New(`^[\da-f]{7,}$`)
	// commitType matches the start of a conventional commit's subject, such as "build(deps):".
	commitType = lazy.New(`^\w+(?:\([^)]*\))?!?: `)
	// majorVersion matches the end of a Go module's path, which its name as a dependency leaves off.
	majorVersion  = lazy.New(`[/.]v\d+$`)
	versionNumber = lazy.New(`\d+(?:\.\d+)+`)
)

// asksIn returns what a title says of some dependencies.
func asksIn(title string, dependencies []string) (asks []ask) {
	title = commitType.ReplaceAllString(strings.ToLower(title), "")
	end := len(title)
	for _, at := range slices.Backward(packageName.FindAllStringIndex(title, -1)) {
		a := ask{word: title[at[0]:at[1]]}
		if a.names = meantBy(a.word, dependencies); len(a.names) == 0 {
			continue
		}
		if found := targetVersion.FindStringSubmatch(title[at[1]:end]); found != nil && !commitHash.MatchString(found[1]+found[2]) {
			a.version = found[1]
		}
		asks, end = slices.Insert(asks, 0, a), at[0]
	}
	// A language's version is listed among the dependencies, and its name may only say what kind of package another is.
	libraries := slices.DeleteFunc(slices.Clone(asks), func(a ask) bool { return (a.word == "go" || a.word == "python") && a.version == "" })
	if len(libraries) > 0 {
		return libraries
	}
	return asks
}

// meantBy returns the dependency that has a word as its name, or else those whose names end in it.
func meantBy(word string, dependencies []string) (names []string) {
	// Python's tools take these for one character.
	fold := strings.NewReplacer("_", "-", ".", "-").Replace
	word = fold(majorVersion.ReplaceAllString(word, ""))
	for _, name := range dependencies {
		if strings.EqualFold(fold(name), word) {
			return []string{name}
		} else if strings.EqualFold(fold(path.Base(name)), word) {
			names = append(names, name)
		}
	}
	return names
}

// isMetBy reports whether a move between two texts gives the version that is asked for, or a later one of its major version.
// A text with no version in it, such as a path, shows nothing against that.
func (a ask) isMetBy(from, to string) bool {
	now := versionNumber.FindAllString(to, -1)
	if a.version == "" || len(now) == 0 {
		return true
	}
	want := numbers(a.version)
	isExact := func(version string) bool { return strings.HasPrefix(version+".", a.version+".") }
	isAsLate := func(version string) bool {
		got := numbers(version)
		return got[0] == want[0] && slices.Compare(append(got, 0), want) >= 0
	}
	goesBack := slices.ContainsFunc(versionNumber.FindAllString(from, -1), isAsLate)
	return slices.ContainsFunc(now, isExact) || !goesBack && slices.ContainsFunc(now, isAsLate)
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // one that is too large becomes the largest
		parts = append(parts, n)
	}
	return parts
}

// asks returns those of the base's direct dependencies that the request's first line names.
func (p *prover) asks(ctx context.Context) ([]ask, error) {
	title, _, _ := strings.Cut(p.Options.Request, "\n")
	if title == "" {
		return nil, nil
	}
	var names []string
	for _, f := range p.Base.Files() {
		if !p.Toolchains.IsManifest(f.Path) || p.Toolchains.IsLock(f.Path) || tree.IsFixture(f.Path) {
			continue
		}
		content, err := p.Base.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		versions, _ := p.Toolchains.Dependencies(f.Path, content)
		for name := range versions {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return asksIn(title, slices.Compact(names)), nil
}
