package taskfile

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// checkWords is every word that an order to run the checks may have. One more word may be work, as in "Run the tests in parallel".
//
//go:embed checkwords.txt
var checkWords string

var (
	orderToRun = lazy.New(`(?i)^(?:re-?)?(?:run|execute)\b`)
	namesCheck = lazy.New(`(?i)\b(?:\w*tests?|lint(?:ers?|ing)?|type.?check\w*|clippy|vet|validation)\b`)
	// mends is a word or a flag that makes a check change files, or a file to write to.
	mends    = lazy.New(`(?i)fix|write|update|format|fmt|\s-[uw]\b|>`)
	codeSpan = lazy.New("`[^`]*`")
	// runsCheck is the word of a command after which come the things to check.
	runsCheck = lazy.New(`^(?:\w*test|lint|clippy|vet|build|check|tsc|eslint|mypy)$`)
)

// passIfCheck leaves out an item that only says to run the tests or the linters.
// It would change nothing, and the referee runs the repository's checks on every change.
func (n *node) passIfCheck(details ...string) {
	if !orderToRun.MatchString(n.Title) || !namesCheck.MatchString(n.Title) {
		return
	}
	text := strings.Join(append(details, n.Title), " ")
	if mends.MatchString(text) {
		return
	}
	known := strings.Fields(checkWords)
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	text = codeSpan.ReplaceAllStringFunc(text, whatItRuns)
	for _, word := range strings.FieldsFunc(strings.ToLower(text), apart) {
		if !slices.Contains(known, word) {
			return
		}
	}
	n.leaveOut(passed, "each only runs checks, and the verify commands run on every change")
}

// whatItRuns returns the words of a span of code, less those that only say where and how a check runs.
func whatItRuns(span string) string {
	var words []string
	endsCommand := func(r rune) bool { return strings.ContainsRune("`&|;", r) }
	for command := range strings.FieldsFuncSeq(span, endsCommand) {
		if strings.HasPrefix(strings.TrimSpace(command), "cd ") {
			continue
		}
		checking := false
		for word := range strings.FieldsSeq(command) {
			isFlag := strings.HasPrefix(word, "-")
			isPathOrNumber := strings.ContainsAny(word, "./0123456789")
			if isFlag || checking && isPathOrNumber {
				continue
			}
			words = append(words, word)
			checking = checking || runsCheck.MatchString(word)
		}
	}
	return " " + strings.Join(words, " ") + " "
}
