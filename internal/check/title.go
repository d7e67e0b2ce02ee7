package check

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/display"
)

// Fill puts a file's name in a template. It quotes one that could otherwise start a line of its own in a prompt or a commit message.
func Fill(template, name string) string { return strings.ReplaceAll(template, "{path}", named(name)) }

func named(name string) string {
	switch {
	case name == "":
		return "the repository"
	case strings.ContainsFunc(name, unicode.IsControl):
		return strconv.Quote(name)
	}
	return name
}

// Title returns that of the task for some of the rule's findings. A batch's also names the linter's rule, if it is about one.
func (r Rule) Title(findings []Finding) string {
	paths := Paths(findings)
	place := named(paths[0])
	if len(paths) > 1 {
		place += " and " + display.Count(len(paths)-1, "more file")
	}
	tests := named(findings[0].Test)
	if len(findings) > 1 {
		tests += " and " + display.Count(len(findings)-1, "more test")
	}
	title := strings.NewReplacer("{path}", place, "{tests}", tests, "{commit}", git.Short(findings[0].Commit)).Replace(r.Subject)

	class := findings[0].Class
	isCode := strings.HasPrefix(findings[0].Message, class+": ") && !strings.ContainsFunc(class, unicode.IsSpace)
	if class == "" || !isCode || slices.ContainsFunc(findings, func(f Finding) bool { return f.Class != class }) {
		return title
	}
	return fmt.Sprintf("%s (%s)", title, display.OneLine(class))
}
