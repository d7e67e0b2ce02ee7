package secret

import (
	"strings"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// Variables returns what a .env file sets, as entries of an environment. It passes
// over a line that it cannot read, and takes a dollar sign for itself.
func Variables(saved string) (env []string) {
	text := plaintext.Normalize(saved)
	read := 0
	for _, at := range assignment.FindAllStringSubmatchIndex(text, -1) {
		inValue, commented := at[0] < read, strings.ContainsAny(text[at[0]:at[2]+1], "#;")
		if inValue || commented {
			continue
		}
		written := writtenValue(text[at[1]:])
		read = at[1] + len(written)
		if strings.HasPrefix(written, "#") {
			written = ""
		}
		if value, ok := parse(written, "$"); ok {
			env = append(env, text[at[2]:at[3]]+"="+value)
		}
	}
	return env
}
