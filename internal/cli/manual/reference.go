package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/spf13/cobra"
)

//go:embed reference.md.tmpl
var layout string

// reference returns one page on every command.
func reference(root *cobra.Command) []byte {
	funcs := template.FuncMap{
		"description": description, "escape": escape, "fenced": block,
		"anchor": func(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") },
	}
	var page bytes.Buffer
	if err := template.Must(template.New("").Funcs(funcs).Parse(layout)).Execute(&page, visible(root)); err != nil {
		panic(err) // the layout is embedded, and tested
	}
	return page.Bytes()
}

// description turns a command's help, which is plain text with indented blocks, into Markdown.
func description(cmd *cobra.Command) string {
	// The help that cobra writes has headings of its own, which would break the page's outline.
	help := regexp.MustCompile(`(?m)^#{2,} `).ReplaceAllString(cmp.Or(cmd.Long, cmd.Short+"."), "")
	paragraphs := strings.Split(strings.TrimSpace(help), "\n\n")
	for i, text := range paragraphs {
		if indented := regexp.MustCompile(`(?m)^[ \t]`).FindStringIndex(text); indented != nil {
			paragraphs[i] = strings.TrimSpace(escape(text[:indented[0]]) + "\n" + block(text[indented[0]:]))
		} else {
			paragraphs[i] = escape(text)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

// block fences lines, less the indent that they share.
func block(text string) string {
	indent := text[:len(text)-len(strings.TrimLeft(text, " \t"))]
	for line := range strings.Lines(text) {
		for strings.TrimSpace(line) != "" && !strings.HasPrefix(line, indent) {
			indent = indent[:len(indent)-1]
		}
	}
	return "```text" + strings.TrimRight(strings.ReplaceAll("\n"+text, "\n"+indent, "\n"), "\n") + "\n```"
}

// escape keeps what is outside backticks from being read as markup.
func escape(text string) string {
	return regexp.MustCompile("`[^`]*`|[<*\\\\[]|\\b_|_\\b|(?m:^#)").ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return `\` + match
	})
}
