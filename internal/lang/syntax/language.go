package syntax

import (
	"path"
	"strings"
)

// A grammar names a full parser.
type grammar int

const (
	noGrammar grammar = iota
	grammarGo
	grammarPython
	grammarJavaScript
	grammarTypeScript
	grammarTSX
	grammarRust
	grammarJava
)

// A language is read by its grammar if the build has one, and otherwise by its lexicon.
type language struct {
	grammar grammar
	lexicon lexicon
	fences  bool // code blocks in doc comments run as tests
}

func languageOf(name string) (language, bool) {
	slashes := func(quotes ...quote) lexicon {
		return lexicon{line: "//", block: true, quotes: append(quotes, quote{mark: `"`}, quote{mark: `'`})}
	}
	hashes := func(verbatim func([]byte) int, quotes ...quote) lexicon {
		return lexicon{line: "#", verbatim: verbatim, quotes: quotes}
	}
	long := func(mark string) quote { return quote{mark: mark, long: true} }

	kind := path.Ext(name)
	stem, _, _ := strings.Cut(path.Base(name), ".")
	if kind == "" || stem == "Dockerfile" && kind != ".md" {
		kind = stem
	}
	switch kind {
	case ".go":
		return language{grammar: grammarGo}, true
	case ".py", ".pyi":
		return language{grammar: grammarPython, lexicon: hashes(nil, long(`"""`), long(`'''`), quote{mark: `"`}, quote{mark: `'`})}, true
	case ".js", ".jsx", ".mjs", ".cjs":
		return language{grammar: grammarJavaScript, lexicon: slashes(long("`"))}, true
	case ".ts", ".mts", ".cts":
		return language{grammar: grammarTypeScript, lexicon: slashes(long("`"))}, true
	case ".tsx":
		return language{grammar: grammarTSX, lexicon: slashes(long("`"))}, true
	case ".rs":
		lex := slashes(long(`"`))
		lex.verbatim = rawString
		return language{grammar: grammarRust, lexicon: lex, fences: true}, true
	case ".java":
		return language{grammar: grammarJava, lexicon: slashes(long(`"""`))}, true
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".hh", ".m", ".mm", ".cs", ".proto":
		lex := slashes(long(`"""`))
		lex.verbatim = rawString
		return language{lexicon: lex}, true
	case ".kt", ".kts", ".scala", ".swift", ".dart", ".groovy", ".gradle":
		return language{lexicon: slashes(long(`"""`), long(`'''`))}, true
	case ".sh", ".bash", ".zsh":
		return language{lexicon: hashes(heredoc, long(`"`), quote{mark: `'`, long: true, raw: true})}, true
	case ".rb", ".rake", "Gemfile", "Rakefile":
		return language{lexicon: hashes(rubyLiteral, long(`"`), long(`'`))}, true
	case ".toml":
		quotes := []quote{long(`"""`), {mark: `'''`, long: true, raw: true}, {mark: `"`}, {mark: `'`, raw: true}}
		return language{lexicon: hashes(nil, quotes...)}, true
	case ".yml", ".yaml":
		return language{lexicon: hashes(yamlScalar)}, true
	case ".mk", "Makefile", "GNUmakefile", "makefile":
		return language{lexicon: hashes(makeBody)}, true
	case "Dockerfile", "Containerfile":
		return language{lexicon: hashes(heredoc)}, true
	}
	return language{}, false
}
