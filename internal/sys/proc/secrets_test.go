package proc_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/proc"
)

func TestWithoutSecretsKeepsWhatABuildNeeds(t *testing.T) {
	kept := []string{"PATH=/bin", "NPM_TOKEN=x", "OPENAI_BASE_URL=x"}
	env := append([]string{
		"ANTHROPIC_API_KEY=x", "ANTHROPIC_AUTH_TOKEN=x", "CLAUDE_CODE_OAUTH_TOKEN=x", "OPENAI_API_KEY=x",
		"CODEX_API_KEY=x", "GEMINI_API_KEY=x", "GOOGLE_API_KEY=x", "DEEPSEEK_API_KEY=x", "DOJO_DATABASE_URL=x",
	}, kept...)
	if got := proc.WithoutSecrets(env); !slices.Equal(got, kept) {
		t.Errorf("got %q", got)
	}
}

func TestMasker(t *testing.T) {
	m := proc.NewMasker([]string{
		"API_KEY=sk-12345678", "OTHER_TOKEN=sk-12345678-longer", `PGPASSWORD=say "friend"`,
		"DATABASE_URL=postgres://me:hunter%402024@db/x", "TLS_KEY=first-line\nsecond-line",
		"USE_AUTH=true", "GIT_AUTHOR_NAME=Ada Lovelace", "SSH_AUTH_SOCK=/run/agent.sock", "PWD=/home/ada/code",
		"GIT_CONFIG_KEY_0=core.hooksPath", "KEYBOARD=dvorak-left",
	})
	const public = "true Ada Lovelace /run/agent.sock /home/ada/code core.hooksPath dvorak-left"
	for text, want := range map[string]string{
		"a sk-12345678 b sk-12345678-longer": "a [masked] b [masked]",
		`{"p":"say \"friend\""}`:             `{"p":"[masked]"}`,
		"me:hunter%402024@db hunter@2024":    "me:[masked]@db [masked]",
		"2: second-line":                     "2: [masked]",
		public:                               public,
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskerKnowsThePasswordsInURLs(t *testing.T) {
	m := proc.NewMasker([]string{
		"A=postgres://db/x?password=dummy-in-query", "B=redis://me:short@db", "C=postgres://postgres:postgres@db/x",
	})
	if got := m.Mask("dummy-in-query redis://me:short@db short postgres"); got != "[masked] redis://[masked]db short postgres" {
		t.Errorf("got %q", got)
	}
}

func TestScanFindsASecretWhereverItIsCut(t *testing.T) {
	const secret = "dummy/value1"
	m := proc.NewMasker(nil, secret).Sparing(map[string]bool{secret: true})
	for _, spelling := range []string{secret, "dummy%2Fvalue1", "ZHVtbXkvdmFsdWUx"} {
		for before := 1<<20 - 20; before <= 1<<20; before += 5 {
			lines, err := m.Scan(strings.NewReader(strings.Repeat("\n", before) + spelling + "\x00\n" + spelling))
			if err != nil || len(lines) != 1 || lines[secret] != before+1 {
				t.Errorf("%s after %d lines: got %v, %v", spelling, before, lines, err)
			}
		}
	}
	if m.Mask(secret) != secret {
		t.Error("a spared secret is masked")
	}
}

func TestScanFindsASecretAnywhereInBase64(t *testing.T) {
	for _, secret := range []string{"dummy-01", "dummy-012", "dummy-0123"} {
		m := proc.NewMasker(nil, secret)
		for _, before := range []string{"", "A=", "me:", "KEY="} {
			for value, want := range map[string]int{secret: 1, secret + "\nB=1": 1, "X" + secret[1:]: 0} {
				lines, err := m.Scan(strings.NewReader(base64.StdEncoding.EncodeToString([]byte(before + value))))
				if err != nil || lines[secret] != want {
					t.Errorf("%s in %q: got %v, %v", secret, before+value, lines, err)
				}
			}
		}
	}
}
