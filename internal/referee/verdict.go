package referee

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Result is one gate's answer.
type Result string

// The results. A skipped gate proved nothing, and its detail says why.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	Skip Result = "skip"
)

// A Verdict is what a gate found. It fails if an objection stands, whatever its Result.
type Verdict struct {
	Result Result
	Detail string

	Objections, Concerns, Notes []Remark
	// Proof is what it has shown the change to do, if anything.
	Proof Proof
	// Shown is for [Receipt.Shown].
	Shown string
}

// A Proof is the evidence that a change does what was asked, or an account of what is missing.
type Proof struct {
	Holds bool
	// Sentence says what was shown, or what is missing.
	Sentence string
	Tests    []TestResult
	// Advice says how the author can supply what is missing. It is empty if the author cannot.
	Advice string
	// Vouched names the tests whose edits the proof has shown to be sound, by their names in the source.
	Vouched []string
}

// vouchesFor reports whether a remark is about an edit to a test which the proof has shown to be sound.
func (p Proof) vouchesFor(r Remark) bool {
	isEdit := r.Kind == TestEdited && r.Test != ""
	return p.Holds && isEdit && slices.Contains(p.Vouched, r.Test)
}

// A TestResult is how a test that carries a proof came out, before the change and after it.
type TestResult struct {
	ID string `json:"id"`
	// Before is "fail", "error", "pass" or "absent", and After is "pass" or "fail".
	Before string `json:"before"`
	After  string `json:"after"`
}

// Passf returns a passing verdict.
func Passf(format string, args ...any) Verdict {
	return Verdict{Result: Pass, Detail: fmt.Sprintf(format, args...)}
}

// Skipf returns the verdict of a gate that did not apply or could not run.
func Skipf(format string, args ...any) Verdict {
	return Verdict{Result: Skip, Detail: fmt.Sprintf(format, args...)}
}

// Failf returns a verdict with one objection to the change as a whole. The first line is its message, and the rest its evidence.
func Failf(kind Topic, format string, args ...any) Verdict {
	message, evidence, _ := strings.Cut(fmt.Sprintf(format, args...), "\n")
	return Verdict{Result: Skip, Objections: []Remark{{Kind: kind, Message: message, Evidence: evidence}}}
}

// Objects reports whether the verdict has an objection.
func (v Verdict) Objects() bool { return len(v.Objections) > 0 }

// Combine returns all that some verdicts found. It is skipped if one of them is, and has the first proof among them.
func Combine(verdicts []Verdict) Verdict {
	all := Verdict{Result: Pass}
	details := map[Result][]string{}
	for _, v := range verdicts {
		if v.Detail != "" {
			details[v.Result] = append(details[v.Result], v.Detail)
		}
		if v.Result == Skip {
			all.Result = Skip
		}
		all.Objections = append(all.Objections, v.Objections...)
		all.Concerns = append(all.Concerns, v.Concerns...)
		all.Notes = append(all.Notes, v.Notes...)
		if all.Proof.Sentence == "" {
			all.Proof = v.Proof
		}
	}
	all.Detail = strings.Join(slices.Concat(details[Skip], details[Pass]), "\n")
	return all
}

// describe gives some remarks a line each, with their evidence, as far as there is room.
func describe(remarks []Remark) string {
	const most = 30
	var lines []string
	for _, r := range remarks[:min(len(remarks), most)] {
		lines = append(lines, strings.TrimSpace(r.String()+"\n"+r.Evidence))
	}
	if len(remarks) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(remarks)-most))
	}
	return strings.Join(lines, "\n")
}

// Sort puts remarks in the order of their places.
func Sort(remarks []Remark) {
	slices.SortStableFunc(remarks, func(a, b Remark) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
}
