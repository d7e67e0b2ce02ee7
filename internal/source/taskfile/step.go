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
	// commandSpan is code with no file in it to write to, and no flag that mends or updates.
	commandSpan = lazy.New("`[^`>]*`")
	mends       = lazy.New(`(?i)fix|write|update|format|fmt|\s-[uw]\b`)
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
	for _, word := range strings.FieldsFunc(strings.ToLower(commandSpan.ReplaceAllString(text, "")), apart) {
		if !slices.Contains(known, word) {
			return
		}
	}
	n.leaveOut(passed, "each only runs checks, and the verify commands run on every change")
}
