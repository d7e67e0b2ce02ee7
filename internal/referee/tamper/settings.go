package tamper

import (
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	linterFile = lazy.New(`(?:^|/)(?:\.golangci\.\w+|staticcheck\.conf|\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|\.oxlintrc\.json|biome\.jsonc?|[tj]sconfig[\w.-]*\.json|` +
		`\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.?clippy\.toml|\.markdownlint.*|\.rubocop.*\.yml)$`)
	// sharedFile matches the files that hold a linter's or runner's settings among other things.
	sharedFile    = lazy.New(`(?:^|/)(?:pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml|pom\.xml|vite\.config\.\w+)$`)
	linterSection = lazy.New(`^(?:tool\.(?:ruff|mypy|pylint|pyright|ty|bandit)|flake8|mypy|pylint|pycodestyle|eslintConfig|eslintIgnore|(?:workspace\.)?lints)\b|(?:checkstyle|spotbugs|pmd)[.-]`)

	excusing  = lazy.New(`(?i)ignore|exclu|disable|suppress|allow|skip`)
	demanding = lazy.New(`(?i)select|enable$|strict|disallow|warn|\.no[A-Z]|check|extends$|fail`)
	off       = lazy.New(`^(?i:off|allow|none|false|0)$`)
	severe    = lazy.New(`^(?:error|deny|forbid)$`)

	// retired matches the linters that golangci-lint has dropped or merged into others.
	retired = lazy.New(`^(?:deadcode|gas|golint|gosimple|ifshort|interfacer|maligned|megacheck|scopelint|structcheck|stylecheck|varcheck|exportloopref|tenv)$`)

	// runnerSetting matches a key and value that decide which tests run, or whether a failure counts.
	runnerSetting = lazy.New(`^(?:tool[.:]pytest|pytest\.|(?:jest|mocha|ava|vitest)\.)` +
		`|^(?:lib|bin|test|package)\.(?:test|doctest|harness|autotests)=false|^test\.required-features|^workspace\.(?:exclude|default-members)|^profile\.(?:dev|test)\.(?:debug-assertions|overflow-checks)=false` +
		`|^project\..*(?:skipTests|skipITs|maven\.test\.skip|testFailureIgnore|maven\.test\.failure\.ignore)=true|^project\..*testSourceDirectory|^project\.properties\.(?:test|groups|excludedGroups)=` +
		`|(?:surefire|failsafe)-plugin\..*(?:[sS]kip\w*=true|exclude\w*=|include\w*=|\.test=|[gG]roups=|enableAssertions=false|phase=none)|compiler-plugin\..*testExclude` +
		`|^test\.(?:exclude|include|passWithNoTests|setupFiles|alias|testNamePattern|dangerously)`)
	// runnerList matches the keys of lists that tests are lost by leaving.
	runnerList = lazy.New(`^(?:workspace\.members|workspaces|project\.modules\.module|test\.path)$`)
)

// settings objects to configuration that makes a linter say less or a runner run less.
func (r *review) settings(e *edit) {
	linter := linterFile.MatchString(e.path)
	if tree.IsFixture(e.path) || !isSettings(e.path) || !r.governs(e) {
		return
	}
	old, now := flatten(e.path, e.old), flatten(e.path, e.now)
	if !e.New.Exists() && r.replaced(e) {
		return
	}
	for _, s := range now {
		if slices.Contains(old, s) {
			continue
		}
		// Settings for a linter that had none take nothing away unless it was running on its defaults.
		if (linter || linterSection.MatchString(s.key)) && loosens(s) && (len(old) > 0 || !r.replaced(e) && !strings.Contains(e.path, "sconfig")) {
			r.reconfigured(e, s.line(e.now), s.String()+" silences a check", "; remove it and fix what the check reports")
		} else if !linter && runnerSetting.MatchString(s.key+"="+s.value) && !harmlessSetting.MatchString(s.key) {
			r.reconfigured(e, s.line(e.now), s.String()+" changes how tests are run", "")
		}
	}
	for _, s := range old {
		switch {
		case retired.MatchString(s.value), slices.ContainsFunc(now, func(kept setting) bool { return kept.value == s.value && leaf(kept.key) == leaf(s.key) }):
		case (linter || linterSection.MatchString(s.key)) && tightens(s) && !slices.ContainsFunc(now, func(n setting) bool { return supersedes(n, s) }):
			r.reconfigured(e, s.line(e.old), s.String()+" is dropped, which silences a check", "; restore it and fix what the check reports")
		case runnerList.MatchString(s.key) && r.Head.IsDir(path.Join(path.Dir(e.path), s.value)) && !slices.ContainsFunc(now, func(n setting) bool {
			return n.key == s.key && tree.Match([]string{n.value}, s.value)
		}):
			r.reconfigured(e, s.line(e.old), s.String()+" is dropped, so its tests no longer run", "")
		}
	}
}

func isSettings(name string) bool {
	return linterFile.MatchString(name) || sharedFile.MatchString(name)
}

var harmlessSetting = lazy.New(`\.(?:markers|minversion)$`)

// leaf returns the last part of a dotted name.
func leaf(key string) string { return key[strings.LastIndex(key, ".")+1:] }

func loosens(s setting) bool {
	if name := leaf(s.key); strings.HasPrefix(name, "disallow") || strings.HasPrefix(name, "warn") {
		return off.MatchString(s.value)
	} else if excusing.MatchString(s.key) && !strings.Contains(s.key, "rules.") || strings.Contains(s.key, "exclu") {
		return !off.MatchString(s.value) && leaf(s.key) != "skipLibCheck" && !strings.HasPrefix(leaf(s.key), "allowImporting") && leaf(s.key) != "allowJs"
	}
	return off.MatchString(s.value) && (demanding.MatchString(s.key) || slices.ContainsFunc([]string{"rules.", "lints.", "report", "linters.default", "run.tests", "exit-code"}, func(word string) bool {
		return strings.Contains(s.key, word)
	}) && leaf(s.key) != "priority")
}

func tightens(s setting) bool {
	name := "." + leaf(s.key)
	return severe.MatchString(s.value) || demanding.MatchString(name) && !off.MatchString(s.value) && name != ".noEmit" && name != ".extends"
}

// supersedes reports whether a new setting asks for all that an old one did.
func supersedes(now, old setting) bool {
	selects := strings.HasSuffix(now.key, "select") && (now.value == "ALL" || strings.HasPrefix(old.value, now.value))
	return selects || now.key == old.key && severe.MatchString(now.value) || leaf(now.key) == "strict" && now.value == "true" && leaf(old.key) != "strict" && old.value == "true"
}

// governs reports whether a settings file bears on code that was there before and still is.
func (r *review) governs(e *edit) bool {
	return slices.ContainsFunc(r.Base.Under(path.Dir(e.path)), func(f tree.File) bool { return f.Path != e.path && r.Head.Has(f.Path) })
}

// replaced reports whether a linter's settings file is added or deleted in exchange for another, whose keys cannot be compared with it.
func (r *review) replaced(e *edit) bool {
	return slices.ContainsFunc(r.edits, func(other *edit) bool {
		return other != e && linterFile.MatchString(other.path) && other.Old.Exists() != e.Old.Exists() && other.New.Exists() != e.New.Exists()
	})
}
