package pull

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// A Delivery is one push for a task's pull request. Until [Delivery.Send], it changes nothing on a remote.
type Delivery struct {
	service  *Service
	task     task.Task
	proposal task.Proposal
	branches branches

	// forge is nil if dojo does not know it, and pull if there is none yet.
	forge *forge.Forge
	head  forge.Head
	pull  *forge.Pull
	// comments are those that pull had when the delivery was prepared.
	comments []forge.Comment
	// unaltered means that a revision has the very files that its agent was given.
	unaltered bool
}

// Prepare finds out all that a push for a completed task depends on: the forge, the login, the target,
// and what its branch holds. local is the user's branch, whose route a new pull request takes.
//
// It refuses a revision whose pull request has ended. The task is then accepted or rejected, and returned in ended.
func (s *Service) Prepare(ctx context.Context, t task.Task, local string) (d *Delivery, ended []task.Task, err error) {
	d = &Delivery{service: s, task: t}
	if d.proposal, err = s.proposalFor(ctx, t, local); err != nil {
		return nil, nil, err
	}
	if ended, err := d.inspectForge(ctx); err != nil {
		return nil, ended, err
	}
	if err := d.inspectBranches(ctx); err != nil {
		return nil, nil, err
	}
	if !d.proposal.Open {
		return d, nil, nil
	}
	// If the revision is sent back now, its agent has to start from this target.
	d.task.Proposal = new(d.proposal)
	return d, nil, s.store.SaveProposal(ctx, t.ID, d.proposal)
}

func (s *Service) proposalFor(ctx context.Context, t task.Task, local string) (task.Proposal, error) {
	if t.HasOpenProposal() {
		return *t.Proposal, nil
	}
	route, err := s.repo.RouteOf(ctx, local)
	p := task.Proposal{Branch: t.Branch}
	// An earlier accept may have pushed, and died before it could record the pull request.
	if t.Proposal != nil && t.Proposal.PushRemote == route.PushRemote {
		p = *t.Proposal
	}
	p.Remote, p.Target, p.PushRemote = route.Remote, route.Target, route.PushRemote
	return p, err
}

// inspectForge finds the pull request, if there is one, and makes sure that the login can do all that follows the push.
func (d *Delivery) inspectForge(ctx context.Context) (ended []task.Task, _ error) {
	findErr := d.findPull(ctx)
	stillOpen := d.pull != nil && d.task.HasOpenProposal() && d.pull.Number == d.task.Proposal.Number
	if !stillOpen {
		// An ended pull request may be the cause of findErr, as when its fork was deleted after the merge.
		if ended, err := d.service.requireOpen(ctx, d.task); err != nil {
			return ended, err
		}
	}
	if findErr != nil || d.pull == nil {
		return nil, findErr
	}
	var err error
	d.comments, err = d.forge.Comments(ctx, d.pull.Number)
	return nil, err
}

// findPull finds the forge, checks that it takes pull requests from the login, and looks for an open one from the branch.
func (d *Delivery) findPull(ctx context.Context) (err error) {
	s, p := d.service, &d.proposal
	d.forge, err = s.forgeOf(ctx, p.Remote)
	if d.forge == nil {
		return err
	}
	from, err := s.finder.Locate(ctx, p.PushRemote, true)
	if err != nil {
		return err
	}
	if from == nil || from.Host != d.forge.Host {
		return fault.Input("remote",
			"you push to %s, which is not on %s, so no pull request there can offer the branch", p.PushRemote, d.forge.Host)
	}
	d.head.Branch = p.Branch
	if d.head.Repository, err = d.forge.CheckPulls(ctx, from.Repository); err != nil {
		return err
	}
	d.pull, err = d.forge.FindPull(ctx, d.head)
	if d.pull != nil {
		p.Number, p.Target = d.pull.Number, d.pull.Base.Branch
	}
	return err
}

// inspectBranches fetches the target and the pull request's own branch, and makes sure that dojo may push to the latter.
func (d *Delivery) inspectBranches(ctx context.Context) (err error) {
	if d.branches, err = fetchBranches(ctx, d.service.repo.Attended(), d.proposal); err != nil {
		return err
	}
	if err := d.findOwnCommit(ctx); err != nil {
		return err
	}
	if err := d.requireTargetBeneath(ctx); err != nil {
		return err
	}
	d.proposal.Base = d.branches.target
	return nil
}

