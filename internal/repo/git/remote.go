package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

// remoteTimeout keeps a silent network from holding a worker for ever.
const remoteTimeout = 10 * time.Minute

// A Remote is the repository through which clones share commits.
type Remote struct {
	Name string
	// URL may hold a password, and Key never does.
	URL, Key string

	repo *Repo
}

// Remote returns the remote named origin, or else the only one. It is nil if there is neither.
func (r *Repo) Remote(ctx context.Context) (*Remote, error) {
	out, err := r.Line(ctx, "remote")
	names, remote := strings.Fields(out), &Remote{Name: "origin", repo: r}
	if len(names) == 1 {
		remote.Name = names[0]
	}
	if err != nil || !slices.Contains(names, remote.Name) {
		return nil, err
	}
	address, err := r.Line(ctx, "remote", "get-url", "--", remote.Name)
	remote.URL, remote.Key = Locate(address, r.Root)
	return remote, err
}

// Locate returns a repository's address with a relative path made absolute from
// dir, and a key that all its usual addresses share: host and path, or a local path.
func Locate(address, dir string) (absolute, key string) {
	host, path, remote := strings.Cut(address, ":")
	switch u, err := url.Parse(address); {
	case strings.HasPrefix(path, "//") && err == nil:
		host, path, remote = u.Hostname(), u.Path, u.Scheme != "file"
	case strings.HasPrefix(path, "//"):
		host, path, _ = strings.Cut(path[max(2, strings.LastIndexByte(path, '@')+1):], "/")
	case remote && !strings.Contains(host, "/"):
		host = host[strings.LastIndexByte(host, '@')+1:]
	default:
		if !filepath.IsAbs(address) {
			address = filepath.Join(dir, address)
		}
		path, remote = address, false
	}
	if remote {
		path = strings.ToLower(host) + "/" + path
	} else if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return address, filepath.Clean(strings.TrimSuffix(filepath.Clean(path), ".git"))
}

// Clone makes dir a clone of the repository at an address.
func Clone(ctx context.Context, address, dir string, env []string) error {
	remote := &Remote{repo: &Repo{Root: filepath.Dir(dir), env: CleanEnv(env)}}
	_, err := remote.run(ctx, "clone", "--quiet", "--template=", "--origin=origin", "--", address, dir)
	return err
}

func (m *Remote) run(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := awaitRemote(ctx, args[0], remoteTimeout)
	defer cancel()
	return m.repo.Run(ctx, args...)
}

// awaitRemote returns the context for a git command that talks to a remote.
func awaitRemote(ctx context.Context, command string, limit time.Duration) (context.Context, context.CancelFunc) {
	silence := fault.Outside("git", "git %s got no answer from the remote in %v", command, limit)
	return context.WithTimeoutCause(ctx, limit, silence)
}

// Tracking returns the name of the local ref that mirrors a branch of the remote.
func (m *Remote) Tracking(ref string) string {
	return "refs/remotes/" + m.Name + "/" + strings.TrimPrefix(ref, "refs/heads/")
}

// Fetch brings the branches under the prefixes up to date in their tracking refs.
func (m *Remote) Fetch(ctx context.Context, prefixes ...string) error {
	args := []string{"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--", m.Name}
	for _, prefix := range prefixes {
		args = append(args, fmt.Sprintf("+%s*:%s*", prefix, m.Tracking(prefix)))
	}
	_, err := m.run(ctx, args...)
	return err
}

// Branches maps the full names of the remote's branches under the prefixes to their commits.
func (m *Remote) Branches(ctx context.Context, prefixes ...string) (map[string]string, error) {
	out, err := m.run(ctx, "ls-remote", "--heads", "--", m.Name)
	branches := map[string]string{}
	for line := range strings.Lines(string(out)) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			branches[name] = commit
		}
	}
	return branches, err
}

// Push sets a branch of the remote to a commit, whatever it held.
func (m *Remote) Push(ctx context.Context, ref, commit string) error {
	if err := m.repo.uploadLargeFiles(ctx, m.Name, commit); err != nil {
		return err
	}
	_, err := m.run(ctx, "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--", m.Name, "+"+commit+":"+ref)
	return err
}

// Delete removes branches of the remote, each only if it still has the given commit.
func (m *Remote) Delete(ctx context.Context, branches map[string]string) (err error) {
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(branches)), 500) {
		args, specs := []string{"push", "--quiet", "--no-follow-tags", "--no-recurse-submodules"}, []string{"--", m.Name}
		for _, name := range batch {
			args = append(args, "--force-with-lease="+name+":"+branches[name])
			specs = append(specs, ":"+name)
		}
		_, pushErr := m.run(ctx, append(args, specs...)...)
		err = errors.Join(err, pushErr)
	}
	return err
}

// Absent returns those of some commits, given by their full ids, that this clone lacks.
func (r *Repo) Absent(ctx context.Context, commits []string) (absent []string, _ error) {
	if len(commits) == 0 {
		return nil, nil
	}
	out, err := r.Feed(ctx, []byte(strings.Join(commits, "\n")+"\n"), "cat-file", "--batch-check")
	for line := range strings.Lines(string(out)) {
		if id, missing := strings.CutSuffix(line, " missing\n"); missing {
			absent = append(absent, id)
		}
	}
	return absent, err
}
