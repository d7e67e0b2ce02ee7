// Package command makes an agent of any program that reads a prompt on its
// standard input and edits the files of its working directory.
package command

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

type adapter struct {
	name string
	argv []string
}

// New returns the adapter for an [agents.NAME] table.
func New(name string, argv []string) agent.Adapter { return adapter{name, argv} }

func (a adapter) Name() string    { return a.name }
func (adapter) ReportsCost() bool { return false }

// Probe counts a program that exists as logged in, since there is no way to ask it.
func (a adapter) Probe(_ context.Context, env []string) agent.Provider {
	p := agent.Provider{Name: a.name, Fix: fmt.Sprintf("install the program, or correct `command` under [agents.%s]", a.name)}
	if len(a.argv) == 0 {
		return p
	}
	// A relative path is in the checkout, which does not exist yet.
	inCheckout := strings.Contains(a.argv[0], "/") && !filepath.IsAbs(a.argv[0])
	if _, err := proc.LookPath(a.argv[0], env); err != nil && !inCheckout {
		return p
	}
	return agent.Provider{Name: a.name, Found: true, LoggedIn: true, Billing: "not reported"}
}

func (a adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	var tail string
	record := func(lines []byte) { rec.Add(agent.Text, "", strings.TrimRight(string(lines), "\r\n")) }
	return agent.Launch{
		Args:  a.argv,
		Env:   req.Env,
		Stdin: strings.TrimSpace(req.System+"\n\n"+req.Prompt) + "\n",
		Stdout: func(lines []byte) {
			record(lines)
			tail = agent.Tail(tail+string(lines), agent.MaxText)
			rec.Final = strings.TrimSpace(tail)
		},
		Stderr: record,
		Exit: func(code int) {
			if code == 0 {
				rec.End(agent.Finished, "")
			}
		},
	}, nil
}
