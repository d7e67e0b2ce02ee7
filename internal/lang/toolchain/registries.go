package toolchain

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

var (
	comment = lazy.New(`(?m)^\s*[#;].*|<!--(?s:.*?)-->|\b(?:xmlns\S*|schemaLocation)\s*=\s*"[^"]*"`)
	// registryLine matches a line whose URLs or paths are places to get packages from.
	registryLine = lazy.New(`(?i)registr|index|mirror|GOPROXY|GOSUMDB|find.links|^\s*(?:<url>|url\s*=|https?://)|<(?:mirror|repository)>`)
	privateHosts = lazy.New(`(?m)^GO(?:PRIVATE|NOPROXY)=(.*)`)
	anyURL       = lazy.New(`\b(?:https?|file)://[^\s"'<>,|]+`)
	anyPath      = lazy.New(`(?:^|[\s="'])(/[^\s"'/][^\s"']*)`)
	authority    = lazy.New(`(?im)^\s*(?:cafile|cainfo|cert|httpsCaFilePath)\b.*`)
)

// registriesIn returns the hosts and folders that a tool's settings have it get packages from, and the certificates that it trusts.
func registriesIn(settings []byte) (n sandbox.Needs) {
	for line := range strings.Lines(comment.ReplaceAllString(string(settings), "")) {
		if match := privateHosts.FindStringSubmatch(line); match != nil {
			for pattern := range strings.SplitSeq(strings.TrimSpace(match[1]), ",") {
				host, _, _ := strings.Cut(pattern, "/")
				n.Hosts = append(n.Hosts, host)
			}
		}
		if !registryLine.MatchString(line) && !authority.MatchString(line) {
			continue
		}
		for _, address := range anyURL.FindAllString(line, -1) {
			if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
				n.Read = append(n.Read, u.Path)
			} else if host := sandbox.HostOf(address); host != "" {
				n.Hosts = append(n.Hosts, host)
			}
		}
		for _, match := range anyPath.FindAllStringSubmatch(line, -1) {
			n.Read = append(n.Read, filepath.Clean(match[1]))
		}
	}
	return n
}

// HostsIn returns the hosts of the URLs in a text.
func HostsIn(text string) (hosts []string) {
	for _, address := range anyURL.FindAllString(text, -1) {
		if host := sandbox.HostOf(address); host != "" {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// Registries returns the hosts that a repository's own settings have its tools get packages from.
func (s Set) Registries(ctx context.Context, t *tree.Tree) (hosts []string, err error) {
	patterns := s.All(func(t Toolchain) []string { return t.RegistrySettings })
	for _, f := range t.Files() {
		if !tree.Match(patterns, f.Path) {
			continue
		}
		content, err := t.Read(ctx, f.Path)
		if err != nil && !tree.Unreadable(err) {
			return nil, err
		}
		hosts = append(hosts, registriesIn(content).Hosts...)
	}
	return hosts, nil
}

// AskRegistries returns the scripts of the toolchains that a repository uses.
func (s Set) AskRegistries(t *tree.Tree) (scripts []string) {
	for _, chain := range s {
		isManifest := func(f tree.File) bool { return tree.Match(chain.Manifests, f.Path) && !tree.IsFixture(f.Path) }
		if slices.ContainsFunc(t.Files(), isManifest) {
			scripts = append(scripts, chain.AskRegistries)
		}
	}
	return scripts
}
