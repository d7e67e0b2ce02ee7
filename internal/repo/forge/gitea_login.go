package forge

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// probeTimeout is how long a host has to say whether it is a Gitea.
const probeTimeout = 10 * time.Second

// authorized is an [http.RoundTripper] that gives a login to one site, and not to where that redirects.
type authorized struct {
	site *url.URL
	// header is the value of Authorization, or "".
	header string
}

// RoundTrip implements [http.RoundTripper].
func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "dojo")
	if a.header != "" && request.URL.Scheme == a.site.Scheme && request.URL.Host == a.site.Host {
		request.Header.Set("Authorization", a.header)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (f *Finder) giteaClient(a Address, authorization string) (*client, error) {
	site, err := url.Parse(a.Site)
	return &client{
		http: &http.Client{Transport: authorized{site, authorization}},
		root: a.Site + giteaAPI, paging: byNumber, cache: f.cache,
		loginFix: "The token needs to write repositories and issues",
	}, err
}

// isGitea asks a remote's host for its version, as only Gitea and Forgejo give it.
func (f *Finder) isGitea(ctx context.Context, a Address) (bool, error) {
	ask := func(authorization string) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		api, err := f.giteaClient(a, authorization)
		if err != nil {
			return false, err
		}
		answer, err := api.exchange(ctx, http.MethodGet, api.address("/version", nil), nil, nil)
		if err != nil {
			return false, err
		}
		about, _ := decode[map[string]string](api, answer.Body) // another forge may send a page
		return about["version"] != "", nil
	}
	found, err := ask("")
	if hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden) { // a site may hide even that
		if login := f.gitLogin(ctx, a); login != "" {
			found, err = ask(login)
		}
	}
	// A host that is reached by SSH need have no site. One that does not answer on the web may be a Gitea that is down.
	mayHaveNoSite := a.ssh && ctx.Err() == nil
	if isRefusal(err) || mayHaveNoSite {
		return found, nil
	}
	return found, err
}

func (f *Finder) openGitea(ctx context.Context, a Address) (*Forge, error) {
	var authorization string
	// A variable is not tied to a host, so its token goes only where the settings say.
	settings, named := f.settings[a.Host]
	if token := proc.Getenv(f.repo.Env(), settings.TokenVariable()); named && token != "" {
		authorization = "token " + strings.TrimSpace(token)
	} else if authorization = f.gitLogin(ctx, a); authorization == "" {
		advice := fmt.Sprintf("set %s", settings.TokenVariable())
		if !named {
			advice += fmt.Sprintf(", and add `[forges.%q]` with `kind = \"gitea\"` to your own config.toml", a.Host)
		}
		return nil, fault.Input("forge", "dojo has no login for %s: make a token at %[1]s/user/settings/applications "+
			"that can write repositories and issues. Then %s; or give it to git's credential helper", a.Site, advice)
	}
	api, err := f.giteaClient(a, authorization)
	return &Forge{Address: a, api: api, dialect: gitea{}, writers: map[string]bool{}}, err
}

// gitLogin returns, as a value of Authorization, the login that git itself would send to a repository's site. It asks nobody.
func (f *Finder) gitLogin(ctx context.Context, a Address) string {
	user := a.login.Username()
	password, _ := a.login.Password()
	if password == "" {
		page, err := url.Parse(a.Page() + ".git")
		if err != nil {
			return ""
		}
		page.User = a.login
		quiet := f.repo.WithEnv("GIT_ASKPASS=false", "GCM_INTERACTIVE=never").WithConfig("credential.interactive=false")
		answer, _ := quiet.Feed(ctx, []byte("url="+page.String()+"\n"), "credential", "fill") // it fails if git has none
		for line := range strings.Lines(string(answer)) {
			switch key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "="); key {
			case "username":
				user = value
			case "password":
				password = value
			}
		}
	}
	// A token may stand in the place of the user's name.
	if user+password == "" {
		return ""
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}
