package secret

import (
	"strings"

	"github.com/joho/godotenv"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	// assignment matches a name and its sign, up to the value. It may be commented out, and .npmrc puts a URL in the name.
	assignment = lazy.New(`(?m)^[ \t#;]*(?:export[ \t]+)?([^\s=]+?)([ \t]*=[ \t]*|:[ \t]+)`)
	// expression matches source code, where a file of settings would have a value.
	expression = lazy.New(`^[\w.]*[(\[{>]|[,;{]$`)

	// These match a name and a value within a line: of source code, of XML, and of .netrc.
	literal = lazy.New(`([\w.-]+)["']?\]?[ \t]*(?:=>|:=|[:=])[ \t]*(?:"([^"\n]+)"|'([^'\n]+)')`)
	element = lazy.New(`<([\w.-]+)>([^<\n]+)</`)
	login   = lazy.New(`(?m)(?:^[ \t]*|\blogin[ \t]+\S+[ \t]+)(password)[ \t]+([^\s=:]\S*)[ \t]*$`)
)

// readLines returns the settings in a .env file, or in any other that has about one to a line.
func readLines(name, text string) (settings []setting) {
	// The parser gives up at its first error and keeps one value for each name, so it gets one assignment at a time.
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		key, sign, written := text[at[2]:at[3]], text[at[4]:at[5]], writtenValue(text[at[1]:])
		if sign != "=" && expression.MatchString(written) {
			continue
		}
		for _, value := range readings(written) {
			settings = append(settings, setting{key, value})
		}
	}

	inLines := append(literal.FindAllStringSubmatch(text, -1), element.FindAllStringSubmatch(text, -1)...)
	for _, match := range append(inLines, login.FindAllStringSubmatch(text, -1)...) {
		if s := (setting{match[1], strings.Join(match[2:], "")}); s.namedSecret() {
			settings = append(settings, s)
		}
	}

	// A file may be nothing but a token, and padding makes one look like an assignment.
	whole := strings.TrimSpace(text)
	isOneValue := !strings.Contains(whole, "\n") && !strings.HasPrefix(whole, "#")
	if isOneValue && !assignment.MatchString(strings.TrimRight(whole, "=")) {
		settings = append(settings, setting{stem(name), whole})
	}
	return settings
}

// writtenValue returns the value at the start of a text: to the end of the line on which any quote closes.
func writtenValue(text string) string {
	closed := 0
	if text != "" && strings.ContainsAny(text[:1], "\"'`") {
		closed = 1 + strings.IndexByte(text[1:], text[0])
	}
	rest, _, _ := strings.Cut(text[closed:], "\n")
	return strings.TrimSpace(text[:closed] + rest)
}

// readings returns what a written value may mean, since loaders differ on escapes and comments.
func readings(written string) (values []string) {
	if written == "" || strings.HasPrefix(written, "# ") {
		return nil
	}
	for _, literals := range []string{`$`, `$\`} {
		if value, ok := parse(written, literals); ok {
			values = append(values, value)
		}
	}
	quoted := strings.ContainsAny(written[:1], `"'`)
	if quoted && len(values) > 0 {
		return values
	}
	// What is left has no quotes, or ones that the parser cannot follow. Some loaders end it at the first #.
	line, _, _ := strings.Cut(written, "\n")
	for _, comment := range []string{" #", " ;", "#"} {
		if value, _, found := strings.Cut(line, comment); found || comment == "#" {
			values = append(values, strings.Trim(value, " \t\"'`"))
		}
	}
	return values
}

// parse returns the value that a dotenv parser reads, except that some characters stay as they are.
// It would otherwise take "pa$S1" for the use of a variable, and return "pa".
func parse(written, literals string) (value string, ok bool) {
	const privateUse = 0xf8f0
	var hide, restore []string
	for i, c := range literals {
		standIn := string(rune(privateUse + i))
		hide, restore = append(hide, string(c), standIn), append(restore, standIn, string(c))
	}
	// An error in what follows a closing quote leaves the value standing.
	parsed, _ := godotenv.Unmarshal("VALUE=" + strings.NewReplacer(hide...).Replace(written))
	value, ok = parsed["VALUE"]
	return strings.NewReplacer(restore...).Replace(value), ok
}
