package referee

import (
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

// A Verdict is a gate's result and its evidence.
type Verdict struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
	// Doubt, if set, is a reason for a person to read a change that the gate lets through. The receipt carries it.
	Doubt string `json:"-"`
}

// Passf returns a passing verdict.
func Passf(format string, args ...any) Verdict {
	return Verdict{Result: Pass, Detail: fmt.Sprintf(format, args...)}
}

// Failf returns a failing verdict.
func Failf(format string, args ...any) Verdict {
	return Verdict{Result: Fail, Detail: fmt.Sprintf(format, args...)}
}

// Skipf returns the verdict of a gate that did not apply or could not run.
func Skipf(format string, args ...any) Verdict {
	return Verdict{Result: Skip, Detail: fmt.Sprintf(format, args...)}
}

// Object fails with the objections, a line each. With none it returns otherwise.
func Object(objections []string, otherwise Verdict) Verdict {
	const most = 30
	if len(objections) == 0 {
		return otherwise
	}
	if len(objections) > most {
		objections = append(slices.Clone(objections[:most]), fmt.Sprintf("and %d more", len(objections)-most))
	}
	return Failf("%s", strings.Join(objections, "\n"))
}

// Combine returns the worst of some verdicts. A refusal gives only its reasons.
func Combine(verdicts []Verdict) Verdict {
	details := map[Result][]string{}
	var doubts []string
	for _, v := range verdicts {
		details[v.Result] = append(details[v.Result], v.Detail)
		if v.Doubt != "" {
			doubts = append(doubts, v.Doubt)
		}
	}
	if failed := details[Fail]; len(failed) > 0 {
		return Failf("%s", strings.Join(failed, "\n"))
	}
	all := Passf("%s", strings.Join(slices.Concat(details[Skip], details[Pass]), "\n"))
	if len(details[Skip]) > 0 {
		all.Result = Skip
	}
	all.Doubt = strings.Join(doubts, "; ")
	return all
}

// A Receipt is the record of one judgement.
type Receipt struct {
	// Passed means that no gate failed.
	Passed bool      `json:"passed"`
	Base   string    `json:"base"`
	Head   string    `json:"head"`
	Gates  []Verdict `json:"gates"`

	// Untested means that code changed and no verify command vouched for it.
	Untested bool `json:"untested"`
	// Doubt, if set, is another reason that a person should read the change before it lands.
	Doubt string `json:"doubt"`
	// Confinement says whether the writes of the agent and of the commands were limited.
	Confinement string `json:"confinement"`
	// Warnings are things outside the change that a reviewer should know.
	Warnings []string `json:"warnings"`
}

// Failures returns the gates that failed.
func (r Receipt) Failures() []Verdict {
	return slices.DeleteFunc(slices.Clone(r.Gates), func(v Verdict) bool { return v.Result != Fail })
}

// Objection sums up a refusal in one line.
func (r Receipt) Objection() string {
	var parts []string
	for _, v := range r.Failures() {
		first, _, _ := strings.Cut(v.Detail, "\n")
		parts = append(parts, v.Name+": "+first)
	}
	return strings.Join(parts, "; ")
}

// Feedback gives the whole evidence of every gate that failed.
func (r Receipt) Feedback() string {
	var parts []string
	for _, v := range r.Failures() {
		parts = append(parts, fmt.Sprintf("The %s gate failed:\n%s", v.Name, v.Detail))
	}
	return strings.Join(parts, "\n\n")
}

// PassedCommands reports whether the verify commands ran on the change, and passed.
func (r Receipt) PassedCommands() bool {
	return slices.ContainsFunc(r.Gates, func(v Verdict) bool { return v.Name == CommandsGate && v.Result == Pass })
}
