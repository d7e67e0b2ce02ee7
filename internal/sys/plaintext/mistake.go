package plaintext

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

const curlyQuotes = "“”„‘’«»"

// Mistyped explains the character at which a parser stopped, if it is one that
// a word processor, a keyboard layout or a paste slips in. Otherwise it returns "".
// Parsers name only its first byte, which reads as another letter.
func Mistyped(text []byte, offset int) string {
	switch r, _ := utf8.DecodeRune(text[offset:]); {
	case bytes.HasPrefix(text[offset:], []byte("```")):
		return "it has a code fence: remove it"
	case r < utf8.RuneSelf || offset == len(text):
	case strings.ContainsRune(curlyQuotes, r):
		return fmt.Sprintf(`%c is a curly quote: type a straight " instead`, r)
	case unicode.IsSpace(r):
		return fmt.Sprintf("it has a no-break or other special space (%U): type an ordinary space instead", r)
	case !unicode.IsGraphic(r):
		return fmt.Sprintf("it has an invisible character (%U): delete it", r)
	default:
		return fmt.Sprintf("%c (%U) cannot stand outside quotes: retype it in ASCII, or put the text in quotes", r, r)
	}
	return ""
}

// Unclosed returns a further sentence if a curly quote before offset, on its line, may be why a string runs on.
func Unclosed(text []byte, offset int) string {
	before := text[bytes.LastIndexByte(text[:offset], '\n')+1 : offset]
	if bytes.Count(before, []byte("”")) > bytes.Count(before, []byte("“")) {
		return `. If the curly quote ” ends a string, type a straight " instead`
	}
	return ""
}

// JSONMistake names the line and the cause of the first error in the JSON that
// runs from start to the end of text. It returns nil if there is none.
func JSONMistake(text []byte, start int) error {
	bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage)))
	if !ok {
		return nil
	}
	at := start + max(0, int(bad.Offset)-1)
	for at > start && !utf8.RuneStart(text[at]) {
		at--
	}
	rest, before := text[at:], bytes.TrimRight(text[:at], " \t\r\n")
	begins := func(prefix string) bool { return bytes.HasPrefix(rest, []byte(prefix)) }
	cause := Mistyped(text, at)
	switch {
	case errors.Is(json.NewDecoder(bytes.NewReader(text[start:])).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF):
		cause = "the text ends before all its quotes and brackets are closed"
	case cause != "":
	case begins("//") || begins("/*") || begins("#"):
		cause = "it has a comment, which JSON does not allow: remove it"
	case bytes.HasSuffix(before, []byte(",")) && (begins("}") || begins("]") || begins(",")):
		at, cause = len(before)-1, "it has a comma with no value after it: remove the comma"
	default:
		cause = bad.Error() + Unclosed(text, at)
	}
	if first := Line(text, start); first > 1 && first < Line(text, at) {
		cause += fmt.Sprintf(" (in the value that starts on line %d)", first)
	}
	return fmt.Errorf("line %d is not JSON: %s", Line(text, at), cause)
}
