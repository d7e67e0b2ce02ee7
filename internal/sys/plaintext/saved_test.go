package plaintext_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

func TestTrimTakesOnlyALeadingMark(t *testing.T) {
	for saved, want := range map[string]string{
		"":              "",
		"\ufeff":        "",
		"\ufeffa\r\n":   "a\r\n",
		"\ufeff\ufeffa": "\ufeffa",
		"a\ufeff":       "a\ufeff",
		"\xef\xbb":      "\xef\xbb",
		"\ufeffcaf\xe9": "caf\xe9",
	} {
		if got := plaintext.Trim(saved); got != want {
			t.Errorf("the string %q: got %q, want %q", saved, got, want)
		}
		if got := plaintext.Trim([]byte(saved)); string(got) != want {
			t.Errorf("the bytes %q: got %q, want %q", saved, got, want)
		}
		if got := plaintext.Start(saved); got != len(saved)-len(want) {
			t.Errorf("%q starts at %d", saved, got)
		}
	}
}

func TestTrimCopiesNothing(t *testing.T) {
	saved := []byte("\ufeff" + strings.Repeat("x", 1000))
	var text []byte
	if n := testing.AllocsPerRun(10, func() { text = plaintext.Trim(saved) }); n != 0 || &text[0] != &saved[3] {
		t.Errorf("the text is a copy, made with %v allocations", n)
	}
}

func TestAnEditedTextKeepsTheFormThatItWasSavedIn(t *testing.T) {
	for saved, want := range map[string]string{
		"a\n":         "a\nb\n",
		"a\r\n":       "a\r\nb\r\n",
		"\ufeffa\n":   "\ufeffa\nb\n",
		"\ufeffa\r\n": "\ufeffa\r\nb\r\n",
	} {
		text := plaintext.Normalize(saved)
		if text != "a\n" {
			t.Errorf("%q is normalized to %q", saved, text)
		}
		if got := plaintext.Restore(text+"b\n", saved); got != want {
			t.Errorf("%q: got %q, want %q", saved, got, want)
		}
	}
}

func TestUTF16IsToldByItsMark(t *testing.T) {
	for saved, want := range map[string]bool{
		"\xff\xfea\x00": true, "\xfe\xff\x00a": true, "\ufeffa": false, "a\x00": false, "": false,
	} {
		if got := plaintext.IsUTF16([]byte(saved)); got != want {
			t.Errorf("%q: got %v", saved, got)
		}
	}
}
