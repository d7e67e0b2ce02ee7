package markdown_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/markdown"
)

func TestRenderedMarkupStaysText(t *testing.T) {
	for src, want := range map[string]string{
		"<script>\nalert(1)\n</script>":              "<p>&lt;script&gt;\nalert(1)\n&lt;/script&gt;</p>",
		"A <img src=x onerror=y> **b**":              "<p>A &lt;img src=x onerror=y&gt; <strong>b</strong></p>",
		"[a](JavaScript:alert(1)) [b](/review)":      "<p>a b</p>",
		"[a](java&#115;cript:x) [b](data:text/html)": "<p>a b</p>",
		"<javascript:alert(1)>":                      "<p>javascript:alert(1)</p>",
		`[a](<https://example.com/"x=">)`:            `<p><a rel="noreferrer" href="https://example.com/&#34;x=&#34;">a</a></p>`,
		"![a cat](https://example.com/c.png)":        `<p><a rel="noreferrer" href="https://example.com/c.png">a cat</a></p>`,
		"See https://example.com":                    `<p>See <a rel="noreferrer" href="https://example.com">https://example.com</a></p>`,
		"```\"><b>\n<i>\n```":                        "<pre><code class=\"language-&quot;&gt;&lt;b&gt;\">&lt;i&gt;\n</code></pre>",
		"---\ntitle: x\n---\n# Plan {onclick=x}":     "<h1>Plan {onclick=x}</h1>",
	} {
		if got, err := markdown.HTML(src, nil); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q gives %q, %v", src, got, err)
		}
	}
}

func TestTablesAreAlignedWithoutInlineStyle(t *testing.T) {
	if got, _ := markdown.HTML("| a |\n|--:|\n| 1 |", nil); !strings.Contains(string(got), `<td align="right">1</td>`) {
		t.Error(got)
	}
}

func TestAHugeDocumentIsShownAsWritten(t *testing.T) {
	if got, _ := markdown.HTML(strings.Repeat("[<", 1<<20), nil); !strings.HasPrefix(string(got), "<pre>[&lt;[") {
		t.Error(got[:20])
	}
}

func TestALinkWithinALinkLeadsWhereTheOuterOneDoes(t *testing.T) {
	for src, want := range map[string]string{
		"[![build](https://a.test/b.svg)](https://a.test/ci)": `<p><a rel="noreferrer" href="https://a.test/ci">build</a></p>`,
		"[see <https://a.test/x>](https://a.test/y)":          `<p><a rel="noreferrer" href="https://a.test/y">see https://a.test/x</a></p>`,
		"[![build](https://a.test/b.svg)](ci.md)":             `<p><a rel="noreferrer" href="https://a.test/b.svg">build</a></p>`,
	} {
		if got, err := markdown.HTML(src, nil); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q gives %q, %v", src, got, err)
		}
	}
}

func TestASmallDocumentThatWouldCostTooMuchIsShownAsWritten(t *testing.T) {
	for name, src := range map[string]string{
		"short rows":    strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + "\n" + strings.Repeat("a\n", 200),
		"one reference": "[a]: https://a.test/" + strings.Repeat("a", 8000) + "\n\n" + strings.Repeat("[a]\n\n", 2000),
		"open links":    strings.Repeat("[a](", 10_000),
	} {
		if got, err := markdown.HTML(src, nil); err != nil || !strings.HasPrefix(string(got), "<pre>") {
			t.Errorf("%s: %d bytes, %v", name, len(got), err)
		}
	}
	long := "| a | b |\n|-|-|\n" + strings.Repeat("| **a** | [b](https://a.test) |\n", 1000)
	if got, err := markdown.HTML(long, nil); err != nil || !strings.HasPrefix(string(got), "<table>") {
		t.Errorf("an ordinary table gives %.20q, %v", got, err)
	}
}
