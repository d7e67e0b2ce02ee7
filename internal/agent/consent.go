package agent

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/fault"
)

// An Asker puts a question to the user that takes a yes or a no.
type Asker func(question string) (agreed bool, err error)

// Consent remembers on which agent CLIs the user lets dojo spend, and whether they may run unconfined.
type Consent struct {
	// Dir holds a file for each thing that the user was asked about.
	Dir string
	// Ask is nil if nobody is there to answer.
	Ask Asker
	// Unconfined, if set, says why files cannot be confined on this machine, or returns "" if they can.
	Unconfined func() string
}

func (c Consent) toSpend(p Provider) (bool, error) {
	question := fmt.Sprintf("Let dojo use %s, for tasks and for thinking, now and later? It bills to %s.", p.Name, p.Billing)
	return c.given(p.Name, question)
}

// has reports whether the user has let dojo spend on an agent, without asking them.
func (c Consent) has(name string) bool {
	c.Ask = nil
	agreed, _ := c.given(name, "") // only asking can fail
	return agreed
}

// RequireConfinement returns an error if agents cannot be confined, unless the user lets them run all the same.
func (c Consent) RequireConfinement() error {
	if c.Unconfined == nil || c.Unconfined() == "" {
		return nil
	}
	problem := "dojo cannot confine an agent on this machine (" + c.Unconfined() + "), so it could read and change any file of yours"
	// No agent can have this name.
	agreed, err := c.given("+unconfined", problem+". Run agents all the same, now and later?")
	if err != nil || agreed {
		return err
	}
	return fault.Input("unconfined", "%s. To allow that, set `confine = false` under [work] in your own config.toml", problem)
}

// given asks a question once, and remembers the answer either way.
func (c Consent) given(name, question string) (bool, error) {
	const yes, no = "yes\n", "no\n"
	file := filepath.Join(c.Dir, name)
	if answer, err := os.ReadFile(file); err == nil || c.Ask == nil {
		return string(answer) == yes, nil
	}

	agreed, err := c.Ask(question)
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
