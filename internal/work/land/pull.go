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
	"github.com/dojo/dojo/internal/work/task"
)

//go:embed pull.md
var pullTemplate string

// propose opens a pull request for each task that no other in the batch
// depends on. Each holds that task's dependencies too.
func (s *Service) propose(ctx context.Context, batch, waiting []task.Task, result *Result) error {
	if _, err := proc.LookPath("gh", s.Repo.Env()); err != nil {
		return fault.Outside("gh", "--pr needs GitHub's CLI: install gh from https://cli.github.com and run `gh auth login`")
	}
	to, err := s.upstream(ctx, result.Branch)
	if err != nil {
		return err
	}
	var refusal error
	for _, last := range batch {
		if slices.ContainsFunc(batch, func(t task.Task) bool { return slices.Contains(t.DependsOn, last.ID) }) {
			continue
		}
		p, err := s.replay(ctx, to.commit, task.InOrder(batch, func(t task.Task) bool { return t.ID == last.ID }), waiting)
		if err != nil {
			return err
		}
		// Work that conflicts with the remote is no fault of the task's, so it is not sent back.
		if stuck := slices.Concat(p.conflicts, p.deferred); len(stuck) > 0 {
			result.leaveOut(last, stuck[0].Reason+" on "+to.remote+"/"+to.branch+"; bring that and your branch together first")
			refusal = fault.Refused("conflict", "could not open every pull request")
			continue
		}
		if err := s.recheck(ctx, p, result); err != nil {
			return err
		}
		if err := s.open(ctx, p, to, last.Branch, result); err != nil {
			return err
		}
	}
	return refusal
}

// A destination is the remote branch that pull requests ask to be merged into.
type destination struct{ remote, branch, commit string }

// upstream finds the destination for a local branch. Starting from the
// remote's commit keeps the user's unpushed work out of a pull request.
func (s *Service) upstream(ctx context.Context, branch string) (to destination, err error) {
	tracking, err := s.Repo.Line(ctx, "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", "refs/heads/"+branch)
	if err != nil {
		return to, err
	}
	remote, ref, _ := strings.Cut(tracking, " ")
	if remote == "" || remote == "." {
		remote, ref = "origin", ""
	}
	ref = cmp.Or(ref, "refs/heads/"+branch)
	to = destination{remote: remote, branch: strings.TrimPrefix(ref, "refs/heads/")}
	if url, err := s.Repo.Config(ctx, "remote."+remote+".url"); url == "" {
		return to, cmp.Or(err, fault.Input("remote", "there is no remote named %s to push to: add one with `git remote add`", remote))
	}
	found, err := s.Repo.Attended().Line(ctx, "ls-remote", "--", remote, ref)
	if err != nil {
		return to, err
	}
	if to.commit, _, _ = strings.Cut(found, "\t"); to.commit == "" {
		return to, fault.Input("remote", "%s has no branch %s for a pull request to go into: push it, or switch to one that it has", remote, to.branch)
	}
	_, err = s.Repo.Attended().Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, ref)
	return to, err
}

func (s *Service) open(ctx context.Context, p *plan, to destination, branch string, result *Result) error {
	landings := p.landings()
	if len(p.steps) > 0 {
		// The branch is named for one lease of one task, so forcing replaces only an earlier try at this.
		if _, err := s.Repo.Attended().Run(ctx, "push", "--quiet", "--no-follow-tags", "--", to.remote, "+"+p.tip+":refs/heads/"+branch); err != nil {
			return err
		}
		url, err := s.callGH(ctx, p, to.branch, branch)
		if err != nil {
			return err
		}
		// A dependency that already left as a pull request keeps its own.
		landings = slices.DeleteFunc(landings, func(l task.Landing) bool {
			return slices.ContainsFunc(p.steps, func(s step) bool { return s.ID == l.Task && s.Status == task.Accepted })
		})
		for i := range landings {
			landings[i].PullRequest, landings[i].Reason = url, "pull request "+url
		}
	}
	accepted, err := s.Store.Accept(context.WithoutCancel(ctx), landings)
	result.Tasks = append(result.Tasks, slices.DeleteFunc(accepted, func(t task.Task) bool { return contains(result.Tasks, t.ID) })...)
	return err
}

func (s *Service) callGH(ctx context.Context, p *plan, base, head string) (url string, err error) {
	page, err := template.New("").Funcs(template.FuncMap{"quote": agent.Quote}).Parse(pullTemplate)
	if err != nil {
		return "", err
	}
	var body, stdout, stderr bytes.Buffer
	if err := page.Execute(&body, p.steps); err != nil {
		return "", err
	}
	title, err := s.Repo.Line(ctx, "log", "-1", "--format=%s", p.tip, "--")
	if err != nil {
		return "", err
	}
	exit, err := proc.Run(ctx, proc.Command{
		Args: []string{"gh", "pr", "create", "--base", base, "--head", head, "--title", title, "--body-file", "-"},
		Dir:  s.Repo.Root, Env: append(s.Repo.Env(), "GH_PROMPT_DISABLED=1"), Stdin: &body, Stdout: &stdout, Stderr: &stderr,
	})
	if err == nil && exit != 0 {
		err = fault.Outside("gh", "%s is pushed and its task still waits, but gh could not open the pull request: %s", head, strings.TrimSpace(stderr.String()))
	}
	// gh prints the address last.
	lines := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	return cmp.Or(lines[len(lines)-1], "from "+head), err
}
