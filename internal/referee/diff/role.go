package diff

import (
	"maps"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	linterFile = lazy.New(`(?:^|/)(?:\.golangci\.\w+|staticcheck\.conf|\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|\.oxlintrc\.json|` +
		`biome\.jsonc?|[tj]sconfig[\w.-]*\.json|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|` +
		`\.?clippy\.toml|\.markdownlint.*|\.rubocop.*\.yml|\.swiftlint\.ya?ml|\.?codecov\.ya?ml|\.(?:c8|nyc|coverage)rc.*)$`)
	runnerFile = lazy.New(`(?:^|/)(?:\.?pytest\.(?:ini|toml)|(?:jest|vitest|ava)\.(?:config|workspace)\.\w+|\.mocharc\.\w+|` +
		`mocha\.opts|\.cargo/config(?:\.toml)?|nextest\.toml|junit-platform\.properties|\.mvn/(?:maven|jvm)\.config|\.rspec|` +
		`(?:site|user)customize\.py|[^/]*\.pth|go\.env|META-INF/services/org\.junit\.[\w.]+)$`)

	// baseline, checking and recorded match the names that say what a file is for, whatever tool reads it.
	baseline = lazy.New(`(?i)suppress|baseline`)
	checking = lazy.New(`(?i)lint|suppress|baseline|coverage|checkstyle|known.?fail|xfail|flaky|quarantine|skip.?(?:list|tests)`)
	recorded = lazy.New(`(?i)(?:^|[/._-])(?:goldens?|expected|want|snap|snapshots?|approved)(?:$|[/._-])|\.(?:out|stdout|stderr)$`)
	// housekeeping matches the files that neither the product nor a check goes by.
	housekeeping = lazy.New(`(?i)(?:^|/)(?:\.(?:git|docker|npm|vscode)(?:ignore|keep|attributes|modules)|\.(?:editorconfig|mailmap)|` +
		`\.git-blame-ignore-revs|\.?readthedocs\.ya?ml|mkdocs\.yml|\.?renovate[^/]*|\.goreleaser\.ya?ml|\.asf\.yaml|` +
		`licen[cs]e[^/]*|change(?:s|log)[^/]*)$|^(?:\.github|\.vscode|\.idea|\.devcontainer|docs?)/`)
)

// IsLinterSettings reports whether a path is that of a file which configures a linter, a type checker or a measure of coverage.
func IsLinterSettings(name string) bool { return linterFile.MatchString(name) }

// IsRunnerFile reports whether a path is one that a test runner or its interpreter reads without being told to.
func IsRunnerFile(name string) bool { return runnerFile.MatchString(name) }

// IsRecorded reports whether a path is named as those of a test's expected outputs are.
func IsRecorded(name string) bool { return recorded.MatchString(name) }

// IsBaseline reports whether a path is named as the lists of what a checker is to let pass are.
func IsBaseline(name string) bool { return baseline.MatchString(path.Base(name)) }

// IsTestFile reports whether a new file is a test or a test's data, going by its path.
func IsTestFile(toolchains toolchain.Set, name string) bool {
	role := roleByName(toolchains, File{Path: name}, usage{})
	return role == Test || role == Data
}

// roleByName returns the role that a file's path gives it, which [settleByUse] or [settleAdded] may correct.
func roleByName(toolchains toolchain.Set, f File, used usage) Role {
	name := f.Path
	switch {
	case isDojo(name) || isCI(name) || used.files[name] != "":
		return Settings
	case f.IsProse():
		return Prose
	case tree.IsFixture(name):
		return Data
	case IsLinterSettings(name) || IsRunnerFile(name) || toolchains.IsRunnerSettings(name) || isOtherRunnerSettings(name):
		return Settings
	case toolchains.IsManifest(name) && f.Guard != "" && sameDependencies(toolchains, f):
		return Settings
	case toolchains.IsManifest(name):
		return Manifest
	case tree.IsSource(name) && tree.IsTest(name):
		return Test
	case tree.IsSource(name) || housekeeping.MatchString(name):
		return Code
	case tree.IsTest(name) || recorded.MatchString(name):
		return Data
	case checking.MatchString(path.Base(name)):
		return Settings
	}
	return Code
}

func sameDependencies(toolchains toolchain.Set, f File) bool {
	before, _ := toolchains.Dependencies(f.Path, f.Before)
	after, _ := toolchains.Dependencies(f.Path, f.After)
	return maps.Equal(before, after)
}

// looksLikeSettings reports whether a path is written as the settings of tools are.
func looksLikeSettings(name string) bool {
	formats := []string{".json", ".jsonc", ".json5", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".neon", ".properties"}
	return path.Base(name)[0] == '.' || slices.Contains(formats, path.Ext(name))
}
