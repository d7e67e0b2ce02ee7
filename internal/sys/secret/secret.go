// Package secret says which values in a file of the user's are to be kept secret.
// Every value is, unless it is plainly not: see [isPlain].
package secret

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/sys/proc"
)

// largestKeyStore is the size up to which a file that is not text is taken for one secret.
const largestKeyStore = 16 << 10

// A setting is a value, and the name that its file gives it.
type setting struct{ name, value string }

// InFile returns the secrets in a file of any format. name has forward slashes.
func InFile(name string, content []byte) []string {
	if text, err := plaintext.Read(bytes.NewReader(content), 2*len(content)); err == nil {
		content = text
	}
	if bytes.IndexByte(content, 0) >= 0 {
		if len(content) > largestKeyStore {
			return nil
		}
		return []string{string(content)}
	}
	text := plaintext.Normalize(string(content))
	settings, ok := readStructured(name, text)
	if !ok {
		settings = readLines(name, text)
	}
	// Tokens also stand in comments, in the middle of values, and in formats that nothing here can read.
	secrets := tokens(text)
	for _, s := range settings {
		secrets = append(secrets, s.secrets()...)
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return len(s) < proc.ShortestSecret })
}

// secrets returns the value if it is a secret, and the parts of it that are secrets alone.
func (s setting) secrets() []string {
	value := strings.TrimSpace(s.value)
	passwords := proc.Passwords(value)
	if !s.namedSecret() && len(passwords) == 0 && isPlain(value) {
		return nil
	}
	secrets := slices.Concat(passwords, []string{value})
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); !isPlain(line) && !isArmour(line) {
			secrets = append(secrets, line)
		}
	}
	for _, field := range connectionField.FindAllStringSubmatch(value, -1) {
		if (setting{field[1], field[2]}).namedSecret() && !isOneWord(field[2]) {
			secrets = append(secrets, field[2])
		}
	}
	return append(secrets, tokens(value)...)
}

// connectionField matches a part of a value like "Server=db;Password=x".
var connectionField = lazy.New(`(\w+)=([^;&\s]+)`)

// namedSecret reports whether its name marks the value as a secret, however plain that looks.
func (s setting) namedSecret() bool {
	name := strings.ToUpper(notInName.ReplaceAllString(s.name, "_"))
	isLocation := strings.Contains(s.value, "/") && isPlain(s.value)
	isReference := reference.ReplaceAllString(s.value, "") == ""
	repeatsName := strings.Contains(name, strings.ToUpper(s.value)) // as in DB_PASSWORD=password
	return proc.NamesSecret("_"+name, s.value) && !isLocation && !isReference && !repeatsName
}

var notInName = lazy.New(`\W`)

// stem returns a file's name without its folder and its extension.
func stem(name string) string {
	base := strings.TrimPrefix(path.Base(name), ".")
	return strings.TrimSuffix(base, path.Ext(base))
}
