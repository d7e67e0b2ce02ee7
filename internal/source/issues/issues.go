// Package issues makes tasks of the issues on a repository's forge, once each.
//
// An issue's text is a stranger's. It becomes a task's title and body, which are only ever quoted, and supplies nothing else.
// So somebody has to vouch for it: the user, by naming it, or someone with write access, by labelling it.
package issues

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Service] uses.
type Deps struct {
	Repo   *git.Repo
	Finder *forge.Finder
	Queue  *work.Queue
	// Masker hides the user's secrets, which an issue may quote.
	Masker proc.Masker
	Warn   func(string)
}

// A Service reads the issues of the repository that the current branch's pull requests go to.
type Service struct {
	repo   *git.Repo
	finder *forge.Finder
	queue  *work.Queue
	masker proc.Masker
	warn   func(string)
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{repo: deps.Repo, finder: deps.Finder, queue: deps.Queue, masker: deps.Masker, warn: deps.Warn}
}

func (s *Service) forge(ctx context.Context) (*forge.Forge, error) {
	branch, err := s.repo.Branch(ctx)
	if err != nil {
		return nil, err
	}
	route, err := s.repo.RouteOf(ctx, strings.TrimPrefix(branch, "refs/heads/"))
	if err != nil {
		return nil, err
	}
	f, err := s.finder.Find(ctx, route.Remote)
	if f == nil {
		return nil, cmp.Or(err, fault.Input("forge", "the remote %s is on no forge that dojo knows. "+
			"For GitHub Enterprise, run `gh auth login`; "+
			"for Gitea or Forgejo, add its host under [forges] in your own config.toml", route.Remote))
	}
	return f, nil
}

// Fill gives a request the text of the issue that the user names, by its number or its URL. A title that it has stays.
func (s *Service) Fill(ctx context.Context, req *work.Request, name string) error {
	ref, err := parseReference(name)
	if err != nil {
		return err
	}
	f, err := s.forge(ctx)
	if err != nil {
		return err
	}
	if ref.host != "" {
		site, err := url.Parse(f.Site)
		if err != nil {
			return err
		}
		if ref.host != f.Host && ref.host != site.Hostname() {
			return fault.Input("issue",
				"that issue is on %s, and this repository on %s: give its text with --file instead", ref.host, f.Host)
		}
		f = f.Of(ref.repository)
	}
	issue, err := f.Issue(ctx, ref.number)
	if err != nil {
		return err
	}
	if issue.State != "open" {
		s.warn(issue.URL + " is closed")
	}
	return s.fill(ctx, f, req, issue)
}

func (s *Service) fill(ctx context.Context, f *forge.Forge, req *work.Request, issue forge.Issue) error {
	comments, err := f.Comments(ctx, issue.Number)
	if err != nil {
		return err
	}
	if req.Title == "" {
		req.Title, req.TitleFromIssue = s.masker.Mask(titleOf(issue)), true
	}
	req.Body = bodyOf(issue, comments, s.masker)
	req.Issue = new(identify(f, issue))
	return nil
}

// identify names an issue by its own address, which is the same whatever the repository was once called.
func identify(f *forge.Forge, issue forge.Issue) task.Issue {
	id := task.Issue{Host: f.Host, Repository: f.Repository, Number: issue.Number, URL: issue.URL}
	if own, err := parseReference(issue.URL); err == nil && own.repository != "" {
		id.Repository = own.repository
	}
	return id
}

// Imported is what came of an import.
type Imported struct {
	Added []task.Task
	// Known counts the issues that had tasks already, and Unvouched those that nobody with write access labelled.
	Known, Unvouched int
}

// Import adds a task for each open issue that someone with write access has given a label.
func (s *Service) Import(ctx context.Context, label string) (Imported, error) {
	imported := Imported{Added: []task.Task{}}
	f, err := s.forge(ctx)
	if err != nil {
		return imported, err
	}
	labelled, err := f.Labelled(ctx, label)
	if err != nil {
		return imported, err
	}
	for _, issue := range labelled {
		if err := s.importOne(ctx, f, issue, label, &imported); err != nil {
			return imported, fmt.Errorf("cannot import %s: %w", issue.URL, err)
		}
	}
	return imported, nil
}

func (s *Service) importOne(ctx context.Context, f *forge.Forge, issue forge.Issue, label string, imported *Imported) error {
	known, err := s.queue.TaskFor(ctx, identify(f, issue))
	if err != nil {
		return err
	}
	if known != nil {
		imported.Known++
		return nil
	}
	why, err := s.whyUnvouched(ctx, f, issue, label)
	if err != nil {
		return err
	}
	if why != "" {
		imported.Unvouched++
		s.warn(fmt.Sprintf("%s is left out: %s. To take it yourself, run `dojo task add --issue %d`", issue.URL, why, issue.Number))
		return nil
	}

	var req work.Request
	if err := s.fill(ctx, f, &req, issue); err != nil {
		return err
	}
	added, err := s.queue.Add(ctx, req)
	if err == nil {
		imported.Added = append(imported.Added, added)
	}
	return err
}

// whyUnvouched says why a label does not vouch for an issue as it now reads, or returns "" if it does.
func (s *Service) whyUnvouched(ctx context.Context, f *forge.Forge, issue forge.Issue, label string) (string, error) {
	// An issue's template can put a label on it, in the name of whoever opens it.
	labelling, err := f.Labelling(ctx, issue.Number, label)
	if err != nil {
		return "", err
	}
	switch vouched, err := f.CanWrite(ctx, labelling.By); {
	case fault.HasCode(err, forge.CodeUnknownAccess):
		return err.Error(), nil
	case err != nil:
		return "", err
	case !vouched:
		return cmp.Or(labelling.By, "somebody unknown") + ", who labelled it, has no write access", nil
	}

	rewritten, err := f.RewrittenSince(ctx, issue, labelling)
	if err == nil && !rewritten {
		return "", nil
	}
	if byWriter, _ := f.CanWrite(ctx, issue.User.Login); byWriter { // an author whose access is unknown is a stranger
		return "", nil
	}
	if err != nil {
		return fmt.Sprintf("cannot tell whether it was edited after it was labelled (%v)", err), nil
	}
	return "it was edited after " + labelling.By + " labelled it", nil
}

// A reference is an issue as a person names it. For a bare number, the host and the repository are "".
type reference struct {
	host, repository string
	number           int
}

var issuePath = lazy.New(`/([\w.-]+/[\w.-]+)/(?:issues|pulls?)/(\d{1,9})/?$`)

func parseReference(name string) (reference, error) {
	name = strings.TrimSpace(name)
	if number, err := strconv.Atoi(strings.TrimPrefix(name, "#")); err == nil && number > 0 {
		return reference{number: number}, nil
	}
	if u, err := url.Parse(name); err == nil && u.Host != "" {
		if match := issuePath.FindStringSubmatch(u.Path); match != nil {
			number, err := strconv.Atoi(match[2])
			return reference{strings.TrimPrefix(strings.ToLower(u.Hostname()), "www."), match[1], number}, err
		}
	}
	return reference{}, fault.Input("issue", "%.100q is neither the number of an issue nor its URL", name)
}
