package land

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
				return p.batch.describeSecret(concern), nil
			}
		}
	}
	found, err := l.referee.Secrets(ctx, p.stack.Base, p.stack.Tip())
	found = slices.DeleteFunc(found, waived)
	if len(found) > 0 {
		return p.batch.describeSecret(found[0]), err
	}
	return "", err
}

// describeSecret says why a batch is not pushed, and gives the command that pushes it all the same.
func (b batch) describeSecret(secret referee.Remark) string {
	waivers := strings.Join(append(slices.Clone(b.waived), secret.ID), " --waive ")
	const advice = "%s, so it is not pushed. Have the change revised or, if that is no secret, run `dojo accept %s --pr --waive %s`"
	return fmt.Sprintf(advice, secret, b.last().ID, waivers)
}
