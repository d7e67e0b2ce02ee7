package referee

import (
	"context"

	"github.com/dojo/dojo/internal/repo/limit"
)

// ChangeGate is the name of the gate that refuses a change for its size.
const ChangeGate = "change"

// Oversize returns the verdict on a change that is too large.
func Oversize(excess *limit.Excess) Verdict {
	return Verdict{Result: Skip, Objections: []Remark{{
		Kind: TooLarge, Message: excess.Error(), Cause: string(TooLarge),
		Evidence: "Delete what is no part of the work, such as logs, data and build output, or make the change smaller.",
	}}}
}

// notRead returns the verdict of every other gate on such a change.
func notRead() Verdict { return Skipf("not run, since the change is too large") }

// Unread reports whether the change is refused for its size, and so has no Files.
func (c *Case) Unread() bool {
	if c.Excess == nil {
		return false
	}
	tooLarge := Oversize(c.Excess).Objections[0]
	return weigh(c.Options, ChangeGate, tooLarge, objection).weight == objection
}

// measure returns the excess of a change, or of the work that it was cut from. A batch has none, since each of its changes has passed.
func (r *Referee) measure(ctx context.Context, base, head string, opts Options) (*limit.Excess, error) {
	if cut := opts.Author.LeftOut.Excess; cut != nil || opts.Replayed {
		return cut, nil
	}
	return limit.Between(ctx, r.repo, base, head)
}

// refuseUnstored returns the receipt of a working tree that is too large to store. With no commit to judge, that objection cannot be waived.
func (r *Referee) refuseUnstored(base string, excess *limit.Excess) Receipt {
	b := newReceiptBuilder(base, "", Options{})
	for _, gate := range r.gates {
		verdict := notRead()
		if gate.Name == ChangeGate {
			verdict = Oversize(excess)
			verdict.Objections[0].Evidence += " If its size is meant, commit it, and verify that with --base and --waive."
		}
		b.record(gate.Name, verdict)
	}
	return b.close(Proof{})
}
