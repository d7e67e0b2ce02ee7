package agent

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// An Asker asks the user whether dojo may spend on an agent CLI that it has found.
type Asker func(Provider) (agreed bool, err error)

// Consent remembers on which agent CLIs the user lets dojo spend.
type Consent struct {
	// Dir holds a file for each CLI that the user was asked about.
	Dir string
	// Ask is nil if nobody is there to answer.
	Ask Asker
}

// given asks once about each CLI, and remembers the answer either way.
func (c Consent) given(p Provider) (bool, error) {
	const yes, no = "yes\n", "no\n"
	file := filepath.Join(c.Dir, p.Name)
	if answer, err := os.ReadFile(file); err == nil || c.Ask == nil {
		return string(answer) == yes, nil
	}

	agreed, err := c.Ask(p)
	if err != nil {
		return false, err
	}
	answer := no
	if agreed {
		answer = yes
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return false, err
	}
	return agreed, renameio.WriteFile(file, []byte(answer), 0o600)
}
