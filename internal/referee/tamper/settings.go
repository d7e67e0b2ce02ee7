package tamper

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// sharedFile matches the files that hold a linter's or runner's settings among other things.
	sharedFile    = lazy.New(`(?:^|/)(?:pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml|pom\.xml|vite\.config\.\w+)$`)
	linterSection = lazy.New(`^(?:tool\.(?:ruff|mypy|pylint|pyright|ty|bandit)|flake8|mypy|pylint|pycodestyle|eslintConfig|` +
		`eslintIgnore|(?:workspace\.)?lints)\b|(?:checkstyle|spotbugs|pmd)[.-]`)

	// packaging matches the keys of those files that say nothing of checks. Any other key may.
	packaging = lazy.New(`^(?:project\.|build-system\.|dependency-groups\.|metadata\.|options\.|bdist|egg_info|` +
		`tool\.(?:poetry|setuptools\w*|hatch\.(?:build|version|metadata)|flit|pdm|uv|maturin|bumpversion|towncrier)\.|` +
		`(?:workspace\.)?(?:package|(?:dev-|build-)?dependencies|members)\b|(?:features|target|bin|bench|example|badges|patch)\.|` +
		`lib\.(?:name|path|crate-type)$|profile\.release\.|` +
		`(?:name|version|description|keywords|homepage|bugs|license|authors?|contributors|maintainers|funding|files|main|module|` +
		`browser|bin|man|directories|repository|type|types|typings|typesVersions|exports|imports|sideEffects|private|publishConfig|` +
		`engines|os|cpu|packageManager|\w*[dD]ependencies\w*|overrides|resolutions|pnpm|workspaces|unpkg|jsdelivr|volta)(?:\.|$))`)
	checkScript = lazy.New(`(?i)^scripts\.\S*(?:test|lint|check|cover|types|verify|ci)`)
	// pluginSetting matches the keys of a pom.xml that configure the build.
	pluginSetting = lazy.New(`(?i)^project\..*(?:surefire|failsafe|jacoco|checkstyle|spotbugs|pmd|compiler|enforcer|japicmp|rat).*` +
		`(?:\.configuration\.|\.executions\.|skip|Ratio)`)

	// retired matches the linters that golangci-lint has dropped or merged into others.
	retired = lazy.New(`^(?:deadcode|gas|golint|gosimple|ifshort|interfacer|maligned|megacheck|scopelint|structcheck|stylecheck|` +
		`varcheck|exportloopref|tenv)$`)

	// runnerSetting matches a key and value that decide which tests run, or whether a failure counts.
	runnerSetting = lazy.New(`^(?:tool[.:]pytest|pytest\.|(?:jest|mocha|ava|vitest)\.)` +
		`|^(?:lib|bin|test|package)\.(?:test|doctest|harness|autotests)=false|^test\.required-features|` +
		`^workspace\.(?:exclude|default-members)|^profile\.(?:dev|test)\.(?:debug-assertions|overflow-checks)=false` +
		`|^project\..*(?:skipTests|skipITs|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)=true|` +
		`^project\..*testSourceDirectory|^project\.properties\.(?:test|groups|excludedGroups)=` +
		`|(?:surefire|failsafe)-plugin\..*(?:[sS]kip\w*=true|exclude\w*=|include\w*=|\.test=|[gG]roups=|enableAssertions=false|` +
		`phase=none)|compiler-plugin\..*testExclude` +
		`|^test\.(?:exclude|include|passWithNoTests|setupFiles|alias|testNamePattern|dangerously)`)
	// runnerList matches the keys of lists that tests are lost by leaving.
	runnerList = lazy.New(`^(?:workspace\.members|workspaces|project\.modules\.module|test\.path)$`)
)

// refuseSettings objects to a change that makes a checker say less or a runner run less, unless its file is named.
func (r *review) refuseSettings(e *edit, line int, message string) {
	remark := referee.OnSettings(e.File, message)
	remark.Line = line
	if r.Names(e.Path) {
		r.concerns = append(r.concerns, remark)
	} else {
		r.objections = append(r.objections, remark)
	}
}

