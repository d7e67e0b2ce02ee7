package site

import (
	"context"
	"net/url"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// A form is a way of writing a destination.
type form int

const (
	elsewhere form = iota // another host, or a placeholder
	plain                 // a relative or rooted path
	ownURL                // a file on the default branch of this repository, by its full URL
	siteURL               // a URL from the site's base, through a Liquid filter or variable
	pageRef               // a source file, through Hugo's ref or Liquid's link
)

// An address is a destination taken apart. Its fields, in order, spell it again.
type address struct {
	form                             form
	before, path, query, after, frag string // query and frag keep their ? and #
	// fragInside is true if frag comes before after, within the tag.
	fragInside bool
}

func (a address) String() string {
	if a.fragInside {
		return a.before + a.path + a.query + a.frag + a.after
	}
	return a.before + a.path + a.query + a.after + a.frag
}

func (a address) file() string { return unescape(a.path) }

func (a address) id() string {
	id, _, _ := strings.Cut(strings.TrimPrefix(a.frag, "#"), ":~:") // what follows is text to highlight
	return unescape(id)
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

var (
	hugoRef    = lazy.New(`^(\{\{[<%]\s*(?:rel)?ref\s+"?)([^"\s=]+)("?\s*[>%]\}\})(#.*)?$`)
	liquidLink = lazy.New(`^((?:\{\{\s*site\.baseurl\s*\}\}/?)?\{%-?\s*link\s+)([^\s{]+)(\s*-?%\})(#.*)?$`)
	liquidURL  = lazy.New(`^(\{\{\s*['"])([^'"]+)(['"]\s*\|\s*(?:relative|absolute)_url\s*\}\})(#.*)?$`)
	liquidBase = lazy.New(`^(\{\{\s*site\.baseurl\s*\}\})(/.*)()()$`)
	hasScheme  = lazy.New(`^(?:[a-zA-Z][\w+.-]*:|//)`)
	forgeURL   = lazy.New(`^https?://(?:www\.)?(?:([^?#]+?)(?:/-)?/(?:blob|tree|raw)` +
		`|raw\.githubusercontent\.com(/[^/]+/[^/]+))/(?:refs/heads/)?`)
	// placeholder matches what a template or the reader is meant to fill in.
	placeholder = lazy.New(`[{}<>*|"\x60…]|\$[\w(]|%[A-Z_]{3,}%|%[sdv]\b|@[A-Z_]+@|^[~@:!^\[]|\.\.\.` +
		`|(?:^|/)path/to/|(?i:^(?:url|link|href|todo|tbd|x{3,})$)`)
)

func (m *Map) address(ctx context.Context, s *site, dest string) (address, error) {
	a := address{form: plain, path: dest}
	for _, tag := range s.tags {
		if parts := tag.pattern.FindStringSubmatch(dest); parts != nil {
			a = address{form: tag.form, before: parts[1], path: parts[2], after: parts[3], frag: parts[4], fragInside: parts[4] == ""}
			break
		}
	}
	if rest, ok := strings.CutPrefix(dest, "@site/"); ok && s.name == docusaurusName {
		a = address{form: pageRef, before: "@site", path: "/" + rest}
	}
	if hasScheme.MatchString(a.path) {
		prefix, err := m.ownPrefix(ctx, dest)
		if prefix == "" {
			return address{}, err
		}
		a = address{form: ownURL, before: prefix, path: dest[len(prefix):]}
	}
	twoFragments := a.frag != "" && strings.Contains(a.path, "#")
	if twoFragments || placeholder.MatchString(a.path+a.frag) {
		return address{}, nil
	}
	if i := strings.IndexByte(a.path, '#'); i >= 0 {
		a.path, a.frag = a.path[:i], a.path[i:]
	}
	if i := strings.IndexByte(a.path, '?'); i >= 0 {
		a.path, a.query = a.path[:i], a.path[i:]
	}
	return a, nil
}

// A tag is a template construct that holds a destination. Its groups are what
// comes before the path, the path, what comes after, and a fragment.
type tag struct {
	pattern *lazy.Regexp
	form    form
}

// ownPrefix returns the part of a URL that names this repository's default branch, or "".
func (m *Map) ownPrefix(ctx context.Context, dest string) (string, error) {
	if !strings.Contains(dest, "/blob/") && !strings.Contains(dest, "/tree/") && !strings.Contains(dest, "/raw") {
		return "", nil
	}
	parts := forgeURL.FindStringSubmatch(dest)
	if parts == nil {
		return "", nil
	}
	home := parts[1]
	if home == "" {
		home = "github.com" + parts[2]
	}
	remote, err := m.tree.Remote(ctx)
	if !strings.EqualFold(home, remote.Home) {
		return "", err
	}
	for _, branch := range []string{remote.Branch, "HEAD"} {
		if strings.HasPrefix(dest, parts[0]+branch+"/") {
			return parts[0] + branch, nil
		}
	}
	return "", nil
}
