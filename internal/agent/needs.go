package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/secret"
)

// Needs are what a CLI needs in a sandbox: its login, its settings and its provider.
type Needs struct {
	sandbox.Needs
	// Env matches its variables.
	Env []string
	// Saved are variables that the user keeps in a file of the CLI's. The environment's own outrank them.
	Saved []string
}

// SavedIn returns the variables of a .env file that match some patterns. A user need not have the file.
func SavedIn(file string, patterns ...string) []string {
	text, _ := os.ReadFile(file)
	return proc.Only(secret.Variables(string(text)), patterns...)
}

// Endpoints returns the hosts of the values that are URLs, among the variables that match some patterns.
func Endpoints(env []string, patterns ...string) (hosts []string) {
	for _, entry := range proc.Only(env, patterns...) {
		name, _, _ := strings.Cut(entry, "=")
		// Of two entries with one name, the last counts.
		if value := proc.Getenv(env, name); strings.HasPrefix(value, "http") {
			hosts = append(hosts, toolchain.HostsIn(value)...)
		}
	}
	return hosts
}

// WithVertex adds what a CLI needs to use Google's Vertex AI in a region.
func WithVertex(n Needs, env []string, region string) Needs {
	saved := filepath.Join(proc.Getenv(env, "HOME"), ".config/gcloud/application_default_credentials.json")
	n.Env = append(n.Env, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT")
	n.Read = append(n.Read, cmp.Or(proc.Getenv(env, "GOOGLE_APPLICATION_CREDENTIALS"), saved))
	n.Hosts = append(n.Hosts,
		"aiplatform.googleapis.com", region+"-aiplatform.googleapis.com", "oauth2.googleapis.com", "sts.googleapis.com")
	return n
}

// withNeeds returns the request with all that a CLI needs.
func (r Request) withNeeds(needs Needs) Request {
	r.Env = slices.Concat(needs.Saved, proc.Only(r.UserEnv, needs.Env...), r.Env)
	if r.Policy == nil {
		return r
	}
	policy := *r.Policy
	policy.Needs = policy.With(needs.Needs).With(sandbox.Needs{Write: []string{r.Dir, r.Scratch}})
	if r.Tools != nil {
		policy.Needs = policy.With(sandbox.Needs{Read: []string{r.Tools.Program}, Write: []string{r.Tools.Socket}})
	}
	policy.AnyHost, policy.Traffic = r.Web, &sandbox.Traffic{}
	r.Policy = &policy
	return r
}
