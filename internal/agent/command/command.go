// Package command makes an agent of any program that reads a prompt on its
// standard input and edits the files of its working directory.
package command

import (
	"context"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/sys/proc"
)

// modelVariable tells the program which model to use.
const modelVariable = "DOJO_MODEL"

type adapter struct{ agent.Program }

// New returns the adapter for an [agents.NAME] table.
func New(name string, argv []string) agent.Adapter {
	return adapter{agent.Program{Agent: name, Setting: "command", Args: argv}}
}

func (adapter) ReportsCost() bool { return false }

func (a adapter) Launch(_ context.Context, req agent.Request, rec *agent.Record) (agent.Launch, error) {
	env := proc.Without(req.Env, modelVariable)
	if req.Model != "" {
		env = append(env, modelVariable+"="+req.Model)
	}
	before := fingerprint(req.Dir)
	started := time.Now()
	var tail string
	record := func(lines []byte) { rec.Add(agent.Text, "", strings.TrimRight(string(lines), "\r\n")) }
	return agent.Launch{
		Args:  a.Args,
		Env:   env,
		Stdin: strings.NewReader(strings.TrimSpace(req.System+"\n\n"+req.Prompt) + "\n"),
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
		Program: &a.Program,
		NeverBegan: func(code int) bool {
			madeClaim := agent.ReadAccount(rec.Final).Claim != ""
			return diedStarting(code, time.Since(started)) && !madeClaim && fingerprint(req.Dir) == before
		},
	}, nil
}
