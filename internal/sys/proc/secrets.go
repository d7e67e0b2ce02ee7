package proc

import (
	"encoding/base64"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// ShortestSecret keeps values such as "true" from being masked in every sentence.
const ShortestSecret = 8

var (
	secretName = lazy.New(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_|\d|$)|` +
		`(^|_)(PASS|PAT|AUTH|AUTHORIZATION|COOKIE|DSN|HEADERS)(_|$)|_PWD$`)
	locationName = lazy.New(`_(FILE|PATH|DIR|SOCK|CREDENTIALS)$`)

	writtenPassword = lazy.New(`//[^:/]*:([^/]*)@`)
	pemBoundary     = lazy.New(`^-----[A-Z0-9 ]+-----\s*$`)
)

// WithoutForgeTokens returns env without the logins to GitHub, Gitea and Forgejo.
func WithoutForgeTokens(env []string) []string {
	return Without(env, "GH_*TOKEN", "GITHUB_*TOKEN", "GITEA_*TOKEN", "FORGEJO_*TOKEN")
}

// WithoutSecrets returns env without what lets a command spend on a model, act on a forge or
// reach dojo's database. Other secrets stay, since a build may need them.
func WithoutSecrets(env []string) []string {
	patterns := []string{"DOJO_DATABASE_URL", "AWS_BEARER_TOKEN_BEDROCK", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"}
	for _, provider := range []string{
		"ANTHROPIC", "CLAUDE", "OPENAI", "AZURE_OPENAI", "CODEX", "GEMINI", "GOOGLE_GENERATIVE_AI", "DEEPSEEK",
		"OPENROUTER", "MISTRAL", "GROQ", "XAI", "COHERE", "TOGETHER", "FIREWORKS", "PERPLEXITY", "MOONSHOT",
	} {
		patterns = append(patterns, provider+"_*KEY", provider+"_*TOKEN", provider+"_*HEADERS")
	}
	return Without(WithoutForgeTokens(env), patterns...)
}

// NamesSecret reports whether the name of a variable or a setting says that its value is a secret.
// One that only says where a secret is does not.
func NamesSecret(name, value string) bool {
	isLocation := locationName.MatchString(name) && filepath.IsAbs(value)
	return secretName.MatchString(name) && !isLocation && !strings.HasPrefix(name, "GIT_CONFIG_KEY_")
}

// Passwords returns those in a URL, as they are meant and as they are written. Any other text has none.
func Passwords(address string) (passwords []string) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme == "" {
		return nil
	}
	password, _ := u.User.Password()
	// One that only repeats the rest, as in postgres://postgres:postgres@localhost, is a common word and hides nothing.
	isDefault := slices.Contains([]string{"", "password", u.Scheme, u.User.Username()}, password)
	switch {
	case isDefault:
	case len(password) < ShortestSecret:
		passwords = append(passwords, u.User.String()+"@") // alone it could not be told from other text
	default:
		_, escaped, _ := strings.Cut(u.User.String(), ":")
		passwords = append(passwords, password, escaped)
		if written := writtenPassword.FindStringSubmatch(address); written != nil {
			passwords = append(passwords, written[1])
		}
	}
	for name, values := range u.Query() {
		if secretName.MatchString(name) {
			passwords = append(passwords, values...)
		}
	}
	return passwords
}

// A Masker hides secrets in text, and finds them in streams. The zero Masker knows none.
type Masker struct {
	// secrets maps each spelling to the secret that it spells.
	secrets map[string]string
	spared  map[string]bool
	// lengths maps the first [ShortestSecret] bytes of spellings to their lengths.
	lengths map[string][]int
	// begins marks the first two bytes of each spelling. It rules out most places in a text at once, however many secrets there are.
	begins  *[256][256]bool
	longest int
}

// NewMasker takes as secrets the values of the variables whose names look
// secret, the password of any value that is a URL, and some more.
func NewMasker(env []string, more ...string) Masker {
	secrets := slices.Clone(more)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		secrets = append(secrets, Passwords(value)...)
		if NamesSecret(name, value) {
			secrets = append(secrets, value)
			secrets = append(secrets, strings.Split(value, "\n")...) // it also shows a line at a time
		}
	}
	m := Masker{secrets: map[string]string{}, lengths: map[string][]int{}, begins: new([256][256]bool)}
	for _, secret := range secrets {
		if len(secret) >= ShortestSecret && !pemBoundary.MatchString(secret) {
			m.add(secret)
		}
	}
	return m
}

