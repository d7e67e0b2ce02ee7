package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
)

// A Route is the way that the work on a local branch takes: it is pushed to PushRemote, and merged into Target on Remote.
type Route struct{ Remote, Target, PushRemote string }

// RouteOf returns the route that the user's settings give a branch, named without refs/heads/.
func (r *Repo) RouteOf(ctx context.Context, branch string) (Route, error) {
	listed, err := r.List(ctx, "config", "-z", "--get-regexp", `^(remote|branch)\.`)
	if err != nil && !Exited(err, 1) {
		return Route{}, err
	}
	settings := map[string]string{}
	var remotes []string
	for _, entry := range listed {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
		if name, ok := strings.CutSuffix(strings.TrimPrefix(key, "remote."), ".url"); ok && !slices.Contains(remotes, name) {
			remotes = append(remotes, name)
		}
	}

	own := "branch." + branch + "."
	tracked, target := settings[own+"remote"], strings.TrimPrefix(settings[own+"merge"], "refs/heads/")
	if !slices.Contains(remotes, tracked) {
		tracked, target = "origin", ""
		if len(remotes) == 1 {
			tracked = remotes[0]
		}
	}
	route := Route{
		Remote: tracked, Target: cmp.Or(target, branch),
		PushRemote: cmp.Or(settings[own+"pushremote"], settings["remote.pushdefault"], tracked),
	}
	// `gh repo set-default` and `gh repo clone` mark the remote that pull requests go to.
	for _, name := range remotes {
		if settings["remote."+name+".gh-resolved"] == "base" {
			route.Remote = name
		}
	}
	for _, name := range []string{route.Remote, route.PushRemote} {
		if !slices.Contains(remotes, name) {
			return Route{}, fault.Input("remote", "there is no remote named %s: add one with `git remote add`", name)
		}
	}
	return route, nil
}

// URLs returns the address of a remote for fetching, or else for pushing: as it is written, and as git rewrites it.
func (r *Repo) URLs(ctx context.Context, remote string, push bool) (written, used string, err error) {
	args := []string{"remote", "get-url"}
	if push {
		args = append(args, "--push")
		if written, err = r.Config(ctx, "remote."+remote+".pushurl"); err != nil {
			return "", "", err
		}
	}
	if written == "" {
		if written, err = r.Config(ctx, "remote."+remote+".url"); err != nil {
			return "", "", err
		}
	}
	if written == "" {
		return "", "", fault.Input("remote", "there is no remote named %s: add one with `git remote add`", remote)
	}
	used, err = r.Line(ctx, append(args, "--", remote)...)
	return written, used, err
}

// Unattended returns a copy of r whose commands fail where SSH would wait for an answer.
func (r *Repo) Unattended() *Repo {
	return r.WithEnv("SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force", "GCM_INTERACTIVE=never")
}

// FetchBranch brings a branch of a remote into the clone and returns its commit, or "" if there is no such branch.
// With pushed, it is the branch where the remote is pushed to, which may be another repository.
func (r *Repo) FetchBranch(ctx context.Context, remote, branch string, pushed bool) (string, error) {
	_, fetchURL, err := r.URLs(ctx, remote, false)
	if err != nil {
		return "", err
	}
	source, ref := remote, "refs/heads/"+branch
	if _, url, err := r.URLs(ctx, remote, pushed); err != nil {
		return "", err
	} else if url != fetchURL {
		source = url
	}
	m := &Remote{Name: remote, repo: r}
	listed, err := m.run(ctx, "ls-remote", "--", source, ref)
	if err != nil || !strings.Contains(string(listed), "\t"+ref+"\n") {
		return "", err
	}
	known, err := r.Resolve(ctx, m.Tracking(ref))
	if err != nil || strings.Contains(string(listed), known+"\t"+ref+"\n") && known != "" {
		return known, err
	}
	_, err = m.run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
		"--", source, "+"+ref+":"+m.Tracking(ref))
	if err != nil {
		return "", err
	}
	return r.Resolve(ctx, m.Tracking(ref))
}