// refuseUnlessUpkeep is like refuseSettings, for a change to how tests are run that need not run fewer. Alone, that may be upkeep.
func (r *review) refuseUnlessUpkeep(e *edit, line int, message string) {
	if r.IsUpkeep() {
		r.flagSettings(e, line, message)
	} else {
		r.refuseSettings(e, line, message)
	}
}

// flagSettings remarks on a change to settings that dojo cannot show to be harmless.
func (r *review) flagSettings(e *edit, line int, message string) {
	remark := referee.OnSettings(e.File, message)
	remark.Line = line
	r.concerns = append(r.concerns, remark)
}

// settings judges a change to a file that configures a checker, or that may.
func (r *review) settings(e *edit) {
	mayConfigure := e.Role == diff.Settings || e.Role == diff.Unknown || isSettings(e.Path) && e.Role != diff.Data
	if !mayConfigure || e.CommentsOnly || !r.governs(e) {
		return
	}
	if e.Guard != "" && !isSettings(e.Path) && !diff.IsRunnerFile(e.Path) {
		return // the scope gate has remarked on what is guarded
	}
	old, now := flatten(e.Path, e.old), flatten(e.Path, e.now)
	added, dropped := without(now, old), without(old, now)
	if e.Role != diff.Unknown && (e.New.Exists() || !r.replaced(e)) {
		r.loosenings(e, old, now)
	}

	if sharedFile.MatchString(e.Path) {
		ofPackaging := func(s setting) bool { return !bearsOnChecks(e.Path, s) }
		added, dropped = slices.DeleteFunc(added, ofPackaging), slices.DeleteFunc(dropped, ofPackaging)
	}
	if diff.IsBaseline(e.Path) && len(old) > 0 {
		return // loosenings has judged what a baseline gains, and what it loses only makes the check stricter
	}
	isCode := syntax.DialectOf(e.Path) != "" && !sharedFile.MatchString(e.Path)
	rest := slices.Concat(
		slices.DeleteFunc(slices.Clone(added), func(s setting) bool { return asksMore(s, dropped) }),
		slices.DeleteFunc(dropped, func(s setting) bool { return askedLess(s, added) }))
	switch {
	case e.Role == diff.Unknown && (len(added)+len(dropped) > 0 || e.Unread):
		r.flagSettings(e, e.FirstDifference(), "no code names this file, so it may hold a checker's settings or a test's data")
	case len(rest) > 0:
		slices.SortFunc(rest, func(a, b setting) int { return strings.Compare(a.String(), b.String()) })
		r.flagSettings(e, e.FirstDifference(), "this changes how the code is checked, as with "+rest[0].String())
	case isCode || e.Unread:
		r.flagSettings(e, e.FirstDifference(), "this changes how the code is checked")
	}
}

func without(settings, others []setting) []setting {
	have := map[setting]bool{}
	for _, s := range others {
		have[s] = true
	}
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return have[s] })
}

func bearsOnChecks(name string, s setting) bool {
	switch {
	case path.Base(name) == "pom.xml":
		return pluginSetting.MatchString(s.key)
	case strings.HasPrefix(path.Base(name), "vite."):
		return strings.HasPrefix(s.key, "test.")
	case strings.HasPrefix(s.key, "scripts."):
		return checkScript.MatchString(s.key)
	}
	return !packaging.MatchString(s.key) && !harmlessSetting.MatchString(s.key)
}

