package workflow

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/proc"
)

// checkoutPrompt takes the path of answerFile.
//
//go:embed prompts/checkout.md
var checkoutPrompt string

const answerFile = "answer.md"

// An Agent is an agent CLI, with the commit that it reads.
type Agent struct {
	Adapter agent.Adapter
	// Custom says that it is a configured command, whose whole output is its answer.
	Custom     bool
	Workspaces *workspace.Manager
	Commit     string
}

// A reader is an agent in a checkout. It implements [llm.Model], so its answer is checked and sent back as a model's is.
type reader struct {
	*Agent
	checkout *workspace.Checkout
	spent    *meter
	report   func(string)
}

func (r *Runner) openReader(ctx context.Context, spent *meter) (*reader, error) {
	r.report("checking out the repository")
	recipe := workspace.Recipe{Confine: spent.limits.Confine, Readable: spent.limits.Readable, Writable: spent.limits.Writable}
	checkout, err := r.Agent.Workspaces.Open(ctx, "skill-"+strings.ToLower(rand.Text()[:8]), r.Agent.Commit, recipe)
	return &reader{r.Agent, checkout, spent, r.report}, err
}

func (r *reader) Name() string { return r.Adapter.Name() }

func (r *reader) Complete(ctx context.Context, req llm.Request) (llm.Completion, error) {
	c, limits := r.checkout, r.spent.limits
	answer := filepath.Join(c.Scratch, answerFile)
	run := agent.Request{
		Dir: c.Path, Scratch: c.Scratch, Mark: c.Mark,
		Env:    append(proc.Without(c.Env(), "DOJO_TRUST", "DOJO_ANSWER"), "DOJO_ANSWER="+answer),
		System: req.System + "\n" + fmt.Sprintf(checkoutPrompt, answer), Prompt: req.Prompt,
		Web: limits.Web, UserEnv: c.UserEnv(), Policy: c.Policy(), IdleTimeout: limits.IdleTimeout.Duration,
		OnTurn: func(turn agent.Turn) {
			if turn.Kind == agent.ToolUse {
				r.report(turn.Tool + " " + strings.ReplaceAll(turn.Text, c.Path+"/", ""))
			}
		},
	}
	usd, tokens := r.spent.left()
	if r.Adapter.ReportsCost() {
		run.BudgetUSD = usd
	} else {
		run.BudgetTokens = tokens
	}
	adapter := r.Adapter
	if responder, ok := adapter.(agent.Responder); ok && r.Custom {
		adapter = agent.Replying(responder)
	}
	result, err := agent.Run(ctx, adapter, run)
	got := llm.Completion{Tokens: result.Tokens, CostUSD: result.CostUSD}
	switch {
	case err != nil:
		return got, err
	case result.Fault != nil:
		return got, errors.New(result.Fault.Message)
	case result.Ending != agent.Finished:
		return got, errors.New(result.Detail)
	}
	got.Text = c.Masker().Mask(cmp.Or(readAnswer(answer), result.Whole()))
	return got, os.RemoveAll(answer)
}

// readAnswer returns what the agent wrote to a file, or "". It follows no link, and waits on no pipe.
func readAnswer(path string) string {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, 2*project.MaxArtifact)) // what cannot be read is no answer
	return string(text)
}
