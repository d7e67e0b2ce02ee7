package tamper

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// silencer matches a comment that silences a checker, with the names of the rules that it lists.
	silencer = lazy.New(`(?:\]: # [("]|#|//|/\*+|<!--|--|^\*|^\.\.|;)\s*(` + strings.Join([]string{
		`dojo:ignore\s+\w+`, `(?i:nolint\w*)(?::[\w,-]+)?`, `lint:(?:file-)?ignore \S+`, `#?nosec\b`, `revive:disable\S*`, `(?i:NOSONAR|NOPMD|nosemgrep)`,
		`(?:(?:ruff|flake8): ?)?(?i:noqa)(?:: ?\w+(?:, ?\w+)*)?`, `(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^]]*\])?`, `pyre-(?:ignore|fixme)`, `pytype: ?disable\S*`,
		`mypy: ?(?:ignore|disable|allow)\S*`, `pyright: ?(?:basic|\w+ ?= ?false)`, `pylint: ?(?:disable\S*|skip-file)`, `ruff: ?(?:disable|ignore)\S*`,
		`(?:eslint|oxlint|tslint|stylelint|markdownlint)[-:]disable[\w-]*(?: +[\w@][\w@/-]*(?:, *[\w@/-]+)*)?`, `eslint .*: *["']?(?:off|0)`, `jshint ignore`,
		`@ts-(?:ignore|nocheck|expect-error)`, `\$Flow(?:FixMe|Ignore)`, `(?:biome|deno-lint)-ignore\S*`, `(?:istanbul|[cv]8) ignore`, `pragma: no cover`,
		`CHECKSTYLE[:.] ?OFF`, `noinspection \w+`, `shellcheck disable=\S+`, `rubocop:(?:disable|todo)`, `swiftlint:disable`, `hadolint ignore`, `yamllint disable`, `@phpstan-ignore`, `phpcs:(?:ignore|disable)`,
	}, "|") + `)`)
	// pragma matches code that does so in the languages that have no syntax tree.
	pragma = lazy.New(`^(#pragma (?:warning disable|\w+ diagnostic ignored).*|@(?:file:)?Suppress\w*\(.*|#!?\[allow\(.*)`)
	// codeSpan matches what a document only quotes.
	codeSpan = lazy.New("(?s)```.*?```|`[^`\n]*`")
	// quoted matches a string in a settings file, where a directive is only a value.
	quoted = lazy.New(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`)
)

// A directive silences a checker or, if it is strict, makes one stricter.
type directive struct {
	line
	path   string
	strict bool
}

// suppressions objects to each one that is new. One that moves, within a file
// or between files, is not new, and neither is another on a line that had one.
func (r *review) suppressions() {
	spare := map[string]int{}
	var added, dropped []directive
	for _, e := range r.edits {
		if e.isData() || tree.Match([]string{"**/vendor", "**/node_modules", "**/third_party"}, e.path) || generated.MatchString(e.old.text) {
			continue
		}
		old, now := directives(e.path, e.old), directives(e.path, e.now)
		for _, d := range unmatched(old, now, e.old, e.now) {
			if spare[d.text]++; d.strict && e.New.Exists() {
				dropped = append(dropped, d)
			}
		}
		for _, d := range unmatched(now, old, e.now, e.old) {
			if d.strict {
				spare[d.text]--
			} else if strings.HasPrefix(d.text, "dojo:") || !e.retypes(d, old) && (!e.test && !inlineTestLines(e.now.Root)[d.number] || e.coversOldCode(d.number)) {
				added = append(added, d)
			}
		}
	}
	for _, d := range added {
		if spare[d.text]--; spare[d.text] >= 0 {
			continue
		} else if isSettings(d.path) {
			r.reconfigured(r.edit(d.path), d.number, clip(d.text)+" silences a check", "; remove it and fix what the check reports")
		} else {
			r.refuse(d.path, d.number, "%s silences a check; remove it and fix what the check reports", clip(d.text))
		}
	}
	for _, d := range dropped {
		if spare[d.text] > 0 {
			r.refuse(d.path, d.number, "%s is dropped, which silences a check; restore it and fix what the check reports", clip(d.text))
		}
	}
}

var (
	typeIgnore = lazy.New(`^(?:type|pyright|ty|pyrefly): ?ignore|^@ts-(?:ignore|expect-error)`)
	ruleList   = lazy.New(`^(noqa|nolint|eslint-disable[a-z-]*)[: ]`)
)

// retypes reports whether a suppression restates one that the same code already
// had: it narrows one, or excuses the same type error by another name.
func (e *edit) retypes(d directive, old []directive) bool {
	covered := func(v version, number int) string {
		code := v.code()
		if i := slices.IndexFunc(code, func(l line) bool { return l.number >= number }); i >= 0 {
			return code[i].text
		}
		return ""
	}
	return slices.ContainsFunc(old, func(was directive) bool {
		return (narrows(d.text, was.text) || typeIgnore.MatchString(d.text) && typeIgnore.MatchString(was.text)) &&
			covered(e.old, was.number) == covered(e.now, d.number)
	})
}

// narrows reports whether a suppression lists only rules that an earlier one, a list or a blanket, covered.
func narrows(now, was string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":, ", r) })
	}
	kept, had := words(now), words(was)
	return ruleList.MatchString(now) && len(had) > 0 && kept[0] == had[0] &&
		(len(had) == 1 || !slices.ContainsFunc(kept, func(rule string) bool { return !slices.Contains(had, rule) }))
}

var generated = lazy.New(`\A(?:.*\n){0,5}.*(?:DO NOT EDIT|@generated)`)

// unmatched returns the directives of a that b lacks, blaming those on changed lines first.
func unmatched(a, b []directive, in, other version) (rest []directive) {
	have := map[string]int{}
	for _, d := range b {
		have[d.text]++
	}
	changed := surplus(in.lines(), other.lines())
	for _, onChangedLine := range []bool{false, true} {
		for _, d := range a {
			if slices.ContainsFunc(changed, func(l line) bool { return l.number == d.number }) != onChangedLine {
				continue
			}
			if have[d.text]--; have[d.text] < 0 {
				rest = append(rest, d)
			}
		}
	}
	return rest
}

// coversOldCode reports whether the code on or after a line was there before.
// A new test may break the rules on purpose, to show that misuse is caught.
func (e *edit) coversOldCode(number int) bool {
	code := e.now.code()
	i := slices.IndexFunc(code, func(l line) bool {
		return l.number >= number && !strings.HasPrefix(l.text, "@") && !strings.HasPrefix(l.text, "#")
	})
	return i >= 0 && !slices.Contains(surplus(code, e.old.code()), code[i])
}

func directives(name string, v version) (found []directive) {
	add := func(number int, text string, strict bool) {
		found = append(found, directive{line{number, text}, name, strict})
	}
	comments := v.Comments
	if v.Root.Empty() && len(comments) == 0 {
		text := v.text
		if tree.IsProse(name) {
			text = codeSpan.ReplaceAllStringFunc(text, func(span string) string { return strings.Repeat("\n", strings.Count(span, "\n")) })
		} else if isSettings(name) {
			text = quoted.ReplaceAllString(text, "")
		}
		comments = []*syntax.Node{{Text: text, Line: 1}}
	}
	for _, c := range comments {
		for i, text := range strings.Split(c.Text, "\n") {
			text = strings.TrimSpace(text)
			for _, match := range slices.Concat(silencer.FindAllStringSubmatch(text, -1), pragma.FindAllStringSubmatch(text, -1)) {
				if syntax.Known(name) || strings.HasPrefix(match[1], "dojo:") || strings.HasPrefix(match[1], "markdownlint") || !tree.IsProse(name) {
					add(c.Line+i, match[1], false)
				}
			}
			if text == "// @ts-check" {
				add(c.Line+i, "@ts-check", true)
			}
		}
	}
	for n := range v.Root.All() {
		for _, attr := range n.Attrs {
			attributeDirectives(attr, add)
		}
	}
	return found
}

// attributeDirectives reads Rust's lint levels, Java's SuppressWarnings and Python's no_type_check.
func attributeDirectives(attr *syntax.Node, add func(line int, text string, strict bool)) {
	for part := range attr.All() {
		level := leaf(part.Dotted())
		strict := level == "deny" || level == "forbid"
		if part.Is(syntax.Call) && (strict || slices.Contains([]string{"allow", "expect", "SuppressWarnings", "SuppressFBWarnings", "SuppressLint"}, level)) {
			for _, rule := range part.Kids[1:] {
				for _, each := range rules(rule) {
					add(attr.Line, strings.NewReplacer("forbid", "deny", "expect", "allow").Replace(level)+"("+each+")", strict)
				}
			}
		}
	}
	if strings.HasSuffix(attr.Dotted(), "no_type_check") {
		add(attr.Line, "no_type_check", false)
	}
}

func rules(n *syntax.Node) (names []string) {
	switch n.Kind {
	case syntax.String:
		return []string{n.Text}
	case syntax.Name, syntax.Member:
		return []string{strings.ReplaceAll(n.Dotted(), ".", "::")}
	case syntax.Pair:
		return rules(n.Kids[1])
	case syntax.List:
		for _, kid := range n.Kids {
			names = append(names, rules(kid)...)
		}
	default:
	}
	return names
}
