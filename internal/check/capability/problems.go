package capability

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/lang/diagnostic"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A problem is what a linter reports, in SARIF or in lines, before it is placed.
type problem struct {
	diagnostic.Problem
	// from, if set, is the folder in which the linter says that it ran.
	from string
	// unparsed means that the linter says that it could not read the file.
	unparsed bool
}

func (p problem) String() string { return strings.Trim(p.Code+": "+p.Message, ": ") }

// readProblems returns the findings of a linter, or an error if it did not check everything or dojo cannot place them.
func (c Check) readProblems(exit int, stdout []byte, at site) ([]check.Finding, error) {
	problems, err := c.parse(stdout)
	if err != nil {
		return nil, c.misread(exit, err)
	}
	if err := c.requireWhole(exit, stdout, problems); err != nil {
		return nil, err
	}

	var findings []check.Finding
	var untracked []string
	for _, p := range problems {
		name, tracked, err := at.place(p)
		if err != nil {
			return nil, err
		}
		if !tracked {
			untracked = append(untracked, fmt.Sprintf("%s:%d: %s", name, p.Line, p))
			continue
		}
		f := check.Finding{
			Path: name, Line: p.Line, Message: p.String(), Class: cmp.Or(p.Code, shape(p.Message)),
			Unparsed: p.unparsed || c.linter.Unparsed != nil && c.linter.Unparsed(p.Problem),
		}
		// No repair may touch a linter's settings, so what it finds in those is for a person.
		if c.isSettings(name) {
			f.Tier = check.Question
		}
		findings = append(findings, f)
	}
	// What set-up installs or builds is nothing that a change can repair, and no reason to hold up the rest.
	for i, text := range untracked {
		if i == 0 {
			text = fmt.Sprintf("%s reports %s in files that git does not track: have it leave those out, or mend what makes them\n%s",
				c.Name, display.Count(len(untracked), "problem"), text)
		}
		findings = append(findings, check.Finding{Tier: check.Question, Message: text})
	}
	return findings, nil
}

func (c Check) parse(stdout []byte) ([]problem, error) {
	if c.Format == SARIF {
		return readSARIF(stdout)
	}
	read, err := diagnostic.Read(toolchain.Lines(bytes.NewReader(stdout)), c.layouts...)
	problems := make([]problem, len(read))
	for i, p := range read {
		problems[i].Problem = p
	}
	return problems, err
}

// requireWhole returns an error if a linter that dojo knows shows that it stopped before it had checked every file.
func (c Check) requireWhole(exit int, stdout []byte, problems []problem) error {
	if c.linter.Name == "" {
		return nil
	}
	const stopped = "%s cannot check the code until this is mended: %s"
	stops := func(text string) bool { return c.linter.Stopped != nil && c.linter.Stopped.MatchString(text) }
	for _, p := range problems {
		if !stops(p.String()) {
			continue
		}
		if p.Path == "" || c.Format == SARIF {
			return fmt.Errorf(stopped, c.linter.Name, p)
		}
		return fmt.Errorf(stopped, c.linter.Name, fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p))
	}
	if c.Format == Lines {
		for line := range toolchain.Lines(bytes.NewReader(stdout)) {
			if stops(line) {
				return fmt.Errorf(stopped, c.linter.Name, line)
			}
		}
	}
	if !slices.Contains(c.linter.Exits, exit) {
		return fmt.Errorf("it exited with code %d, by which %s says that it could not check everything", exit, c.linter.Name)
	}
	return nil
}

var particulars = lazy.New("`[^`]*`|\"[^\"]*\"|'[^']*'|\\d+")

// shape stands in for the code of a problem that has none: the start of its message, less names and numbers.
func shape(message string) string {
	first, _, _ := strings.Cut(particulars.ReplaceAllString(message, "_"), "\n")
	first, _, _ = strings.Cut(first, ": help: ")
	return first
}
