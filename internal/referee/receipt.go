package referee

import (
	"fmt"
	"slices"
	"strings"
)

// A Grade says how far a change can be relied on.
type Grade string

// The grades.
const (
	// Proven means that no gate failed, and that the evidence which its kind needs is there.
	Proven Grade = "proven"
	// Unproven means that no gate failed, and that nothing shows that it does what was asked.
	Unproven Grade = "unproven"
	Refused  Grade = "refused"
)

// A Receipt is the record of one judgement. It is final: nothing outside this package changes one.
type Receipt struct {
	Grade Grade `json:"grade"`
	// Proof is one sentence: what was shown, or what is missing. Tests are those that carry it.
	Proof string       `json:"proof"`
	Tests []TestResult `json:"tests"`
	// Advice says how the author of an unproven change can prove it, if it can.
	Advice string `json:"advice"`
	// Shown is the one failing test of the exam that the author may see, with its output.
	Shown string `json:"shown"`

	// Objections are why gates failed, Concerns are for a person to judge, and Notes stop nothing.
	Objections []Remark `json:"objections"`
	Concerns   []Remark `json:"concerns"`
	Notes      []Remark `json:"notes"`

	// Passed means that no gate failed.
	Passed bool     `json:"passed"`
	Base   string   `json:"base"`
	Head   string   `json:"head"`
	Gates  []Ruling `json:"gates"`

	// Untested means that code changed and no verify command vouched for it.
	Untested bool `json:"untested"`
	// Doubt sums up the concerns in one line.
	Doubt string `json:"doubt"`
	// Confinement says whether the writes of the agent and of the commands were limited.
	Confinement string `json:"confinement"`
	// Warnings are things outside the change that a reviewer should know.
	Warnings []string `json:"warnings"`
}

// A Ruling is one gate's result and its evidence.
type Ruling struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

func blankReceipt(base, head string) Receipt {
	return Receipt{
		Base: base, Head: head, Tests: []TestResult{}, Gates: []Ruling{},
		Objections: []Remark{}, Concerns: []Remark{}, Notes: []Remark{}, Warnings: []string{},
	}
}

// sumUp sets Passed and Doubt, and makes the grade Refused if a gate has failed.
func (r *Receipt) sumUp() {
	r.Passed = len(r.Failures()) == 0
	if !r.Passed {
		r.Grade, r.Tests, r.Advice = Refused, []TestResult{}, ""
		r.Proof = "The " + r.Failures()[0].Name + " gate failed: " + strings.TrimRight(inBrief(r.Objections), ".:") + "."
	}
	r.Doubt = r.Concern()
}

func inBrief(remarks []Remark) string {
	switch len(remarks) {
	case 0:
		return ""
	case 1:
		return remarks[0].String()
	}
	return fmt.Sprintf("%s (and %d more)", remarks[0], len(remarks)-1)
}

// Clear reports whether the change needs no person: it is proven, and has no concern.
func (r Receipt) Clear() bool { return r.Grade == Proven && len(r.Concerns) == 0 }

// Headline gives the grade, and the number of concerns if there are any.
func (r Receipt) Headline() string {
	switch {
	case len(r.Concerns) == 0 || !r.Passed:
		return string(r.Grade)
	case len(r.Concerns) == 1:
		return string(r.Grade) + ", with 1 concern"
	}
	return fmt.Sprintf("%s, with %d concerns", r.Grade, len(r.Concerns))
}

// Failures returns the gates that failed.
func (r Receipt) Failures() []Ruling {
	return slices.DeleteFunc(slices.Clone(r.Gates), func(g Ruling) bool { return g.Result != Fail })
}

// Objection sums up a refusal in one line.
func (r Receipt) Objection() string {
	var parts []string
	for _, g := range r.Failures() {
		first, _, _ := strings.Cut(g.Detail, "\n")
		parts = append(parts, g.Name+": "+first)
	}
	return strings.Join(parts, "; ")
}

// Concern sums up the concerns in one line.
func (r Receipt) Concern() string { return inBrief(r.Concerns) }

// Feedback gives the whole evidence of every gate that failed, and names the files that the gates did not see.
func (r Receipt) Feedback() string {
	var parts []string
	for _, g := range r.Failures() {
		parts = append(parts, fmt.Sprintf("The %s gate failed:\n%s", g.Name, g.Detail))
	}
	for _, concern := range r.Concerns {
		if concern.Kind == LeftOut && !r.Passed {
			parts = append(parts, concern.Message)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Disputable reports whether the author may stand by every edit that is objected to.
func (r Receipt) Disputable() bool {
	return !r.Passed && !slices.ContainsFunc(r.Objections, func(o Remark) bool { return !o.Kind.Disputable() })
}

// PassedCommands reports whether the verify commands ran on the change, and passed.
func (r Receipt) PassedCommands() bool {
	return slices.ContainsFunc(r.Gates, func(g Ruling) bool { return g.Name == CommandsGate && g.Result == Pass })
}

// Has reports whether one of the receipt's remarks has an id.
func (r Receipt) Has(id string) bool {
	return slices.ContainsFunc(slices.Concat(r.Objections, r.Concerns, r.Notes), func(each Remark) bool { return each.ID == id })
}

// SetAside returns the ids of the remarks that did not stop the change, and so are not to stop it on another base.
func (r Receipt) SetAside() (ids []string) {
	for _, remark := range slices.Concat(r.Concerns, r.Notes) {
		ids = append(ids, remark.ID)
	}
	return ids
}
