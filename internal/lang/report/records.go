package report

import (
	"encoding/json"
	"iter"
	"slices"
)

// A record is one line that a hook of dojo's writes from inside a runner.
type record struct {
	// Runner is set on the first line.
	Runner string `json:"runner"`
	Test   *Test  `json:"test"`
	// End is set on the last line, to "" if the runner went through all its tests and otherwise to why not.
	End *string `json:"end"`
}

func (r record) valid() bool {
	return r.Test == nil || slices.Contains([]Status{Pass, Fail, Skip, Error}, r.Test.Status)
}

// ReadRecords reads the JSON lines of a hook. They are written as the run goes, so a crash leaves those before it.
func ReadRecords(lines iter.Seq[string]) Report {
	r := Report{Runner: "a test runner"}
	ending := "ended before its last test"
	for line := range lines {
		var rec record
		if json.Unmarshal([]byte(line), &rec) != nil || !rec.valid() {
			r.Unfinished = r.Runner + " left a result that cannot be read"
			return r
		}
		switch {
		case rec.Runner != "":
			r.Runner = rec.Runner
		case rec.Test != nil:
			r.Tests = append(r.Tests, *rec.Test)
		case rec.End != nil:
			ending = *rec.End
		}
	}
	if ending != "" {
		r.Unfinished = r.Runner + " " + ending
	}
	return r
}