// findOwnCommit works out which commit on the branch is the last of dojo's, and so whether people have added theirs.
func (d *Delivery) findOwnCommit(ctx context.Context) error {
	p, tip := &d.proposal, d.branches.tip
	if tip == "" {
		p.Pushed, p.Tip, p.Shared = "", "", false
		return nil
	}
	// A worker pushes the task's own commit to the branch.
	own := []string{p.Pushing, p.Pushed, d.task.Commit}
	at := slices.IndexFunc(own, func(commit string) bool {
		is, _ := d.service.repo.IsAncestor(ctx, commit, tip) // git fails on a commit that it does not have
		return is
	})
	if at >= 0 {
		p.Pushed = own[at]
	}
	if p.Pushed == "" {
		return fault.Refused("moved", "nothing was pushed, because %s has a branch %s with commits that dojo did not put there: "+
			"rename or delete it, and accept again", p.PushRemote, p.Branch)
	}
	p.Shared = p.Shared || tip != p.Pushed
	p.Tip = cmp.Or(p.Tip, p.Pushed)
	return nil
}

// refresh reads a revision's pull request again, so that what people have written in it meanwhile is not overwritten.
// If it has ended, refresh refuses as [Service.Prepare] does.
func (d *Delivery) refresh(ctx context.Context) (ended []task.Task, _ error) {
	if d.pull == nil || !d.task.HasOpenProposal() {
		return d.service.requireOpen(ctx, d.task)
	}
	pull, err := d.forge.Pull(ctx, d.pull.Number)
	if err != nil {
		return nil, err
	}
	d.pull = &pull
	return refuseIfEnded(d.service.followPull(ctx, d.forge, d.task, pull, false))
}

// Base returns the commit that the change has to be replayed onto. Starting there keeps the user's unpushed work out.
func (d *Delivery) Base() string { return d.branches.target }

// Target names the branch that the pull request goes into, with its remote.
func (d *Delivery) Target() string { return d.proposal.Remote + "/" + d.proposal.Target }

// A Push moves a branch of a remote from one commit, or from none, to another.
type Push struct{ Remote, Branch, Old, New string }

// Outgoing returns the push that gives the pull request the files of a commit.
// A branch that is dojo's alone is rewritten. One with a person's commit only gains another.
func (d *Delivery) Outgoing(ctx context.Context, commit string) (Push, error) {
	repo, tip := d.service.repo, d.branches.tip
	push := Push{Remote: d.proposal.PushRemote, Branch: d.proposal.Branch, Old: tip, New: commit}
	if tip == "" {
		return push, nil
	}
	there, err := repo.ReadCommit(ctx, tip)
	if err != nil {
		return push, err
	}
	c, err := repo.ReadCommit(ctx, commit)
	if err != nil {
		return push, err
	}
	sign, err := repo.Signs(ctx)
	if err != nil {
		return push, err
	}
	sameFiles, err := d.offers(ctx, there, c.Tree)
	if err != nil {
		return push, err
	}
	d.unaltered = d.proposal.Open && tip == d.proposal.Tip && sameFiles
	// A worker's commit has the same files and message, and no signature.
	lacksSignature := sign && tip == d.task.Commit
	sameCommit := c.Message == there.Message && !lacksSignature
	if sameFiles && (d.proposal.Shared || d.unaltered || sameCommit) {
		push.New = tip
		return push, nil
	}
	if !d.proposal.Shared {
		return push, nil
	}

	c.Parents = []string{tip}
	hasTarget, err := repo.IsAncestor(ctx, d.Base(), tip)
	if err != nil {
		return push, err
	}
	if !hasTarget {
		c.Parents = append(c.Parents, d.Base())
	}
	push.New, err = repo.WriteCommit(ctx, c, sign)
	return push, err
}

// offers reports whether the branch, whose tip is given, has the files of a tree, and would give the target just those.
// A conflict that is resolved in the branch's favour alters none of its files, and still has to be pushed.
func (d *Delivery) offers(ctx context.Context, tip git.CommitData, tree string) (bool, error) {
	if tip.Tree != tree {
		return false, nil
	}
	merged, err := mergeOf(ctx, d.service.repo, d.Base(), d.branches.tip)
	if git.IsConflict(err) {
		return false, nil
	}
	return merged == tree, err
}

// link returns where a person can open the pull request on a forge that dojo does not know.
// Most forges print that address when a branch is pushed.
func (d *Delivery) link(ctx context.Context, pushOutput []string) string {
	for _, word := range strings.Fields(strings.Join(pushOutput, " ")) {
		if strings.HasPrefix(word, "https://") || strings.HasPrefix(word, "http://") {
			return word
		}
	}
	if address, _ := d.service.finder.Locate(ctx, d.proposal.Remote, false); address != nil { // it was found a moment ago
		return address.Page()
	}
	return ""
}
