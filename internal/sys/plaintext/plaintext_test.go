package plaintext_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

func TestReadHonoursAByteOrderMark(t *testing.T) {
	for _, saved := range []string{"é!", "\ufeffé!", "\xff\xfe\xe9\x00!\x00", "\xfe\xff\x00\xe9\x00!"} {
		if got, err := plaintext.Read(strings.NewReader(saved), 3); string(got) != "é!" {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestReadGuessesAtNoEncoding(t *testing.T) {
	for _, saved := range []string{"caf\xe9", "\ufeffcaf\xe9", "a\x00b\x00"} {
		if _, err := plaintext.Read(strings.NewReader(saved), 99); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%q: got %v", saved, err)
		}
	}
	if _, err := plaintext.Read(strings.NewReader("éé"), 2); !errors.Is(err, plaintext.ErrTooLarge) {
		t.Errorf("a text that the limit cuts within a letter: got %v", err)
	}
}

func TestJSONMistakesNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"{\n“a”: 1}":              `line 2 is not JSON: “ is a curly quote: type a straight "`,
		"{\"a\": \"b”,\n\"c\":1}": `If the curly quote ” ends a string`,
		"{\n\"a\":\u00a01}":       "line 2 is not JSON: it has a no-break or other special space (U+00A0)",
		"{\u200b}":                "invisible character (U+200B)",
		"{\"a\"：1}":               "： (U+FF1A) cannot stand outside quotes",
		"{\n\"a\": 1,\n\n}":       "line 2 is not JSON: it has a comma with no value after it",
		"// mine\n{}":             "line 1 is not JSON: it has a comment",
		"{}\n```":                 "line 2 is not JSON: it has a code fence",
		"{\n\"a\": \"é":           "line 2 is not JSON: the text ends before",
	} {
		if err := plaintext.JSONMistake([]byte(text), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
