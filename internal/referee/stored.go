package referee

import (
	"strings"

	"github.com/segmentio/encoding/json"
)

// UnmarshalJSON implements [json.Unmarshaler]. A receipt that was stored
// with version 1 or 2 of the task database has no grade, and gets the one that its gates earn.
func (r *Receipt) UnmarshalJSON(text []byte) error {
	type plain Receipt
	*r = blankReceipt("", "")
	if err := json.Unmarshal(text, (*plain)(r)); err != nil || r.Grade != "" {
		return err
	}
	r.Grade, r.Proof = Unproven, "It was judged before dojo looked for proof."
	doubt := r.Doubt
	for _, g := range r.Gates {
		first, _, _ := strings.Cut(g.Detail, "\n")
		switch {
		case g.Result == Fail:
			r.Objections = append(r.Objections, Remark{Kind: Failure, Message: first}.identified(g.Name))
		case g.Result == Pass && (g.Name == ResolvedGate || g.Name == AcceptanceGate):
			r.Grade, r.Proof = Proven, "The "+g.Name+" gate passed: "+first+"."
		case g.Name == TamperGate && strings.HasPrefix(first, "these changes are allowed"):
			concern := Remark{Kind: TestEdited, Message: "it changes tests or settings, as its task allows"}
			r.Concerns = append(r.Concerns, concern.identified(g.Name))
		}
	}
	if doubt != "" {
		r.Concerns = append(r.Concerns, Remark{Kind: AgentsWord, Message: doubt}.identified(""))
	}
	if r.Untested && r.Grade == Proven && len(r.Objections) == 0 {
		r.Concerns = append(r.Concerns, untested().identified(CommandsGate))
	}
	r.sumUp()
	r.Doubt = doubt
	return nil
}
