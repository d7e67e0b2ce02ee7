package sandbox

import "github.com/dojo/dojo/internal/sys/lazy"

// secretKey matches the end of the name of a setting that holds a login.
const secretKey = `(?:token|pass(?:w(?:or)?d|phrase|\b)|secret|credential|auth(?:[^o\s=:][\w-]*)?\b|` +
	`extraheader|[_.-]key|(?:api|signing|access)key)[\w.-]*`

var (
	userInURL     = lazy.New(`(https?://)[^/\s"']*@|([\s=])[\w.%-]+:[^\s@/:"']+@`)
	secretQuoted  = lazy.New(`(?i)(` + secretKey + `["']?[ \t]*[=: ][ \t]*)(?:"[^"\n]*"|'[^'\n]*')`)
	secretLine    = lazy.New(`(?im)^([ \t#;]*[^\s=<]*?` + secretKey + `(?:[ \t]*[=:][ \t]*|[ \t]+))[^"'\s=:].*`)
	secretOption  = lazy.New(`(?i)(` + secretKey + `=)[^\s"';]+`)
	secretElement = lazy.New(`(?is)(<(?:password|passphrase|privateKey|value|[\w.-]*(?:token|secret|password)[\w.-]*)>)[^<]*`)
)

// Redact returns a tool's settings without the logins in them. It knows INI, TOML, YAML, XML, Java's properties and NAME=value.
func Redact(settings []byte) []byte {
	settings = userInURL.ReplaceAll(settings, []byte("$1$2"))
	settings = secretQuoted.ReplaceAll(settings, []byte(`$1""`))
	for _, rest := range []*lazy.Regexp{secretLine, secretOption, secretElement} {
		settings = rest.ReplaceAll(settings, []byte("$1"))
	}
	return settings
}
