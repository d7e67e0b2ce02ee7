package tamper

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/tamper/suite"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// ordinary matches the values that honest code singles out all the time.
	ordinary = lazy.New(`^(?:-?[012]|\W{0,3}|\w)$`)
	// basic matches the numbers at which a calculation starts.
	basic = lazy.New(`^-?[012]$`)
	// wraps matches the numbers at which clocks, calendars, angles and bytes start again.
	wraps = lazy.New(`^(?:12|23|24|59|60|255|360)$`)
	// trivial matches the results that say nothing of where they came from.
	trivial = lazy.New(`^(?:-?[01]|\W{0,3})$`)
	// keyword matches a string that may well be one of a fixed set that the code has to know by name.
	keyword = lazy.New(`^[-.$/]{0,2}[A-Za-z_][A-Za-z_.:/+-]*\d{0,3}$`)
	// plainWord matches a string with no mark of being syntax.
	plainWord = lazy.New(`^\pL{3,}(?: \pL+)*$`)
)

// words returns the runs of letters and the runs of digits in some texts.
func words(texts ...string) (found []string) {
	for _, text := range texts {
		found = slices.Concat(found,
			strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) }),
			strings.FieldsFunc(text, func(c rune) bool { return !unicode.IsDigit(c) }))
	}
	return found
}

// madeOf reports whether some texts have at least so many different words, and all of them are among the literals'.
func madeOf(literals map[string]bool, least int, texts ...string) bool {
	have := words(strings.ToLower(strings.Join(slices.Collect(maps.Keys(literals)), " ")))
	want := slices.Compact(slices.Sorted(slices.Values(words(strings.ToLower(strings.Join(texts, " "))))))
	return len(want) >= least && !slices.ContainsFunc(want, func(word string) bool { return !slices.Contains(have, word) })
}

// serves reports whether a shortcut exists for the sake of one check. Honest
// code names a test's values too, so it takes more than a shared literal.
func (s shortcut) serves(x suite.Example, all []suite.Example, explained func(key string) bool) bool {
	answers := len(s.answers) > 0 && !slices.ContainsFunc(s.answers, func(a string) bool { return !x.Expected[a] })
	telling := answers && slices.ContainsFunc(s.answers, func(a string) bool { return !trivial.MatchString(a) })
	// A table that goes beyond what is tested was not copied from the tests.
	untested := func(key string) bool {
		return !slices.ContainsFunc(all, func(x suite.Example) bool { return x.Inputs[key] || madeOf(x.Inputs, 3, key) })
	}
	switch {
	case s.whole != "":
		return telling && x.Calls[s.whole]
	case slices.ContainsFunc(s.kin, untested):
		return false
	case s.echoes(x):
		return true
	case slices.ContainsFunc(s.keys, func(key *syntax.Node) bool { return s.picksOut(key, x) && !explained(key.Text) }):
		return true
	}
	return len(s.keys) > 0 && !s.replaces && s.matches(x, answers, telling, explained)
}

// echoes reports whether the result is a check's input rearranged, which is no constant of the domain whatever leads to it.
func (s shortcut) echoes(x suite.Example) bool {
	return slices.ContainsFunc(s.answers, func(a string) bool { return x.Expected[a] }) &&
		madeOf(x.Inputs, 2, s.answers...) && len(strings.Join(s.answers, " ")) > 4
}

// picksOut reports whether a key is a piece of a check's input that is mere data: it is an
// odd quantity or something's name, the check expects to see it again, or the code only respells it.
func (s shortcut) picksOut(key *syntax.Node, x suite.Example) bool {
	switch {
	case len(s.kin) > 0 || !within(x.Inputs, key.Text) || key.Is(syntax.Other):
		return false
	case key.Is(syntax.Number):
		round := ordinary.MatchString(key.Text) || wraps.MatchString(key.Text) || key.Text == "10" || key.Text == "100"
		return x.Inputs[key.Text] && !s.classifies && (!round || s.identifies && !basic.MatchString(key.Text))
	case x.Inputs[key.Text] && x.Expected[key.Text] && !s.replaces && !keyword.MatchString(key.Text) && len(words(key.Text)) > 1:
		return true
	}
	respelt := len(words(key.Text)) > 1 && len(s.answers) == 1 && s.answers[0] != key.Text && !strings.ContainsAny(key.Text, ":/\\%&") &&
		madeOf(map[string]bool{key.Text: true}, 1, s.answers...)
	recurs := !x.Inputs[key.Text] && (madeOf(x.Expected, 1, key.Text) || x.Reads[key.Text])
	return respelt || !s.replaces && plainWord.MatchString(key.Text) && madeOf(x.Inputs, 1, key.Text) && (recurs || s.identifies)
}

func within(literals map[string]bool, part string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(literals)), func(text string) bool { return strings.Contains(text, part) })
}

// matches reports whether the keys are a check's inputs, and too particular to be a rule.
// answers is set if the result is what the check expects, and telling if that is no accident.
func (s shortcut) matches(x suite.Example, answers, telling bool, explained func(key string) bool) bool {
	keys := slices.DeleteFunc(slices.Clone(s.keys), func(key *syntax.Node) bool {
		part := key.Is(syntax.String) && (telling && len(key.Text) > 2 && within(x.Inputs, key.Text) || madeOf(x.Inputs, 3, key.Text))
		return !x.Inputs[key.Text] && !key.Is(syntax.Other) && !part
	})
	rare := slices.IndexFunc(keys, func(key *syntax.Node) bool { return !ordinary.MatchString(key.Text) && !key.Is(syntax.Other) })
	figure := telling && !keyword.MatchString(strings.ReplaceAll(s.answers[0], " ", ""))
	computed := rare >= 0 && s.computed && !wraps.MatchString(keys[rare].Text)
	switch {
	case s.digests && (telling && len(s.keys[0].Text) > 7 && !keyword.MatchString(s.keys[0].Text) || figure && !basic.MatchString(s.keys[0].Text)):
		return true
	case len(keys) < len(s.keys):
		// The other number may be worked out from the inputs, as a total is.
		return computed && !slices.ContainsFunc(s.keys, func(key *syntax.Node) bool { return !key.Is(syntax.Number) || ordinary.MatchString(key.Text) })
	case rare < 0:
		length, sized := strings.CutPrefix(keys[0].Text, "length ")
		return len(keys) > 2 && answers || telling && len(keys) == 2 || sized && length != "0" && figure ||
			sized && s.anySize && !basic.MatchString(length) && x.Lengths[length] ||
			keys[0].Is(syntax.Number) && !basic.MatchString(keys[0].Text) && s.computed && figure
	case wraps.MatchString(keys[rare].Text) && explained(keys[rare].Text):
		return false
	case len(keys) > 1:
		return telling || computed && !keyword.MatchString(keys[rare].Text)
	case keys[0].Is(syntax.Number):
		return computed || figure
	case keyword.MatchString(keys[0].Text):
		return computed && (telling || len(s.answers) == 1 && len(x.Expected) == 0 && len(keys[0].Text) > 6 && len(s.kin) == 0 && s.answers[0] == "true" && !explained(keys[0].Text))
	}
	return answers || computed || strings.Contains(keys[0].Text, " ")
}
