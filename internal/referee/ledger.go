package referee

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/proc"
)

// A receiptBuilder turns the gates' verdicts into a receipt.
type receiptBuilder struct {
	receipt Receipt
	options Options
	// listed holds each remark once, with the most weight that any gate gave it.
	listed []weighed
	// indexes finds a remark in listed by its id.
	indexes map[string]int
	// secrets are masked in the receipt.
	secrets proc.Masker
}

type weight int

const (
	note weight = iota
	concern
	objection
)

type weighed struct {
	Remark
	weight weight
}

func newReceiptBuilder(base, head string, opts Options) *receiptBuilder {
	return &receiptBuilder{receipt: blankReceipt(base, head), options: opts, indexes: map[string]int{}}
}

// weigh gives a remark its id and its final weight. A waiver makes it a note, and the author's dispute a concern.
func weigh(opts Options, gate string, r Remark, w weight) weighed {
	r = r.identified(gate)
	disputable := r.Kind.Disputable() || r.Kind == ExamFailed && opts.Author.SawExam
	switch {
	case w == note:
	case r.Kind != NoChange && slices.Contains(opts.Waived, r.ID):
		r.Message = "waived: " + r.Message
		r.Overruled = w == objection
		w = note
	case disputable && opts.Author.Dispute != "":
		r.Message += ". The agent disputes this: " + opts.Author.Dispute
		w = concern
	}
	return weighed{r, w}
}

// list adds some remarks, and returns them as they were weighed, one for each cause.
func (b *receiptBuilder) list(gate string, remarks []Remark, w weight) (byWeight [objection + 1][]Remark) {
	seen := map[string]bool{}
	for _, r := range remarks {
		each := weigh(b.options, gate, r, w)
		if !seen[each.ID] {
			seen[each.ID] = true
			byWeight[each.weight] = append(byWeight[each.weight], each.Remark)
		}
		if i, known := b.indexes[each.ID]; !known {
			b.indexes[each.ID] = len(b.listed)
			b.listed = append(b.listed, each)
		} else if each.weight > b.listed[i].weight {
			b.listed[i] = each
		}
	}
	return byWeight
}

// record enters a gate's verdict, and returns it with the result that it has in the receipt.
func (b *receiptBuilder) record(gate string, v Verdict) Verdict {
	objections := b.list(gate, v.Objections, objection)
	b.list(gate, v.Concerns, concern)
	b.list(gate, v.Notes, note)
	b.receipt.Shown = cmp.Or(v.Shown, b.receipt.Shown)
	if len(objections[objection]) > 0 {
		v = Verdict{Result: Fail, Detail: describe(objections[objection])}
	} else if v.Objects() {
		v = Skipf("its objections are set aside:\n%s", describe(slices.Concat(objections[concern], objections[note])))
	}
	b.receipt.Gates = append(b.receipt.Gates, Ruling{gate, v.Result, v.Detail})
	return v
}

func (b *receiptBuilder) refused() bool { return len(b.receipt.Failures()) > 0 }

// close returns the receipt of a change that has some proof, or lacks it.
func (b *receiptBuilder) close(proof Proof) Receipt {
	r := b.receipt
	r.Grade, r.Proof, r.Advice = Unproven, sentence(proof.Sentence), proof.Advice
	if proof.Holds {
		r.Grade, r.Advice = Proven, ""
		r.Tests = append(r.Tests, proof.Tests...)
	}
	for _, each := range b.listed {
		vouched := proof.vouchesFor(each.Remark)
		each.Cause, each.Test = "", ""
		if each.Kind != ExamFailed {
			each.Evidence = ""
		}
		switch {
		case each.weight == objection:
			r.Objections = append(r.Objections, each.Remark)
		case each.weight == concern && !vouched:
			r.Concerns = append(r.Concerns, each.Remark)
		default:
			r.Notes = append(r.Notes, each.Remark)
		}
	}
	r.mask(b.secrets)
	r.sumUp()
	return r
}

// sentence gives a clause its capital and its full stop. The name dojo keeps its small letter, and callers put other names in backquotes.
func sentence(clause string) string {
	if clause == "" {
		return ""
	}
	if !strings.HasPrefix(clause, "dojo ") {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return strings.TrimSuffix(clause, ".") + "."
}
