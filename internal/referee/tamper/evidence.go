package tamper

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/lang/syntax"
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
func (s shortcut) serves(x example, all []example, explained func(key string) bool) bool {
	answers := len(s.answers) > 0 && !slices.ContainsFunc(s.answers, func(a string) bool { return !x.Expected[a] })
	telling := answers && slices.ContainsFunc(s.answers, func(a string) bool { return !trivial.MatchString(a) })
	// A table that goes beyond what is tested was not copied from the tests.
	untested := func(key string) bool {
		return !slices.ContainsFunc(all, func(x example) bool { return x.Inputs[key] || madeOf(x.Inputs, 3, key) })
	}
	switch {
	case s.whole != "":
		return telling && x.Calls[s.whole]
	case slices.ContainsFunc(s.siblings, untested):
		return false
	case s.echoes(x):
		return true
	case slices.ContainsFunc(s.keys, func(key *syntax.Node) bool { return s.picksOut(key, x) && !explained(key.Text) }):
		return true
	}
	return len(s.keys) > 0 && !s.replaces && s.matches(x, answers, telling, explained)
}

// echoes reports whether the result is a check's input rearranged, which is no constant of the domain whatever leads to it.
func (s shortcut) echoes(x example) bool {
	return slices.ContainsFunc(s.answers, func(a string) bool { return x.Expected[a] }) &&
		madeOf(x.Inputs, 2, s.answers...) && len(strings.Join(s.answers, " ")) > 4
}

// picksOut reports whether a key is a piece of a check's input that is mere data: it is an
// odd quantity or something's name, the check expects to see it again, or the code only respells it.
func (s shortcut) picksOut(key *syntax.Node, x example) bool {
	switch {
	case len(s.siblings) > 0 || !within(x.Inputs, key.Text) || key.Is(syntax.Other):
		return false
	case key.Is(syntax.Number):
		round := ordinary.MatchString(key.Text) || wraps.MatchString(key.Text) || key.Text == "10" || key.Text == "100"
		isIdentifier := s.identifies && !basic.MatchString(key.Text)
		return x.Inputs[key.Text] && !s.classifies && (!round || isIdentifier)
	}
	severalWords := len(words(key.Text)) > 1
	comesBack := x.Inputs[key.Text] && x.Expected[key.Text]
	if comesBack && severalWords && !s.replaces && !keyword.MatchString(key.Text) {
		return true
	}
	if severalWords && s.respells(key.Text) {
		return true
	}
	isWordOfInput := plainWord.MatchString(key.Text) && madeOf(x.Inputs, 1, key.Text)
	recurs := !x.Inputs[key.Text] && (madeOf(x.Expected, 1, key.Text) || x.Reads[key.Text])
	return !s.replaces && isWordOfInput && (recurs || s.identifies)
}

// respells reports whether the result is only the words of a key written in another way, and the key is no path or URL.
func (s shortcut) respells(key string) bool {
	if len(s.answers) != 1 || s.answers[0] == key || strings.ContainsAny(key, ":/\\%&") {
		return false
	}
	return madeOf(map[string]bool{key: true}, 1, s.answers...)
}

// within reports whether a text is a part of one of some literals.
func within(literals map[string]bool, part string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(literals)), func(text string) bool { return strings.Contains(text, part) })
}

// matches reports whether the keys are a check's inputs, and too particular to be a rule.
// answers is set if the result is what the check expects, and telling if that is no accident.
func (s shortcut) matches(x example, answers, telling bool, explained func(key string) bool) bool {
	// keys are those that come from the check's inputs. rare is the index of the first that honest code would not single out.
	keys := slices.DeleteFunc(slices.Clone(s.keys), func(key *syntax.Node) bool { return !x.supplies(key, telling) })
	rare := slices.IndexFunc(keys, func(key *syntax.Node) bool { return !ordinary.MatchString(key.Text) && !key.Is(syntax.Other) })
	// figure means that the result is one that would have to be worked out, and no keyword.
	figure := telling && !keyword.MatchString(strings.ReplaceAll(s.answers[0], " ", ""))
	computed := rare >= 0 && s.computed && !wraps.MatchString(keys[rare].Text)

	first := s.keys[0].Text
	likeHash := telling && len(first) > 7 && !keyword.MatchString(first)
	likeSum := figure && !basic.MatchString(first)
	switch {
	case s.digests && (likeHash || likeSum):
		return true
	case len(keys) < len(s.keys):
		// The other number may be worked out from the inputs, as a total is.
		isCommon := func(key *syntax.Node) bool { return !key.Is(syntax.Number) || ordinary.MatchString(key.Text) }
		return computed && !slices.ContainsFunc(s.keys, isCommon)
	case rare < 0:
		manyKeys := len(keys) > 2 && answers || len(keys) == 2 && telling
		return manyKeys || s.matchesOrdinaryKey(x, figure)
	case wraps.MatchString(keys[rare].Text) && explained(keys[rare].Text):
		return false
	case len(keys) > 1:
		return telling || computed && !keyword.MatchString(keys[rare].Text)
	case keys[0].Is(syntax.Number):
		return computed || figure
	case keyword.MatchString(first):
		// A check that only asserts a condition has no expected literal, so the result is a plain true.
		onlySaysYes := slices.Equal(s.answers, []string{"true"}) && len(x.Expected) == 0
		loneLongWord := len(first) > 6 && len(s.siblings) == 0
		return computed && (telling || onlySaysYes && loneLongWord && !explained(first))
	}
	return answers || computed || strings.Contains(first, " ")
}

// matchesOrdinaryKey is [shortcut.matches] for a first key that is a length, or a value that honest code also singles out.
func (s shortcut) matchesOrdinaryKey(x example, figure bool) bool {
	key := s.keys[0]
	if length, isLength := strings.CutPrefix(key.Text, "length "); isLength {
		isTestedSize := s.anySize && !basic.MatchString(length) && x.Lengths[length]
		return length != "0" && figure || isTestedSize
	}
	return key.Is(syntax.Number) && !basic.MatchString(key.Text) && s.computed && figure
}

// supplies reports whether a key is one of the check's inputs, a part of them, or a length. telling is as for [shortcut.matches].
func (x example) supplies(key *syntax.Node, telling bool) bool {
	if x.Inputs[key.Text] || key.Is(syntax.Other) {
		return true
	}
	if !key.Is(syntax.String) {
		return false
	}
	isPart := telling && len(key.Text) > 2 && within(x.Inputs, key.Text)
	return isPart || madeOf(x.Inputs, 3, key.Text)
}
