package proc

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// shortestSecret keeps values such as "true" from being masked in every sentence.
const shortestSecret = 8

var (
	secretName   = lazy.New(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_|\d|$)|(^|_)(PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|HEADERS)(_|$)|_PWD$`)
	locationName = lazy.New(`_(FILE|PATH|DIR|SOCK|CREDENTIALS)$`)
)

// WithoutSecrets returns env without what lets a command spend on a model or
// reach dojo's database. Other secrets stay, since a build may need them.
func WithoutSecrets(env []string) []string {
	patterns := []string{"DOJO_DATABASE_URL", "AWS_BEARER_TOKEN_BEDROCK", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"}
	for _, provider := range []string{
		"ANTHROPIC", "CLAUDE", "OPENAI", "AZURE_OPENAI", "CODEX", "GEMINI", "GOOGLE_GENERATIVE_AI", "DEEPSEEK",
		"OPENROUTER", "MISTRAL", "GROQ", "XAI", "COHERE", "TOGETHER", "FIREWORKS", "PERPLEXITY", "MOONSHOT",
	} {
		patterns = append(patterns, provider+"_*KEY", provider+"_*TOKEN", provider+"_*HEADERS")
	}
	return Without(env, patterns...)
}

// A Masker hides secrets in text. The zero Masker knows none.
type Masker struct{ replacer *strings.Replacer }

// NewMasker takes as secrets the values of the variables whose names look
// secret, and the password of any value that is a URL.
func NewMasker(env []string) Masker {
	var secrets []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if u, err := url.Parse(value); err == nil {
			password, _ := u.User.Password()
			_, escaped, _ := strings.Cut(u.User.String(), ":")
			secrets = append(secrets, password, escaped)
		}
		if secretName.MatchString(name) && !isPublic(name, value) {
			// A secret also shows inside JSON strings, and a line at a time.
			quoted := strconv.Quote(value)
			secrets = append(secrets, value, quoted[1:len(quoted)-1])
			secrets = append(secrets, strings.Split(value, "\n")...)
		}
	}
	// The longest goes first, or one that begins it would leave the rest showing.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			pairs = append(pairs, secret, Masked)
		}
	}
	return Masker{strings.NewReplacer(pairs...)}
}

// isPublic reports whether a variable only says where a secret is, or names a setting.
func isPublic(name, value string) bool {
	return strings.HasPrefix(name, "GIT_CONFIG_KEY_") || locationName.MatchString(name) && filepath.IsAbs(value)
}

// Mask replaces each secret in s with [Masked].
func (m Masker) Mask(s string) string {
	if m.replacer == nil {
		return s
	}
	return m.replacer.Replace(s)
}
