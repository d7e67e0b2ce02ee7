package issues

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work"
)

func TestALongDiscussionKeepsItsReportAndItsEnd(t *testing.T) {
	var comments []forge.Comment
	for i := range 500 {
		comments = append(comments, forge.Comment{Body: fmt.Sprintf("comment %d. %s", i, strings.Repeat("é", 700))})
	}
	body := bodyOf(forge.Issue{Body: "It fails." + strings.Repeat("é", 65_000)}, comments, proc.Masker{})
	for _, part := range []string{"It fails.", "earlier comments left out", "comment 499."} {
		if len(body) > work.MaxBody || !strings.Contains(body, part) {
			t.Errorf("its %d bytes lack %q", len(body), part)
		}
	}
}

func TestOnlyWhatTheForgeShowsIsTaken(t *testing.T) {
	const text = "See\u200b <!-- hidden\r\nwords -->`<!-- a -->`\r\n```\n<!-- b -->\n```"
	if got, want := visible(text, 100), "See `<!-- a -->`\n```\n<!-- b -->\n```"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestACommentIsWhatMarkdownTakesForOne(t *testing.T) {
	for text, want := range map[string]string{
		"See\n<!-- hidden\n\nwords":                 "See",
		"See\r<!-- hidden":                          "See",
		"See\n\n> <!-- hidden\n\nwords":             "See\n\n>",
		"<p>See<!-- a --><!-- hidden\n\nb --> c":    "<p>See",
		"See \\`<!-- hidden -->\\`":                 "See \\`\\`",
		"a ``` b\n\n<!-- hidden -->\n\nc ```":       "a ``` b\n\n\n\nc ```",
		"It fails on <!-- in a line.\n\nMend it.":   "It fails on <!-- in a line.\n\nMend it.",
		"~~~\n<!-- a -->\n<!-- b\n~~~\nMend it.":    "~~~\n<!-- a -->\n<!-- b\n~~~\nMend it.",
		"See `<!--` and\n<!-- hidden -->\nmend it.": "See `<!--` and\n\nmend it.",
	} {
		if got := visible(text, 100); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