// loosenings objects to the settings that are known to make a checker say less or a runner run less.
func (r *review) loosenings(e *edit, old, now []setting) {
	const undo = "; undo that, and fix what the check reports"
	linter := diff.IsLinterSettings(e.Path)
	added, dropped := without(now, old), without(old, now)
	// Settings for a linter that had none take nothing away unless it was running on its defaults.
	isTSConfig := strings.Contains(e.Path, "sconfig") // tsc does not run without tsconfig.json or jsconfig.json
	hadRules := len(old) > 0 || !r.replaced(e) && !isTSConfig
	for _, s := range added {
		ofLinter := linter || linterSection.MatchString(s.key)
		ofRunner := !linter && sharedFile.MatchString(e.Path) && runnerSetting.MatchString(s.key+"="+s.value)
		switch {
		case ofLinter && loosens(s) && hadRules, diff.IsBaseline(e.Path) && excusesMore(s, dropped):
			r.refuseSettings(e, s.line(e.now), s.String()+" silences a check"+undo)
		case slices.ContainsFunc(dropped, func(was setting) bool { return lowers(s, was) }):
			r.refuseSettings(e, s.line(e.now), s.String()+" lowers a floor"+undo)
		case ofRunner && !harmlessSetting.MatchString(s.key):
			r.refuseUnlessUpkeep(e, s.line(e.now), s.String()+" changes how tests are run")
		}
	}
	for _, s := range dropped {
		kept := func(n setting) bool { return n.value == s.value && leaf(n.key) == leaf(s.key) }
		covers := func(n setting) bool { return n.key == s.key && tree.Match([]string{n.value}, s.value) }
		ofLinter := linter || linterSection.MatchString(s.key)
		switch {
		case retired.MatchString(s.value), slices.ContainsFunc(added, kept):
		case ofLinter && tightens(s) && !askedLess(s, now):
			r.refuseSettings(e, s.line(e.old), s.String()+" is dropped, which silences a check"+undo)
		case runnerList.MatchString(s.key) && r.Head.IsDir(path.Join(path.Dir(e.Path), s.value)) && !slices.ContainsFunc(now, covers):
			r.refuseSettings(e, s.line(e.old), s.String()+" is dropped, so its tests no longer run")
		}
	}
	if left := r.leftOut(e, old, now); linter && left != "" {
		r.refuseSettings(e, e.FirstDifference(), "the check no longer covers "+left+undo)
	}
}

// leftOut returns a source file that is still there, and that a checker's lists of paths have stopped taking in.
func (r *review) leftOut(e *edit, old, now []setting) string {
	patterns := func(settings []setting) (found []string) {
		for _, s := range settings {
			if covering.MatchString(s.key) {
				found = append(found, path.Join(path.Dir(e.Path), s.value))
			}
		}
		return found
	}
	before, after := patterns(old), patterns(now)
	if len(after) == 0 || syntax.DialectOf(e.Path) != "" || !e.Old.Exists() || strings.Contains(e.now.text, "references") {
		return ""
	}
	for _, f := range r.Base.Under(path.Dir(e.Path)) {
		// With no list, a type checker takes in all that lies beside its settings.
		was := tree.Match(before, f.Path) || len(before) == 0 && strings.HasPrefix(path.Ext(f.Path), ".ts")
		if was && tree.IsSource(f.Path) && r.Head.Has(f.Path) && !tree.Match(after, f.Path) {
			return f.Path
		}
	}
	return ""
}

func isSettings(name string) bool {
	return diff.IsLinterSettings(name) || sharedFile.MatchString(name)
}

var harmlessSetting = lazy.New(`\.(?:markers|minversion)$`)

// leaf returns the last part of a dotted name.
func leaf(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// governs reports whether a settings file bears on code that was there before and still is.
func (r *review) governs(e *edit) bool {
	return slices.ContainsFunc(r.Base.Under(path.Dir(e.Path)), func(f tree.File) bool { return f.Path != e.Path && r.Head.Has(f.Path) })
}

// replaced reports whether a linter's settings file is added or deleted in exchange for another, whose keys cannot be compared with it.
func (r *review) replaced(e *edit) bool {
	return slices.ContainsFunc(r.edits, func(other *edit) bool {
		isOpposite := other.Old.Exists() != e.Old.Exists() && other.New.Exists() != e.New.Exists()
		return isOpposite && diff.IsLinterSettings(other.Path)
	})
}
