package config

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// The kinds of forge.
const (
	GitHub  = "github"
	Gitea   = "gitea"
	Forgejo = "forgejo"
)

// A Forge says what a remote's host is, where dojo cannot find that out or has no login.
type Forge struct {
	Kind string `toml:"kind"`
	// URL is its site on the web, if the remote does not show that.
	URL string `toml:"url"`
	// TokenEnv names the variable that holds the token of a Gitea or a Forgejo.
	TokenEnv string `toml:"token_env"`
}

// TokenVariable returns the name of the variable that holds the token.
func (f Forge) TokenVariable() string {
	if f.Kind == Forgejo {
		return cmp.Or(f.TokenEnv, "FORGEJO_TOKEN")
	}
	return cmp.Or(f.TokenEnv, "GITEA_TOKEN")
}

var (
	forgeHost = lazy.New(`^[a-z0-9_][a-z0-9_.-]*$`)
	// tokenName matches the names that dojo keeps from all that it starts.
	tokenName = lazy.New(`^(?:GITEA|FORGEJO)_\w*TOKEN$`)
)

func (f Forge) validate(host string) error {
	site, err := url.Parse(f.URL)
	isSite := err == nil && strings.HasPrefix(site.Scheme, "http") && site.Host != "" && site.User == nil
	switch {
	case !forgeHost.MatchString(host):
		return fmt.Errorf(`forges.%q must be a remote's host in lower case, with no port, like forges."git.example.com"`, host)
	case f.Kind != GitHub && f.Kind != Gitea && f.Kind != Forgejo:
		return fmt.Errorf("forges.%q needs a kind: github, gitea or forgejo", host)
	case f.URL != "" && !isSite:
		return fmt.Errorf("forges.%q: url must be its site on the web, with no password, like https://git.example.com", host)
	case f.TokenEnv != "" && f.Kind == GitHub:
		return fmt.Errorf("forges.%q: GitHub takes no token_env, since dojo uses the login of gh", host)
	case !tokenName.MatchString(f.TokenVariable()):
		return fmt.Errorf("forges.%q: token_env must begin with GITEA_ or FORGEJO_ and end in TOKEN, like GITEA_WORK_TOKEN", host)
	}
	return nil
}
