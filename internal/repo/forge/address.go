package forge

import (
	"net/url"
	"strings"
)

// An Address is where a repository is on the network.
type Address struct {
	// Host is a name in lower case, with no port.
	Host string
	// Repository is the last two parts of its path: "owner/name".
	Repository string
	// Site is the forge's own address on the web. For a remote that is reached by SSH, it is a guess.
	Site string

	ssh bool
	// login is what the remote's URL has before its host.
	login *url.Userinfo
}

// ParseAddress reads a remote's URL, in any of the forms that git takes. A local path is no address.
func ParseAddress(remote string) (_ Address, ok bool) {
	before, path, hasColon := strings.Cut(remote, ":")
	isSCP := hasColon && !strings.Contains(before, "/") && !strings.HasPrefix(path, "//") // as in git@host:owner/name
	if isSCP {
		remote = "ssh://" + before + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(remote)
	if err != nil || u.Hostname() == "" || strings.HasPrefix(u.Host, "-") || u.Scheme == "file" {
		return Address{}, false
	}
	parts := strings.Split(strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"), "/")
	if len(parts) < 2 {
		return Address{}, false
	}
	a := Address{Host: strings.ToLower(u.Hostname()), Repository: strings.Join(parts[len(parts)-2:], "/")}
	site := url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.Join(parts[:len(parts)-2], "/")}
	if u.Scheme == "http" || u.Scheme == "https" {
		a.login = u.User
	} else {
		a.ssh = true
		site.Scheme, site.Host = "https", a.Host
	}
	a.Site = site.String()
	return a, true
}

// Page returns the repository's address on the web.
func (a Address) Page() string { return a.Site + "/" + a.Repository }
