package gemini

import (
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/proc"
)

// variables matches those that choose Gemini CLI's login, gateway and model.
func variables() []string {
	return []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_GENAI_*", "GOOGLE_*_BASE_URL", "GOOGLE_CLOUD_*", "CODE_ASSIST_*"}
}

// savedVariables returns those in the user's .env that are for Gemini CLI, since one in the home folder may hold
// any secret. dojo passes them on itself: in a folder that it distrusts, Gemini CLI reads only the key from there.
func savedVariables(env []string) []string {
	file := filepath.Join(userHome(env), ".gemini/.env")
	if !exists(file) {
		file = filepath.Join(userHome(env), ".env")
	}
	return proc.Without(agent.SavedIn(file, append(variables(), "GOOGLE_APPLICATION_CREDENTIALS")...), "GEMINI_CLI_HOME")
}

// Needs opens the user's login files, which Gemini CLI renews in place.
func (adapter) Needs(env []string) agent.Needs {
	n := agent.Needs{Env: variables(), Saved: savedVariables(env)}
	env = slices.Concat(n.Saved, env)
	n.Write = toolchain.Under(userHome(env), loginFiles()...)
	n.Hosts = agent.Endpoints(env, "GOOGLE_*_BASE_URL", "CODE_ASSIST_ENDPOINT")
	user, _ := readSettings(env) // the run will say what is wrong with them
	switch method := user.method(env); {
	case method == byVertex:
		return agent.WithVertex(n, env, proc.Getenv(env, "GOOGLE_CLOUD_LOCATION"))
	case method != byKey:
		n.Hosts = append(n.Hosts, "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com")
	case len(n.Hosts) == 0:
		n.Hosts = []string{"generativelanguage.googleapis.com"}
	}
	return n
}
