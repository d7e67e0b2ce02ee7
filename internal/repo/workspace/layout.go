package workspace

import (
	"path"
	"strings"

	"github.com/dojo/dojo/internal/repo/limit"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// toolFolder matches the folders that only tools write, wherever they lie. Most hidden ones are such.
	toolFolder = lazy.New(`^(?:\.\w.*|__\w*(?:cache|generated|pypackages)\w*__|.*\.(?:egg-info|dist-info|dSYM)|site-packages|` +
		`bower_components|htmlcov|lcov-report|CMakeFiles|cmake-build-.*|bazel-.*|zig-(?:cache|out)|DerivedData|Pods|` +
		`_build|_site|storybook-static|(?:playwright|allure|test)[-_](?:reports?|results|output)|TestResults)$`)
	// outputFolder matches those that are output at the top of a project, and may be a package of its source further down.
	outputFolder = lazy.New(`^(?:(?:build|dist|out|coverage)(?:[-_.].*)?|target|output|obj|gen|generated|vendor|deps|site|` +
		`reports?|logs?|te?mp|cache|venv|env)$`)
	// outputFile matches what builds, test runs, installers and editors leave.
	outputFile = lazy.New(`(?i)\.(?:log(?:\.\d+)?|out|err|tmp|temp|bak|orig|rej|sw[a-p]|pid|lock|cache|py[cod]|` +
		`[oad]|so|dylib|dll|exe|obj|class|[jw]ar|whl|tgz|wasm|beam|map|tsbuildinfo|test|p?prof|` +
		`prof(?:raw|data)|cov|lcov|gc(?:da|no|ov)|coverprofile|db|sqlite3?|iml)$|` +
		`~$|-(?:wal|shm|journal)$|[-.]lock\.\w+$|^(?:_+version_*\.py|next-env\.d\.ts|lcov\.info|thumbs\.db|tags|core)$|` +
		`(?:^|[-_.])(?:cover(?:age)?|junit|report|results?|output|log)(?:[-_.].*)?\.(?:xml|json|html|txt|tap)$`)
	// manifest matches the files that mark the top of a project.
	manifest = lazy.New(`^(?:package\.json|Cargo\.toml|go\.mod|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt|zig)|pyproject\.toml|` +
		`setup\.(?:py|cfg)|CMakeLists\.txt|Makefile|Gemfile|composer\.json|mix\.exs|pubspec\.yaml|.*\.[cf]sproj)$`)

	// webScript matches JavaScript and what compiles to it, and compiledScript what such a compiler writes.
	webScript      = lazy.New(`\.(?:[cm]?[jt]sx?|vue|svelte|coffee)$`)
	compiledScript = lazy.New(`\.(?:[cm]?js|d\.[cm]?ts)$`)
	// handwritten matches files that are not source code, and that people usually write all the same.
	handwritten = lazy.New(`\.(?:sql|proto|graphql|tf|s[ac]ss|less|example|sample|template|tmpl)$`)
)

// A layout sums up the paths of a commit, so as to guess whether a file that it lacks is source or output.
type layout struct {
	folders map[string]bool
	// tops are the folders that a project begins in, and scripted those with a web script at any depth.
	tops, scripted map[string]bool
	// globs holds each folder and extension, as "src/*.go", and stems each path without its extension.
	globs, stems map[string]bool
	// scripts holds the name of each web script, without its folder and extension.
	scripts map[string]bool
}

func newLayout(names []string) layout {
	l := layout{
		folders: limit.Folders(names), tops: map[string]bool{".": true},
		globs: map[string]bool{}, stems: map[string]bool{}, scripts: map[string]bool{},
	}
	var scripts []string
	for _, name := range names {
		l.globs[globOf(name)], l.stems[stemOf(name)] = true, true
		if manifest.MatchString(path.Base(name)) {
			l.tops[path.Dir(name)] = true
		}
		if webScript.MatchString(path.Ext(name)) {
			scripts = append(scripts, name)
			l.scripts[path.Base(stemOf(name))] = true
		}
	}
	if len(scripts) > 0 {
		l.scripted = limit.Folders(scripts)
	}
	return l
}

func globOf(name string) string { return path.Join(path.Dir(name), "*"+path.Ext(name)) }

func stemOf(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d")
}

// outermostNew returns the highest folder above a file that the commit lacks, with a final slash, or else the file.
func (l layout) outermostNew(name string) string {
	place := name
	for dir := path.Dir(name); !l.folders[dir]; dir = path.Dir(dir) {
		place = dir + "/"
	}
	return place
}

// inOutput reports whether a path lies in a folder of output. A folder, given with a final slash, lies in itself.
func (l layout) inOutput(name string) bool {
	for dir := path.Dir(name); !l.folders[dir]; dir = path.Dir(dir) {
		base := path.Base(dir)
		ofTool := toolFolder.MatchString(base) && base != ".github"
		ofBuild := outputFolder.MatchString(base) && l.tops[path.Dir(dir)]
		if ofTool || ofBuild {
			return true
		}
	}
	return false
}

// isOutput reports whether a tool seems to have made a file or folder.
func (l layout) isOutput(name string) bool {
	if l.inOutput(name) {
		return true
	}
	base := path.Base(name)
	switch {
	case strings.HasSuffix(name, "/"):
		return false
	case outputFile.MatchString(base):
		// Tests may well read such a file, if they read others like it.
		return !tree.IsFixture(name) || !l.globs[globOf(name)]
	case !tree.IsSource(name):
		return base[0] == '.' && !handwritten.MatchString(base)
	}
	return tree.HasOutputName(name) || l.isCompiled(name)
}

// isCompiled reports whether a source file seems to be made from one of the commit's, which has the same name.
func (l layout) isCompiled(name string) bool {
	if compiledScript.MatchString(name) && !l.folders[path.Dir(name)] {
		return l.scripts[path.Base(stemOf(name))] && !l.isAmongSimilarFiles(name)
	}
	return l.stems[stemOf(name)] && (compiledScript.MatchString(name) || !l.globs[globOf(name)])
}

// isAmongSimilarFiles reports whether a file lies in a new folder below the top of a project, beside files with its extension.
func (l layout) isAmongSimilarFiles(name string) bool {
	parent := path.Dir(path.Clean(l.outermostNew(name)))
	return !l.tops[parent] && l.globs[path.Join(parent, "*"+path.Ext(name))]
}

// looksLikeSource reports whether a file looks like source that belongs in the commit, given its name and its folder.
func (l layout) looksLikeSource(name string) bool {
	switch {
	case compiledScript.MatchString(name):
		// Bundles and reports are full of scripts, so one counts only among others.
		parent := path.Dir(path.Clean(l.outermostNew(name)))
		return l.scripted[parent] && (l.globs[globOf(name)] || l.isAmongSimilarFiles(name) || l.isShallow(name))
	case tree.IsSource(name), tree.IsProse(name), handwritten.MatchString(name), manifest.MatchString(path.Base(name)):
		return true
	}
	return path.Ext(name) != "" && !l.tops[path.Dir(name)] && l.globs[globOf(name)]
}

// isShallow reports whether a file lies in one of the commit's folders, or directly in a new one there that is not named for output.
func (l layout) isShallow(name string) bool {
	dir := path.Dir(name)
	if l.folders[dir] {
		return true
	}
	return l.folders[path.Dir(dir)] && !outputFolder.MatchString(path.Base(dir))
}
