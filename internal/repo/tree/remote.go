package tree

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Remote is where the repository is published, as far as its clone records.
type Remote struct {
	// Home is the host and path of origin, such as "github.com/owner/name", or "".
	Home string
	// Branch is origin's default branch, or "" if the clone does not show which that is.
	Branch string

	tip string
}

var remoteURL = lazy.New(`^(?:\w+://)?(?:[^@/]+@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])/?(.+?)(?:\.git)?/?$`)

// Remote describes origin, without contacting it.
func (t *Tree) Remote(ctx context.Context) (Remote, error) { return t.source.remote(ctx) }

func (s *Source) remote(ctx context.Context) (Remote, error) {
	const origin = "refs/remotes/origin/"
	repo := s.repo
	return remember(&s.memo, "remote", func() (Remote, error) {
		// A repository that was pushed and never cloned has no origin/HEAD.
		candidates := []string{origin + "main", origin + "master", "refs/heads/main", "refs/heads/master"}
		var url string
		var group errgroup.Group
		group.Go(func() (err error) {
			url, err = repo.Config(ctx, "remote.origin.url")
			return err
		})
		list := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref)", origin + "HEAD"}
		out, err := repo.Run(ctx, append(list, candidates...)...)
		err = errors.Join(err, group.Wait())
		m := remoteURL.FindStringSubmatch(url)
		if m == nil || err != nil {
			return Remote{}, err
		}
		remote := Remote{Home: m[1] + "/" + m[2]}
		refs := map[string]string{}
		for line := range strings.Lines(string(out)) {
			fields := strings.Fields(line)
			if fields[0] == origin+"HEAD" && len(fields) == 3 {
				fields[0], candidates = fields[2], fields[2:]
			}
			refs[fields[0]] = fields[1]
		}
		for _, ref := range candidates {
			if branch, published := strings.CutPrefix(ref, origin); refs[ref] != "" {
				remote.Branch = strings.TrimPrefix(branch, "refs/heads/")
				if published {
					remote.tip = refs[ref]
				}
				break
			}
		}
		return remote, nil
	})
}

// Upstream returns the tree of origin's default branch as last fetched, and
// that of the last commit it shares with t. Both are nil if t lacks nothing of it.
func (t *Tree) Upstream(ctx context.Context) (fork, tip *Tree, err error) {
	trees, err := Once(t, "upstream", func() (trees [2]*Tree, err error) {
		remote, err := t.Remote(ctx)
		if err != nil || remote.tip == "" || t.Commit == "" || remote.tip == t.Commit {
			return trees, err
		}
		shared, err := t.source.repo.Line(ctx, "merge-base", remote.tip, t.Commit)
		if git.Exited(err, 1) {
			shared = t.Commit // unrelated, or cut off by a shallow clone
		} else if err != nil || shared == remote.tip {
			return trees, err
		}
		if trees[0], err = t.source.Commit(ctx, shared); err == nil {
			trees[1], err = t.source.Commit(ctx, remote.tip)
		}
		return trees, err
	})
	return trees[0], trees[1], err
}
