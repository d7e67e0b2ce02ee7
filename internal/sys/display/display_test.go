package display_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/dojo/dojo/internal/sys/display"
)

func TestEachWayWithUnsafeText(t *testing.T) {
	for name, c := range map[string]struct{ text, dropped, spelt, line string }{
		"an escape code":     {"a\x1b[2Jb", "a[2Jb", "a⟨U+001B⟩[2Jb", "a [2Jb"},
		"an 8-bit control":   {"a\u009bb", "ab", "a⟨U+009B⟩b", "a b"},
		"a lone return":      {"a\rb", "ab", "a⟨U+000D⟩b", "a b"},
		"a Windows line end": {"a\r\nb", "a\nb", "a\nb", "a b"},
		"reordering":         {"a\u202eb", "ab", "a⟨U+202E⟩b", "a b"},
		"spaces of no width": {"a\u200b\u2060\ufeffb", "ab", "a⟨U+200B⟩⟨U+2060⟩⟨U+FEFF⟩b", "a b"},
		"separators":         {"a\u2028\u2029b", "ab", "a⟨U+2028⟩⟨U+2029⟩b", "a b"},
		"a tag":              {"a\U000e0041b", "ab", "a⟨U+E0041⟩b", "a b"},
		"white space":        {" a\t\nb ", " a\t\nb ", " a\t\nb ", "a b"},
		"invalid UTF-8":      {"a\xff\xfeb", "a\ufffd\ufffdb", "a\ufffdb", "a\xff\xfeb"},
	} {
		if got := display.Drop(c.text); got != c.dropped {
			t.Errorf("%s: Drop gives %q, want %q", name, got, c.dropped)
		}
		if got := display.Spell(c.text); got != c.spelt {
			t.Errorf("%s: Spell gives %q, want %q", name, got, c.spelt)
		}
		if got := display.OneLine(c.text); got != c.line {
			t.Errorf("%s: OneLine gives %q, want %q", name, got, c.line)
		}
	}
}

func TestSpellShowsWhatHidesInAName(t *testing.T) {
	for text, want := range map[string]string{
		"is\u200dAdmin": "is⟨U+200D⟩Admin", "is\u00adAdmin": "is⟨U+00AD⟩Admin", "a,\u3164": "a,⟨U+3164⟩",
		"❤\ufe0f\U000e0101": "❤\ufe0f⟨U+E0101⟩", "1\ufe0f\u20e3": "1\ufe0f\u20e3",
	} {
		if got := display.Spell(text); got != want {
			t.Errorf("Spell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryWritingIsLeftAlone(t *testing.T) {
	for _, text := range []string{"", "café 日本語", "שלום", "می\u200cروم", "👩\u200d💻", "❤\ufe0f"} {
		for _, got := range []string{display.Drop(text), display.Spell(text), display.OneLine(text)} {
			if got != text {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}

func TestNoWayLetsAnUnsafeCharacterThrough(t *testing.T) {
	var all strings.Builder
	for r := range unicode.MaxRune + 1 {
		all.WriteRune(r)
	}
	ways := map[string]func(string) string{"Drop": display.Drop, "Spell": display.Spell, "OneLine": display.OneLine}
	for name, way := range ways {
		if strings.ContainsFunc(way(all.String()), display.Unsafe) {
			t.Errorf("%s leaves an unsafe character", name)
		}
	}
}

func TestAmounts(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{display.Count(0, "file"), "0 files"},
		{display.Count(1, "file"), "1 file"},
		{display.Count(1200, "file"), "1200 files"},
		{display.GroupedCount(1, "file"), "1 file"},
		{display.GroupedCount(1200, "file"), "1,200 files"},
		{display.Grouped(999), "999"},
		{display.Grouped(1234567), "1,234,567"},
		{display.Cost(new(1.5), false), "$1.50"},
		{display.Cost(new(0.0), false), "$0.00"},
		{display.Cost(nil, false), "cost not reported"},
		{display.Cost(nil, true), "no cost"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
