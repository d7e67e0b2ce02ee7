package referee

import (
	"fmt"
	"slices"
)

// Combined returns the receipt of a project's track, from its passing receipt alone
// and the one on top of the other tracks, where some acceptance commands had to pass.
func Combined(alone, together Receipt, commands int) Receipt {
	const gate = "combined"
	r := alone
	if !together.Passed {
		r = r.Sealed() // it goes back to its author
		r.Shown = ""
		objection := Remark{Kind: Failure, Message: "it breaks another track. " + together.Objection()}.identified(gate)
		r.Gates = append(slices.Clone(r.Gates), Ruling{gate, Fail, objection.Message + "\n" + together.Feedback()})
		r.Objections = []Remark{objection}
		r.sumUp()
		return r
	}
	detail := fmt.Sprintf("on top of the project's other tracks, the gates and every acceptance command (%d) pass", commands)
	r.Gates = append(slices.Clone(r.Gates), Ruling{gate, Pass, detail})
	r.Base, r.Head = together.Base, together.Head
	r.Concerns = append(slices.Clone(r.Concerns), together.Concerns...)
	if together.Untested && !r.Untested && r.Grade == Proven {
		r.Concerns = append(r.Concerns, untested().identified(CommandsGate))
	}
	r.Untested = r.Untested || together.Untested
	r.sumUp()
	return r
}
