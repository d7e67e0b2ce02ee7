package pull

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

// Send makes a push, opens or updates the pull request, and returns the tasks that are now proposed.
// recheck is the stack's own receipt, if it has one. If dojo dies on the way, another Send doubles nothing.
func (d *Delivery) Send(ctx context.Context, push Push, stack *replay.Stack, recheck *referee.Receipt) ([]task.Task, error) {
	// The hooks and the gates may have taken minutes.
	if ended, err := d.refresh(ctx); err != nil {
		return ended, err
	}
	var pushOutput []string
	if push.New != push.Old {
		var err error
		if pushOutput, err = d.push(ctx, push); err != nil {
			return nil, err
		}
		// A merge just before the push lacks the revision, and git takes the push all the same.
		switch ended, err := d.refresh(ctx); {
		case len(ended) > 0:
			return ended, err
		case err != nil:
			return nil, unfinished(push, err)
		}
	}
	url, reason, err := d.announce(ctx, stack, push.New, recheck, pushOutput)
	if err != nil {
		return nil, unfinished(push, err)
	}
	return d.record(context.WithoutCancel(ctx), stack, push.New, url, reason)
}

// push records the commit before it pushes it, so that after a crash it is not taken for a person's.
// It returns what the remote printed.
func (d *Delivery) push(ctx context.Context, push Push) ([]string, error) {
	d.proposal.Pushing = push.New
	if err := d.service.store.SaveProposal(ctx, d.task.ID, d.proposal); err != nil {
		return nil, err
	}
	return d.service.repo.Attended().PushOver(ctx, push.Remote, push.Branch, push.Old, push.New)
}

func unfinished(push Push, cause error) error {
	return fmt.Errorf("%s is pushed, and its task still waits: accept it again to finish. %w", push.Branch, cause)
}

// record makes the tasks of a stack proposed, once it is pushed and has its pull request.
func (d *Delivery) record(ctx context.Context, stack *replay.Stack, pushed, url, reason string) ([]task.Task, error) {
	s, p := d.service, &d.proposal
	p.Pushed, p.Tip, p.Pushing = pushed, pushed, ""
	p.Onto, p.Under = stack.Base, stack.Under()
	var landings []task.Landing
	for _, step := range stack.Steps {
		// A dependency that has gone out already keeps its own pull request.
		if step.Task.Status == task.Completed {
			landing := task.Landing{Task: step.Task.ID, Commit: step.Commit, Reason: reason, Receipt: step.Task.Receipt}
			landings = append(landings, landing)
		}
	}
	last := stack.Steps[len(stack.Steps)-1].Task
	proposed, err := s.store.Propose(ctx, landings, url, *p, last.Spec.TouchedByPeople)
	for _, t := range proposed {
		// The branch may have another commit than the task's, which its dependants still need.
		if _, err := s.repo.Run(ctx, "update-ref", t.Ref(task.DraftPrefix), t.Commit); err != nil {
			return proposed, err
		}
	}
	return proposed, err
}

// announce tells the forge of a push. It returns the pull request's address, if there is one, and the words for the user.
func (d *Delivery) announce(
	ctx context.Context, stack *replay.Stack, pushed string, recheck *referee.Receipt, pushOutput []string,
) (url, reason string, err error) {
	p := &d.proposal
	if d.forge == nil {
		reason = fmt.Sprintf("%s is pushed to %s, whose forge dojo does not know", p.Branch, p.PushRemote)
		if link := d.link(ctx, pushOutput); link != "" {
			reason += ". Its pull request is yours to open: " + display.OneLine(link)
		}
		return "", reason, nil
	}

	account := describe(stack.Steps, pushed, recheck, d.forge.Address, d.service.masker())
	if d.pull == nil {
		err = d.open(ctx, stack, account)
	} else {
		err = d.update(ctx, account)
	}
	if err != nil {
		return "", "", err
	}
	p.Number = d.pull.Number
	return d.pull.URL, "pull request " + d.pull.URL, nil
}

func (d *Delivery) open(ctx context.Context, stack *replay.Stack, account description) error {
	const mostTitle = 250 // Gitea takes 255 characters, and GitHub 256
	repo := d.service.repo
	template, err := findTemplate(ctx, repo, d.Base())
	if err != nil {
		return err
	}
	last, err := repo.ReadCommit(ctx, stack.Tip())
	if err != nil {
		return err
	}
	title := display.Cut(last.Subject(), mostTitle)
	opened, err := d.forge.OpenPull(ctx, d.head, d.proposal.Target, title, account.fillTemplate(template))
	if err != nil {
		return err
	}
	d.pull = &opened
	return nil
}

// update brings dojo's parts of a pull request's text up to date, and leaves what people have written.
// It comments once on a revision, and on a pull request that somebody else opened.
func (d *Delivery) update(ctx context.Context, account description) error {
	body, ours := account.replaceIn(d.pull.Body)
	if body != d.pull.Body && !d.unaltered {
		if err := d.forge.Redescribe(ctx, d.pull.Number, body); err != nil {
			return err
		}
	}
	if ours && !d.proposal.Open {
		return nil
	}
	mark := marker(fmt.Sprintf("comment %s-%d", d.task.ID, d.task.Lease))
	if slices.ContainsFunc(d.comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, mark) }) {
		return nil
	}
	text := account.comment(!ours)
	switch {
	case d.unaltered:
		text = "The agent has read the feedback, and left the change as it is.\n\n" + account.account.text
	case d.proposal.Open:
		text = "The change is revised.\n\n" + text
	}
	return d.forge.Comment(ctx, d.pull.Number, mark+"\n"+text)
}
