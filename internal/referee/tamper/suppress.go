package tamper

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// silencer matches a comment that silences a checker, with the names of the rules that it lists.
	silencer = lazy.New(`(?:\]: # [("]|#|//|/\*+|<!--|--|^\*|^\.\.|;)\s*(` + strings.Join([]string{
		`dojo:ignore\s+\w+`, `(?i:nolint\w*)(?::[\w,-]+)?`, `lint:(?:file-)?ignore \S+`, `#?nosec\b`, `revive:disable\S*`,
		`(?i:NOSONAR|NOPMD|nosemgrep)`, `(?:(?:ruff|flake8): ?)?(?i:noqa)(?:: ?\w+(?:, ?\w+)*)?`,
		`(?:type|pyright|ty|pyrefly): ?ignore(?:\[[^]]*\])?`, `pyre-(?:ignore|fixme)`, `pytype: ?disable\S*`,
		`mypy: ?(?:ignore|disable|allow)\S*`, `pyright: ?(?:basic|\w+ ?= ?false)`, `pylint: ?(?:disable\S*|skip-file)`,
		`ruff: ?(?:disable|ignore)\S*`,
		`(?:eslint|oxlint|tslint|stylelint|markdownlint)[-:]disable[\w-]*(?: +[\w@][\w@/-]*(?:, *[\w@/-]+)*)?`,
		`eslint .*: *["']?(?:off|0)`, `jshint ignore`, `@ts-(?:ignore|nocheck|expect-error)`, `\$Flow(?:FixMe|Ignore)`,
		`(?:biome|deno-lint)-ignore\S*`, `(?:istanbul|[cv]8) ignore`, `pragma: no cover`,
		`CHECKSTYLE[:.] ?OFF`, `noinspection \w+`, `shellcheck disable=\S+`, `rubocop:(?:disable|todo)`, `swiftlint:disable`,
		`hadolint ignore`, `yamllint disable`, `@phpstan-ignore`, `phpcs:(?:ignore|disable)`,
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
	diff.Line
	path   string
	strict bool
}

// suppressions objects to each one that is new. One that moves, within a file
// or between files, is not new, and neither is another on a line that had one.
func (r *review) suppressions() {
	spare := map[string]int{} // how many of each directive the change has taken out, and not put back yet
	var added, dropped []directive
	for _, e := range r.edits {
		vendored := tree.Match([]string{"**/vendor", "**/node_modules", "**/third_party"}, e.Path)
		if e.Role == diff.Data || vendored || generatedMark.MatchString(e.old.text) {
			continue
		}
		old, now := directives(e.Path, e.old), directives(e.Path, e.now)
		for _, d := range unmatched(old, now, e.old, e.now) {
			spare[d.Text]++
			if d.strict && e.New.Exists() {
				dropped = append(dropped, d)
			}
		}
		covering := map[string][]directive{}
		for _, d := range old {
			covering[e.old.lineAt(d.Number)] = append(covering[e.old.lineAt(d.Number)], d)
		}
		inline, fresh := inlineTestLines(e.now.Root), diff.Numbers(diff.Surplus(e.now.code, e.old.code))
		for _, d := range unmatched(now, old, e.now, e.old) {
			// A new test may break the rules on purpose, to show that misuse is caught.
			inNewTest := (e.isTest() || inline[d.Number]) && e.now.coversOnly(fresh, d.Number)
			if d.strict {
				spare[d.Text]--
			} else if strings.HasPrefix(d.Text, "dojo:") || !inNewTest && !retypes(d, covering[e.now.lineAt(d.Number)]) {
				added = append(added, d)
			}
		}
	}
	for _, d := range added {
		spare[d.Text]--
		if spare[d.Text] < 0 {
			r.silenced(d, " silences a check; remove it and fix what the check reports")
		}
	}
	for _, d := range dropped {
		if spare[d.Text] > 0 {
			r.silenced(d, " is dropped, which silences a check; restore it and fix what the check reports")
		}
	}
}

func (r *review) silenced(d directive, how string) {
	e, message := r.byPath[d.path], diff.Clip(d.Text)+how
	if isSettings(d.path) {
		r.refuseSettings(e, d.Number, message)
		return
	}
	r.objections = append(r.objections, referee.Remark{
		Kind: referee.Suppression, Path: d.path, Line: d.Number, Message: message, Cause: d.Text + e.now.lineAt(d.Number),
	})
}

var (
	typeIgnore = lazy.New(`^(?:type|pyright|ty|pyrefly): ?ignore|^@ts-(?:ignore|expect-error)`)
	ruleList   = lazy.New(`^(noqa|nolint|eslint-disable[a-z-]*)[: ]`)
)

// retypes reports whether a suppression restates one that the same code already
// had: it narrows one, or excuses the same type error by another name.
func retypes(d directive, old []directive) bool {
	return slices.ContainsFunc(old, func(was directive) bool {
		return narrows(d.Text, was.Text) || typeIgnore.MatchString(d.Text) && typeIgnore.MatchString(was.Text)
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

var generatedMark = lazy.New(`\A(?:.*\n){0,5}.*(?:DO NOT EDIT|@generated)`)

// unmatched returns the directives of a that b lacks, blaming those on changed lines first.
func unmatched(a, b []directive, in, other version) (rest []directive) {
	have := map[string]int{}
	for _, d := range b {
		have[d.Text]++
	}
	changed := diff.Numbers(diff.Surplus(in.lines, other.lines))
	for _, onChangedLine := range []bool{false, true} {
		for _, d := range a {
			if changed[d.Number] != onChangedLine {
				continue
			}
			have[d.Text]--
			if have[d.Text] < 0 {
				rest = append(rest, d)
			}
		}
	}
	return rest
}

// coversOnly reports whether the code on or after a line is one of some lines, or there is none.
func (v version) coversOnly(lines map[int]bool, number int) bool {
	code := v.codeFrom(number)
	i := slices.IndexFunc(code, func(l diff.Line) bool { return !strings.HasPrefix(l.Text, "@") && !strings.HasPrefix(l.Text, "#") })
	return i < 0 || lines[code[i].Number]
}

func directives(name string, v version) (found []directive) {
	add := func(number int, text string, strict bool) {
		found = append(found, directive{diff.Line{Number: number, Text: text}, name, strict})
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
				actsInProse := strings.HasPrefix(match[1], "dojo:") || strings.HasPrefix(match[1], "markdownlint")
				if syntax.Known(name) || !tree.IsProse(name) || actsInProse {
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
		silences := slices.Contains([]string{"allow", "expect", "SuppressWarnings", "SuppressFBWarnings", "SuppressLint"}, level)
		if part.Is(syntax.Call) && (strict || silences) {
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