func (m *Masker) add(secret string) {
	for _, spelling := range spellings(secret) {
		if m.secrets[spelling] == "" || spelling == secret {
			m.secrets[spelling] = secret
		}
		if start := spelling[:ShortestSecret]; !slices.Contains(m.lengths[start], len(spelling)) {
			m.lengths[start] = append(m.lengths[start], len(spelling))
		}
		m.begins[spelling[0]][spelling[1]] = true
		m.longest = max(m.longest, len(spelling))
	}
}

// spellings returns a secret as it is, and as it shows in a JSON string, a URL, base64 and UTF-16.
func spellings(secret string) []string {
	all := append(inBase64(secret), secret)
	if !utf8.ValidString(secret) {
		return all
	}
	quoted := strconv.Quote(secret)
	wide := strings.Join(strings.Split(secret, ""), "\x00")
	return append(all, quoted[1:len(quoted)-1], url.QueryEscape(secret), wide)
}

// inBase64 returns a secret as it shows at each of the three places in a group of base64. The characters
// at either end that also depend on its neighbours are left off. What remains is longer than the secret.
func inBase64(secret string) (encodings []string) {
	const byteBits, characterBits = 8, 6
	for before := range 3 {
		encoded := base64.StdEncoding.EncodeToString(append(make([]byte, before), secret...))
		first := (before*byteBits + characterBits - 1) / characterBits
		end := (before + len(secret)) * byteBits / characterBits
		encodings = append(encodings, encoded[first:end])
	}
	return encodings
}

// Sparing returns a masker that leaves some secrets showing. [Masker.Scan] still finds them.
func (m Masker) Sparing(secrets map[string]bool) Masker {
	m.spared = secrets
	return m
}

// Empty reports whether it knows no secret.
func (m Masker) Empty() bool { return len(m.secrets) == 0 }

// search calls found for each place in a text that spells a secret, in the order of their starts. They may overlap.
func (m Masker) search(text string, found func(secret string, start, end int)) {
	if m.Empty() {
		return
	}
	for i := 0; i+ShortestSecret <= len(text); i++ {
		if !m.begins[text[i]][text[i+1]] {
			continue
		}
		for _, n := range m.lengths[text[i:i+ShortestSecret]] {
			if i+n <= len(text) && m.secrets[text[i:i+n]] != "" {
				found(m.secrets[text[i:i+n]], i, i+n)
			}
		}
	}
}

// Mask replaces each secret in s with [Masked]. Secrets that overlap become one.
func (m Masker) Mask(s string) string {
	var masked strings.Builder
	done := 0
	m.search(s, func(secret string, start, end int) {
		if m.spared[secret] {
			return
		}
		if start >= done {
			masked.WriteString(s[done:start] + Masked)
		}
		done = max(done, end)
	})
	return masked.String() + s[done:]
}

// Scan reads a stream of any size and content, and returns the first line on which each secret shows.
func (m Masker) Scan(r io.Reader) (map[string]int, error) {
	const step = 1 << 20
	lines := map[string]int{}
	text, firstLine := "", 1
	for {
		more, err := io.ReadAll(io.LimitReader(r, step))
		if err != nil || len(more) == 0 {
			return lines, err
		}
		text += string(more)
		m.search(text, func(secret string, start, _ int) {
			if lines[secret] == 0 {
				lines[secret] = firstLine + strings.Count(text[:start], "\n")
			}
		})
		// The end is kept, since a secret may begin in it.
		done := max(0, len(text)-m.longest)
		firstLine += strings.Count(text[:done], "\n")
		text = text[done:]
	}
}
