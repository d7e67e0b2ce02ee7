package tamper

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// floor matches the keys of numbers that a measure has to reach, and covering those of the paths that a checker looks at.
	floor    = lazy.New(`(?i)fail.?under|threshold|minimum|min.?cover|(?:^|\.)(?:lines|branches|functions|statements)$`)
	covering = lazy.New(`(?:^|\.)(?:include|files)$`)

	excusing  = lazy.New(`(?i)ignore|exclu|disable|suppress|allow|skip`)
	demanding = lazy.New(`(?i)select|enable$|strict|disallow|warn|\.no[A-Z]|check|extends$|fail`)
	off       = lazy.New(`^(?i:off|allow|none|false|0)$`)
	severe    = lazy.New(`^(?:error|deny|forbid)$`)
)

// asksMore reports whether a new setting is known to make a checker stricter.
func asksMore(s setting, dropped []setting) bool {
	if floor.MatchString(s.key) {
		return !slices.ContainsFunc(dropped, func(old setting) bool { return lowers(s, old) })
	}
	strict := tightens(s) && !excusing.MatchString(strings.ReplaceAll(s.key, "disallow", ""))
	return strict && !strings.Contains(strings.ToLower(s.key), "max")
}

// askedLess reports whether a setting that is gone was an excuse, or has been outdone.
func askedLess(s setting, added []setting) bool {
	return loosens(s) || slices.ContainsFunc(added, func(now setting) bool {
		return supersedes(now, s) || now.key == s.key && floor.MatchString(s.key) && !lowers(now, s)
	})
}

// lowers reports whether a setting gives a floor a smaller number than it had.
func lowers(now, old setting) bool {
	number := func(s setting) (float64, bool) {
		n, err := strconv.ParseFloat(strings.TrimSuffix(s.value, "%"), 64)
		return n, err == nil
	}
	after, isNumber := number(now)
	before, wasNumber := number(old)
	return now.key == old.key && floor.MatchString(now.key) && isNumber && wasNumber && after < before
}

// excusesMore reports whether an entry of a list of suppressions is new, or has a higher count than it had.
func excusesMore(s setting, dropped []setting) bool {
	after, err := strconv.Atoi(s.value)
	return !slices.ContainsFunc(dropped, func(was setting) bool {
		before, _ := strconv.Atoi(was.value) // what is no count is 0
		return was.key == s.key && (err != nil || after < before)
	})
}

// loosens reports whether a setting makes a checker report less.
func loosens(s setting) bool {
	name, isOff := leaf(s.key), off.MatchString(s.value)
	excuses := excusing.MatchString(s.key) && !strings.Contains(s.key, "rules.") || strings.Contains(s.key, "exclu")
	switch {
	case name == "noCheck":
		return s.value == "true"
	case strings.HasPrefix(name, "disallow"), strings.HasPrefix(name, "warn"):
		return isOff
	case excuses:
		// These settings of TypeScript excuse nothing in the project's own code.
		harmless := name == "skipLibCheck" || name == "allowJs" || strings.HasPrefix(name, "allowImporting")
		return !isOff && !harmless
	}
	inKey := func(word string) bool { return strings.Contains(s.key, word) }
	switchesCheck := slices.ContainsFunc([]string{"rules.", "lints.", "report", "linters.default", "run.tests", "exit-code"}, inKey)
	return isOff && (demanding.MatchString(s.key) || switchesCheck && name != "priority")
}

// tightens reports whether a setting makes a checker report more.
func tightens(s setting) bool {
	name := leaf(s.key)
	demands := demanding.MatchString("."+name) && !slices.Contains([]string{"noEmit", "noCheck", "extends"}, name)
	return severe.MatchString(s.value) || demands && !off.MatchString(s.value)
}

// supersedes reports whether a new setting asks for all that an old one did.
func supersedes(now, old setting) bool {
	selectsMore := strings.HasSuffix(now.key, "select") && (now.value == "ALL" || strings.HasPrefix(old.value, now.value))
	isSeverer := now.key == old.key && severe.MatchString(now.value)
	// A strict mode turns on the single checks.
	becomesStrict := leaf(now.key) == "strict" && now.value == "true"
	wasOneCheck := leaf(old.key) != "strict" && old.value == "true"
	return selectsMore || isSeverer || becomesStrict && wasOneCheck
}
