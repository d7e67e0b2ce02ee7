package gemini

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
)

// settings is the part of settings.json that a run has: the user's choice of
// login, model and privacy, and what [makeHome] sets.
type settings struct {
	Model        json.RawMessage `json:"model,omitempty"`
	ModelConfigs json.RawMessage `json:"modelConfigs,omitempty"`
	Privacy      json.RawMessage `json:"privacy,omitempty"`
	Telemetry    json.RawMessage `json:"telemetry,omitempty"`
	Billing      json.RawMessage `json:"billing,omitempty"`
	Security     struct {
		Auth struct {
			SelectedType string `json:"selectedType,omitempty"`
			UseExternal  bool   `json:"useExternal,omitempty"`
		} `json:"auth"`
		FolderTrust struct {
			Enabled bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
	General struct {
		EnableAutoUpdate bool `json:"enableAutoUpdate"`
		MaxAttempts      int  `json:"maxAttempts"`
	} `json:"general"`
	Advanced struct {
		IgnoreLocalEnv bool `json:"ignoreLocalEnv"`
	} `json:"advanced"`
}

// The methods of logging in that dojo tells apart.
const byKey, byAccount, byVertex = "gemini-api-key", "oauth-personal", "vertex-ai"

// method returns how Gemini CLI logs in. The one chosen in the settings outranks the environment.
func (s settings) method(env []string) string {
	switch {
	case s.Security.Auth.SelectedType != "":
		return s.Security.Auth.SelectedType
	case proc.Getenv(env, "GOOGLE_GENAI_USE_GCA") == "true":
		return byAccount
	case proc.Getenv(env, "GOOGLE_GENAI_USE_VERTEXAI") == "true":
		return byVertex
	}
	return byKey
}

// savedKeys is where Gemini CLI keeps a key on a machine with no keychain.
const savedKeys = ".gemini/gemini-credentials.json"

var stringOrComment = lazy.New(`("(?:\\.|[^"\\])*")|//.*|/\*(?s:.*?)\*/`)

func userHome(env []string) string {
	return cmp.Or(proc.Getenv(env, "GEMINI_CLI_HOME"), proc.Getenv(env, "HOME"), "/")
}

func readSettings(env []string) (s settings, _ error) {
	path := filepath.Join(userHome(env), ".gemini/settings.json")
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(stringOrComment.ReplaceAll(text, []byte("$1")), &s)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, fmt.Errorf("correct %s: %w", path, err)
	}
	return s, nil
}

// hasSavedKey cannot see a key that is only in the system's keychain.
func hasSavedKey(env []string) bool {
	return proc.Getenv(savedVariables(env), "GEMINI_API_KEY") != "" || exists(filepath.Join(userHome(env), savedKeys))
}

// makeHome gives a run a GEMINI_CLI_HOME of its own under Scratch, with links to the user's login files.
//
// Only an untrusted folder has its hooks, settings and MCP servers ignored, and
// Gemini CLI refuses to run headless in one unless the user's settings turn the
// question of trust off. No flag does that, or keeps out the checkout's .env.
func makeHome(req agent.Request) (home string, _ error) {
	const name = "gemini"
	s, err := readSettings(req.Env)
	if err != nil {
		return "", err
	}
	s.Security.FolderTrust.Enabled, s.Advanced.IgnoreLocalEnv = false, true
	s.General.EnableAutoUpdate, s.General.MaxAttempts = false, 4
	// Given a gateway and no method, Gemini CLI chooses one that it then refuses.
	hasGateway := proc.Getenv(req.Env, "GOOGLE_GEMINI_BASE_URL") != ""
	if hasGateway && s.method(req.Env) == byKey {
		s.Security.Auth.SelectedType = byKey
	}
	text, err := json.Marshal(s)
	if err != nil {
		return "", err
	}
	if _, err := req.Put(name+"/.gemini/settings.json", text); err != nil {
		return "", err
	}

	root, err := os.OpenRoot(req.Scratch)
	if err != nil {
		return "", err
	}
	for _, login := range loginFiles() {
		link, target := filepath.Join(name, login), filepath.Join(userHome(req.Env), login)
		if exists(target) {
			err = errors.Join(err, root.RemoveAll(link), root.Symlink(target, link))
		}
	}
	return filepath.Join(req.Scratch, name), errors.Join(err, root.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func loginFiles() []string {
	return []string{".gemini/oauth_creds.json", ".gemini/google_accounts.json", savedKeys}
}
