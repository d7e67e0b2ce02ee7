package forge

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Finder finds the forges of a clone's remotes.
type Finder struct {
	repo     *git.Repo
	settings map[string]config.Forge
	cache    cache
}

// NewFinder returns a finder. settings are the user's, by host, and dir is where replies are remembered.
func NewFinder(repo *git.Repo, settings map[string]config.Forge, dir string, now func() time.Time) *Finder {
	return &Finder{repo: repo, settings: settings, cache: cache{dir, now}}
}

// Locate returns the address of a remote, for fetching or else for pushing. It is nil for a local path.
func (f *Finder) Locate(ctx context.Context, remote string, push bool) (*Address, error) {
	written, used, err := f.repo.URLs(ctx, remote, push)
	if err != nil {
		return nil, err
	}
	// git's insteadOf may spell out a short name, or lead to a mirror on this machine.
	for _, remote := range []string{used, written} {
		a, ok := ParseAddress(remote)
		if !ok {
			continue
		}
		_, configured := f.settings[a.Host]
		if a.ssh && !configured && !isGitHubCloud(a.Host) {
			a.Host = strings.TrimPrefix(f.resolveSSHAlias(ctx, a.Host), "ssh.")
			a.Site = "https://" + a.Host
		}
		a.Site = cmp.Or(strings.TrimSuffix(f.settings[a.Host].URL, "/"), a.Site)
		return &a, nil
	}
	return nil, nil
}

// resolveSSHAlias returns the host that SSH's settings give for a name. It makes no connection.
func (f *Finder) resolveSSHAlias(ctx context.Context, name string) string {
	var settings bytes.Buffer
	// Without ssh, nothing is printed.
	_, _ = proc.Run(ctx, proc.Command{Args: []string{"ssh", "-G", name}, Dir: "/", Env: f.repo.Env(), Stdout: &settings})
	for line := range strings.Lines(settings.String()) {
		if host, ok := strings.CutPrefix(line, "hostname "); ok {
			return strings.ToLower(strings.TrimSpace(host))
		}
	}
	return name
}

// Find returns the forge behind a remote, or nil if it is none that dojo knows.
// It is an error if dojo knows the forge, and has no login there.
func (f *Finder) Find(ctx context.Context, remote string) (*Forge, error) {
	found, err := f.Locate(ctx, remote, false)
	if found == nil {
		return nil, err
	}
	a := *found
	f.cache.prune()
	cli := gh{f.repo.Env()}
	switch kind := f.settings[a.Host].Kind; {
	case kind == config.GitHub, kind == "" && (isGitHubCloud(a.Host) || cli.knows(ctx, a.Host)):
		return f.openGitHub(a, cli)
	case kind == "":
		if found, err := f.isGitea(ctx, a); !found {
			return nil, err
		}
	}
	return f.openGitea(ctx, a)
}

func (f *Finder) openGitHub(a Address, cli gh) (*Forge, error) {
	if _, err := proc.LookPath("gh", cli.env); err != nil {
		return nil, fault.Outside("gh",
			"%s needs GitHub's CLI: install gh from https://cli.github.com and run `gh auth login`", a.Page())
	}
	api := &client{
		http: &http.Client{Transport: cli}, root: githubAPI(a.Site), paging: byLink, cache: f.cache,
		loginFix: "See `gh auth status`, or run `gh auth login --hostname " + a.Host + "`",
	}
	return &Forge{Address: a, api: api, dialect: github{}, writers: map[string]bool{}}, nil
}
