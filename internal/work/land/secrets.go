package land

import (
	"context"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/referee"
)

// secretIn describes a secret that pushing a plan would give away, or returns "".
// It reads the receipts and also searches the commits: a worker may know a secret that this machine does not,
// and this machine one that was added after the receipt.
func (l *Lander) secretIn(ctx context.Context, p *plan) (string, error) {
	waived := func(r referee.Remark) bool { return slices.Contains(p.batch.waived, r.ID) }
	for _, step := range p.stack.Steps {
		if step.Task.Receipt == nil {
			continue
		}
		for _, concern := range step.Task.Receipt.Concerns {
			if concern.Kind == referee.Secret && !waived(concern) {
				const advice = "%s, so it is not pushed. " +
					"Have task %s revised or, if that is no secret, run `dojo accept %[2]s --pr --waive %s`"
				return fmt.Sprintf(advice, concern, step.Task.ID, concern.ID), nil
			}
		}
	}
	found, err := l.referee.Secrets(ctx, p.stack.Base, p.stack.Tip())
	found = slices.DeleteFunc(found, waived)
	if len(found) > 0 {
		return found[0].String() + ", so it is not pushed", err
	}
	return "", err
}
