package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// These are the [Report.Runner] of results in the Test Anything Protocol.
const (
	TAP = "TAP"
	// NodeTAP is what the test runner of Node.js prints, which may also have reported in another way.
	NodeTAP = "TAP of node:test"
)

var (
	tapVersion = lazy.New(`^(.*: )?TAP version \d+$`)
	tapPlan    = lazy.New(`^1\.\.(\d+)(?:\s+#.*)?$`)
	// Any other point is too like ordinary output to begin a stream.
	tapFirst     = lazy.New(`^(?:not )?ok 1(?: |$)`)
	tapPoint     = lazy.New(`^( *)(not )?ok(?: +\d+)?(?: +(?:- +)?(.*))?$`)
	tapDirective = lazy.New(`(?i)(?:^|\s)#\s*(skip|todo|time=)`)
)

// A stream is the TAP of one producer.
type stream struct {
	Report
	unit string
	// comments are those at its top level. under has, for each test, the last comment before it.
	comments, under []string
	// announced means that it began with a version, and subtests that it names its tests in the protocol's way.
	announced, subtests bool
	planned             int // -1 until there is a plan
	points              int
	// depths has the indentation of each test.
	depths []int
	inYAML bool
	yaml   *Message
}

// ReadTAP finds the TAP streams in some output. A tool that runs several producers at once
// puts a prefix before each one's lines, and that prefix becomes the unit of its tests.
func ReadTAP(lines iter.Seq[string]) []Report {
	var streams []*stream
	open := map[string]*stream{}
	begin := func(prefix string) *stream {
		s := &stream{Report: Report{Runner: TAP}, unit: strings.TrimSuffix(prefix, ": "), planned: -1}
		open[prefix] = s
		streams = append(streams, s)
		return s
	}
	for line := range lines {
		if match := tapVersion.FindStringSubmatch(line); match != nil && !strings.HasPrefix(line, " ") {
			begin(match[1]).announced = true
			continue
		}
		var prefix string
		if before, _, found := strings.Cut(line, ": "); found && open[before+": "] != nil {
			prefix = before + ": "
		}
		line = strings.TrimPrefix(line, prefix)
		s := open[prefix]
		if (s == nil || s.done()) && (tapPlan.MatchString(line) || tapFirst.MatchString(line)) {
			s = begin(prefix)
		}
		if s != nil {
			s.read(line)
		}
	}
	var reports []Report
	for _, s := range streams {
		if s.isTAP() {
			s.finish()
			reports = append(reports, s.Report)
		}
	}
	return reports
}

// isTAP reports whether a stream has enough of the protocol not to be a coincidence.
func (s *stream) isTAP() bool {
	described := slices.ContainsFunc(s.Tests, func(t Test) bool { return t.Status == Fail && t.Name != unnamed })
	followsPlan := s.planned >= 0 && (s.points > 0 || s.Unfinished != "")
	return s.announced || followsPlan || described
}

const unnamed = "unnamed"

func (s *stream) done() bool { return s.planned >= 0 && s.points >= s.planned }

func (s *stream) read(line string) {
	trimmed := strings.TrimSpace(line)
	if s.inYAML && (line == "" || line[0] == ' ') {
		s.readYAML(trimmed)
		return
	}
	s.inYAML = false
	point, plan := tapPoint.FindStringSubmatch(line), tapPlan.FindStringSubmatch(line)
	switch {
	case strings.HasPrefix(line, "#"):
		s.comments = append(s.comments, strings.TrimSpace(line[1:]))
		s.subtests = s.subtests || strings.HasPrefix(line, "# Subtest")
	case trimmed == "---" && line != trimmed && len(s.Tests) > 0:
		s.inYAML, s.yaml = true, &Message{}
	case s.done():
	case point != nil:
		s.add(len(point[1]), point[2] == "", point[3])
	case plan != nil:
		s.planned, _ = strconv.Atoi(plan[1]) // a number too large is a plan that is not kept
	case strings.HasPrefix(trimmed, "Bail out!"):
		s.Unfinished = "the TAP stream says: " + trimmed
	}
}

func (s *stream) readYAML(line string) {
	if line != "..." {
		s.yaml.Add(line)
		return
	}
	s.inYAML = false
	if last := &s.Tests[len(s.Tests)-1]; last.Status == Fail {
		last.Message = s.yaml.String()
	}
}

func (s *stream) add(depth int, ok bool, description string) {
	t := Test{Unit: s.unit, Name: description, Status: Fail}
	if ok {
		t.Status = Pass
	}
	if at := tapDirective.FindStringSubmatchIndex(description); at != nil {
		t.Name = description[:at[0]]
		if !strings.EqualFold(description[at[2]:at[3]], "time=") {
			t.Status = Skip
		}
	}
	t.Name = cmp.Or(strings.TrimSpace(t.Name), unnamed)

	// A subtest's points come before its own, and are indented further.
	for i := len(s.Tests) - 1; i >= 0 && s.depths[i] > depth; i-- {
		s.Tests[i].Name = Join(t.Name, s.Tests[i].Name)
	}
	var under string
	if len(s.comments) > 0 {
		under = s.comments[len(s.comments)-1]
	}
	s.Tests = append(s.Tests, t)
	s.depths = append(s.depths, depth)
	s.under = append(s.under, under)
	if depth == 0 {
		s.points++
	}
}

func (s *stream) finish() {
	s.nameByComments()
	if slices.ContainsFunc(s.comments, func(c string) bool { return strings.HasPrefix(c, "duration_ms ") }) {
		s.Runner = NodeTAP
	}
	switch {
	case s.Unfinished != "":
	case s.planned < 0:
		s.Unfinished = "the TAP stream ends without a plan"
	case s.points < s.planned:
		s.Unfinished = fmt.Sprintf("the TAP stream ends after %d of its %d tests", s.points, s.planned)
	}
}

// nameByComments puts the comment above each point before its name. That is how tape,
// whose points are assertions, gives the name of their test.
func (s *stream) nameByComments() {
	hasTotal := slices.Contains(s.comments, fmt.Sprint("tests ", s.points))
	brokeOff := s.announced && s.planned < 0
	if !hasTotal && !brokeOff || s.subtests {
		return
	}
	for i, under := range s.under {
		if under != "" {
			s.Tests[i].Name = Join(under, s.Tests[i].Name)
		}
	}
}
