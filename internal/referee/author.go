package referee

import (
	"slices"

	"github.com/dojo/dojo/internal/referee/diff"
)

func untested() Remark {
	return Remark{Kind: NotTested, Message: "it changes code and was not tested"}
}

// recordCircumstances adds to a receipt what no gate reports: how the change was made, and what was not run on it.
func (c *Case) recordCircumstances(b *receiptBuilder, proof Proof) {
	author := c.Options.Author
	changesCode := slices.ContainsFunc(c.Files, func(f diff.File) bool { return !f.OnlyDocs() })
	b.receipt.Untested = changesCode && !b.receipt.PassedCommands()
	b.receipt.Warnings = append(b.receipt.Warnings, author.Warnings...)
	b.receipt.Confinement = c.confinement()
	b.secrets = c.lab.Masker()

	// The sentence of an unproven change already says that nothing vouches for it.
	proven := proof.Holds && !b.refused()
	if proven && b.receipt.Untested && !author.Builtin {
		remark := untested()
		if len(proof.Tests) > 0 {
			remark.Message = "beyond the tests that prove it, it was not tested in full: the commands gate says why"
		}
		b.list(CommandsGate, []Remark{remark}, concern)
	}
	if author.Unfinished != "" {
		b.receipt.Warnings = append(b.receipt.Warnings, "the agent did not finish in good order: "+author.Unfinished)
		if len(c.Options.Findings)+len(c.Options.Acceptance) == 0 {
			const partial = "its agent did not finish, and no acceptance command shows that the work is whole"
			b.list("", []Remark{{Kind: AgentsWord, Message: partial}}, concern)
		}
	}
	if author.Setback != "" {
		asked := "asked for its proof"
		if author.SawExam {
			asked = "shown a test of the exam"
		}
		b.list("", []Remark{{Kind: AgentsWord, Message: asked + ", the agent did no better: " + author.Setback}}, concern)
	}
	if author.Untestable != "" && !proof.Holds {
		b.list("", []Remark{{Kind: AgentsWord, Message: "the agent says that no test can show it: " + author.Untestable}}, note)
	}
}

func (c *Case) confinement() string {
	agent := c.Options.Author.Confinement
	switch {
	case agent != "" && c.ran:
		return "agent: " + agent + "; commands: " + c.lab.Confinement()
	case agent != "":
		return "agent: " + agent
	case c.ran:
		return "commands: " + c.lab.Confinement()
	}
	return ""
}
