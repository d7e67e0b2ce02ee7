package land

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/replay"
	"github.com/dojo/dojo/internal/work/task"
)

//go:embed pull.md
var pullTemplate string

// propose opens a pull request for each task that no other in the batch
// depends on. Each holds that task's dependencies too.
func (l *Lander) propose(ctx context.Context, b batch, result *Result) error {
	if _, err := proc.LookPath("gh", l.repo.Env()); err != nil {
		return fault.Outside("gh", "--pr needs GitHub's CLI: install gh from https://cli.github.com and run `gh auth login`")
	}
	to, err := l.upstream(ctx, result.Branch)
	if err != nil {
		return err
	}
	var refusal error
	for _, last := range b.tasks {
		if slices.ContainsFunc(b.tasks, func(t task.Task) bool { return slices.Contains(t.DependsOn, last.ID) }) {
			continue
		}
		one := b
		one.tasks = task.InOrder(b.tasks, func(t task.Task) bool { return t.ID == last.ID })
		p, err := l.plan(ctx, to.commit, one)
		if err != nil {
			return err
		}
		// Work that conflicts with the remote is no fault of the task's, so it is not sent back.
		if stuck := p.stuck(); len(stuck) > 0 {
			result.leaveOut(last, stuck[0].Reason+" on "+to.remote+"/"+to.branch+"; bring that and your branch together first")
			refusal = fault.Refused("conflict", "could not open every pull request")
			continue
		}
		if err := l.recheck(ctx, p, result); err != nil {
			return err
		}
		if err := l.open(ctx, p, to, last.Branch, result); err != nil {
			return err
		}
	}
	return refusal
}

// A destination is the remote branch that pull requests ask to be merged into.
type destination struct{ remote, branch, commit string }

// upstream finds the destination for a local branch. Starting from the
// remote's commit keeps the user's unpushed work out of a pull request.
func (l *Lander) upstream(ctx context.Context, branch string) (to destination, err error) {
	tracking, err := l.repo.Line(ctx,
		"for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", "refs/heads/"+branch)
	if err != nil {
		return to, err
	}
	remote, ref, _ := strings.Cut(tracking, " ")
	if remote == "" || remote == "." {
		remote, ref = "origin", ""
	}
	ref = cmp.Or(ref, "refs/heads/"+branch)
	to = destination{remote: remote, branch: strings.TrimPrefix(ref, "refs/heads/")}
	if url, err := l.repo.Config(ctx, "remote."+remote+".url"); url == "" {
		return to, cmp.Or(err, fault.Input("remote",
			"there is no remote named %s to push to: add one with `git remote add`", remote))
	}
	found, err := l.repo.Attended().Line(ctx, "ls-remote", "--", remote, ref)
	if err != nil {
		return to, err
	}
	to.commit, _, _ = strings.Cut(found, "\t")
	if to.commit == "" {
		return to, fault.Input("remote",
			"%s has no branch %s for a pull request to go into: push it, or switch to one that it has", remote, to.branch)
	}
	_, err = l.repo.Attended().Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, ref)
	return to, err
}

func (l *Lander) open(ctx context.Context, p *plan, to destination, branch string, result *Result) error {
	landings := p.landings()
	if len(p.stack.Steps) > 0 {
		// The branch is named for one lease of one task, so forcing replaces only an earlier try at this.
		refspec := "+" + p.stack.Tip() + ":refs/heads/" + branch
		if _, err := l.repo.Attended().Run(ctx, "push", "--quiet", "--no-follow-tags", "--", to.remote, refspec); err != nil {
			return err
		}
		url, err := l.callGH(ctx, p, to.branch, branch)
		if err != nil {
			return err
		}
		// A dependency that already left as a pull request keeps its own.
		landings = slices.DeleteFunc(landings, func(landing task.Landing) bool {
			return slices.ContainsFunc(p.stack.Steps, func(step replay.Step) bool {
				return step.Task.ID == landing.Task && step.Task.Status == task.Accepted
			})
		})
		for i := range landings {
			landings[i].PullRequest = url
			landings[i].Reason = "pull request " + url
		}
	}
	accepted, err := l.store.Accept(context.WithoutCancel(ctx), landings)
	listed := func(t task.Task) bool { return task.Contains(result.Tasks, t.ID) }
	result.Tasks = append(result.Tasks, slices.DeleteFunc(accepted, listed)...)
	return err
}

func (l *Lander) callGH(ctx context.Context, p *plan, base, head string) (url string, err error) {
	page, err := template.New("").Funcs(template.FuncMap{"quote": agent.Quote}).Parse(pullTemplate)
	if err != nil {
		return "", err
	}
	var body, stdout, stderr bytes.Buffer
	if err := page.Execute(&body, p.stack.Steps); err != nil {
		return "", err
	}
	title, err := l.repo.Line(ctx, "log", "-1", "--format=%s", p.stack.Tip(), "--")
	if err != nil {
		return "", err
	}
	exit, err := proc.Run(ctx, proc.Command{
		Args: []string{"gh", "pr", "create", "--base", base, "--head", head, "--title", title, "--body-file", "-"},
		Dir:  l.repo.Root, Env: append(l.repo.Env(), "GH_PROMPT_DISABLED=1"), Stdin: &body, Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && exit != 0 {
		err = fault.Outside("gh", "%s is pushed and its task still waits, but gh could not open the pull request: %s",
			head, strings.TrimSpace(stderr.String()))
	}
	// gh prints the address last.
	lines := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	return cmp.Or(lines[len(lines)-1], "from "+head), err
}
