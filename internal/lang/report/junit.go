package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// JUnit is the [Report.Runner] of JUnit XML from a runner that dojo does not know.
const JUnit = "JUnit XML"

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Status   string         `xml:"status,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// ReadJUnit reads JUnit XML. name is the file's, for messages.
func ReadJUnit(name string, from io.Reader) Report {
	r := Report{Runner: JUnit}
	if err := r.readJUnit(xml.NewDecoder(from)); err != nil {
		r.Unfinished = fmt.Sprintf("%s cannot be read as JUnit XML: %v", name, err)
	}
	return r
}

func (r *Report) readJUnit(decoder *xml.Decoder) error {
	var suite string
	var isJUnit bool
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && !isJUnit {
			return errors.New("it has no test suite")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "testsuites", "testsuite":
			isJUnit = true
			suite = attribute(start, "name")
		case "testcase":
			var c junitCase
			if err := decoder.DecodeElement(&c, &start); err != nil {
				return err
			}
			r.Tests = append(r.Tests, c.test(suite))
		case "error", "failure": // of the suite itself
			r.Tests = append(r.Tests, Test{Unit: suite, Status: Error, Message: attribute(start, "message")})
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func (c junitCase) test(suite string) Test {
	t := Test{Unit: cmp.Or(c.Class, c.File, suite), Name: c.Name, Status: Pass}
	problems := slices.Concat(c.Failures, c.Errors)
	switch {
	case len(problems) > 0:
		t.Status = Fail
		var message Message
		for line := range strings.SplitSeq(cmp.Or(strings.TrimSpace(problems[0].Text), problems[0].Message), "\n") {
			message.Add(line)
		}
		t.Message = message.String()
	case c.Skipped != nil || slices.Contains([]string{"notrun", "disabled", "skipped"}, c.Status):
		t.Status = Skip
	}
	if t.Status == Fail && t.Name == "" {
		t.Status = Error
	}
	return t
}
