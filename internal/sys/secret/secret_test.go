package secret_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dojo/dojo/internal/sys/secret"
)

func TestSecretsAreFoundInAnyForm(t *testing.T) {
	const pem = "-----BEGIN PRIVATE KEY-----\nDUMMY0aB1/cD2eF3gH4iJ5kL6mN7+oP8\nDUMMY9qR0sT1uV2wX3yZ4==\n-----END PRIVATE KEY-----"
	for _, c := range []struct{ name, content, want string }{
		{".env", "\ufeffA=dummy!one\r\nB=x\r\n", "dummy!one"},
		{".env", "\xff\xfeA\x00=\x00d\x00u\x00m\x00m\x00y\x00!\x00o\x00n\x00e\x00", "dummy!one"},
		{".env", "# caf\xe9\nA=dummy!one\n", "dummy!one"},
		{".env", "A=dummy!one # live # really\n", "dummy!one"},
		{".env", "A=dummy!one#two\n", "dummy!one#two"},
		{".env", "  export A = \"dummy! #one\" # ci\n", "dummy! #one"},
		{".env", "A=`dummy!one`\n", "dummy!one"},
		{".env", "A=dummy$ONE!\n", "dummy$ONE!"},
		{".env", `A="dummy\q$ONE"`, `dummy\q$ONE`},
		{".env", `A="dummy\"one!"`, `dummy"one!`},
		{".env", "A=\"never closed\nthis is no assignment!\nB=dummy!one\n", "dummy!one"},
		{".env", "A=\"dummy!one\nB=x\n", "dummy!one"},
		{".env", "A=dummy!one\nA=dummy!two\n", "dummy!one"},
		{".env", "# OLD=dummy!one\nA=x\n", "dummy!one"},
		{".env", "A=\"first\ndummy!one\nlast\"\n", "dummy!one"},
		{".env", "A=\"" + strings.ReplaceAll(pem, "\n", `\n`) + "\"\n", "DUMMY0aB1/cD2eF3gH4iJ5kL6mN7+oP8"},
		{".env", "DB_PASSWORD=sunflower\n", "sunflower"},
		{".env", "PIN_SECRET=12345678\n", "12345678"},
		{".env", "PHRASE=correct horse battery staple\n", "correct horse battery staple"},
		{".env", "HOOK=https://example.com/services/DUMMY0123456789\n", "DUMMY0123456789"},
		{".env", "DB=postgres://u:dummy%21one@localhost/db\n", "dummy!one"},
		{".env", "DB=postgres://u:short@localhost/db\n", "postgres://u:short@localhost/db"},
		{".env", "DB=Server=db;Password=dummy!one;Port=1\n", "dummy!one"},
		{".npmrc", "//example.com/:_authToken=dummy-token\n", "dummy-token"},
		{".netrc", "machine example.com login me password dummy!one\n", "dummy!one"},
		{"a.ini", "[db]\nx = dummy!one ; live\n", "dummy!one"},
		{"a.json", `{"a": [{"b": "dummy\u0021one"}]}`, "dummy!one"},
		{"a.json", "{\n// mine\n\"apiKey\": \"dummy-one\",\n}", "dummy-one"},
		{"a.yml", "a: 1\n---\nb:\n  - >-\n    dummy!one\n", "dummy!one"},
		{"a.yml", "a: <%= [\n\tb: dummy!one\n", "dummy!one"},
		{"a.toml", "[a]\nb = { c = '''dummy!one''' }\n", "dummy!one"},
		{"a.xml", "<server><password>dummy!one</password></server>\n<b/>", "dummy!one"},
		{"a.php", "<?php\nreturn ['password' => 'dummy!one'];\n", "dummy!one"},
		{"id.pem", pem, "DUMMY0aB1/cD2eF3gH4iJ5kL6mN7+oP8"},
		{"keys/deploy", "dummy!one==\n", "dummy!one=="},
		{"keys/db_password.txt", "sunflower\n", "sunflower"},
		{"store.p12", "\x30\x82\x00dummy-store", "\x30\x82\x00dummy-store"},
	} {
		got := secret.InFile(c.name, []byte(c.content))
		if !slices.Contains(got, c.want) || slices.Contains(got, "-----BEGIN PRIVATE KEY-----") {
			t.Errorf("%s with %q: got %q, want %q among them", c.name, c.content, got, c.want)
		}
	}
}

func TestWhatIsPlainIsNoSecret(t *testing.T) {
	for _, line := range []string{
		"A=short!", "DEBUG=true", "LIMIT=104857600", "NODE_ENV=development", "NODE_ENV=development # or test", `NAME="My Little Shop"`,
		"REGION=eu-central-1", "DB=shop_development", "TZ=America/Los_Angeles", "MODEL=gpt-4o-mini", "VERSION=10.12.1-beta",
		"URL=http://localhost:3000/api/v1", "REDIS=redis://127.0.0.1:6379/0", "DB=postgresql://shop@localhost/shop_test",
		"API=https://api.example.com/v2", "FROM=noreply@example.com", "DIR=./data/uploads", "HOSTS=localhost,0.0.0.0,[::1]",
		"KEY_FILE=certs/server.pem", "TOKEN_URL=https://example.com/oauth/token", "API_KEY=${OTHER_API_KEY}", "API_KEY= # fill this in",
		"URL=http://${HOST}:${PORT}/api", "# Settings for the shop, which are not committed", "[development]",
		"DB=postgres://postgres:postgres@localhost/db", "DB_PASSWORD=password",
		"client = make_client(settings)\nname = getSha256Digest\n",
	} {
		if got := secret.InFile(".env", []byte(line+"\n")); len(got) > 0 {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestNoLineHidesTheNext(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.StringOfN(rapid.RuneFrom([]rune("Aa1 =:#$\\\"'`{}\n\r\t")), 0, 30, -1).Draw(t, "before")
		if got := secret.InFile(".env", []byte(before+"\nB=dummy!one\n")); !slices.Contains(got, "dummy!one") {
			t.Fatalf("got %q", got)
		}
	})
}
