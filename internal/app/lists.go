package app

import (
	"slices"
	"time"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/claude"
	"github.com/dojo/dojo/internal/agent/codex"
	"github.com/dojo/dojo/internal/agent/gemini"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/rules/docdelta"
	"github.com/dojo/dojo/internal/check/rules/doclink"
	"github.com/dojo/dojo/internal/check/rules/escalation"
	"github.com/dojo/dojo/internal/check/rules/impllink"
	"github.com/dojo/dojo/internal/check/rules/incomplete"
	"github.com/dojo/dojo/internal/check/rules/incompletechain"
	"github.com/dojo/dojo/internal/check/rules/largedoc"
	"github.com/dojo/dojo/internal/check/rules/monolith"
	"github.com/dojo/dojo/internal/check/rules/nodocsref"
	"github.com/dojo/dojo/internal/check/rules/staleimpl"
	"github.com/dojo/dojo/internal/check/rules/stalesync"
	"github.com/dojo/dojo/internal/check/rules/stub"
	"github.com/dojo/dojo/internal/check/rules/suggestion"
	"github.com/dojo/dojo/internal/check/rules/undocumented"
	"github.com/dojo/dojo/internal/check/rules/untested"
	"github.com/dojo/dojo/internal/check/suite"
	"github.com/dojo/dojo/internal/lang/golang"
	"github.com/dojo/dojo/internal/lang/java"
	"github.com/dojo/dojo/internal/lang/javascript"
	"github.com/dojo/dojo/internal/lang/python"
	"github.com/dojo/dojo/internal/lang/rust"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/acceptance"
	"github.com/dojo/dojo/internal/referee/change"
	"github.com/dojo/dojo/internal/referee/commands"
	"github.com/dojo/dojo/internal/referee/exam"
	"github.com/dojo/dojo/internal/referee/proof"
	"github.com/dojo/dojo/internal/referee/regressions"
	"github.com/dojo/dojo/internal/referee/resolved"
	"github.com/dojo/dojo/internal/referee/scope"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/work/task"
)

// AllRules lists the built-in rules, to describe them: those that run the tests cannot run without a repository.
func AllRules() []check.Rule {
	var none suite.Deps
	return append(Rules(), suite.Rules(none)...)
}

// Rules lists the built-in rules that only read a tree.
func Rules() []check.Rule {
	return []check.Rule{
		// About documents.
		doclink.Rule(),
		impllink.Rule(),
		staleimpl.Rule(),
		docdelta.Rule(),
		undocumented.Rule(),
		largedoc.Rule(),
		stalesync.Rule(time.Now),
		incompletechain.Rule(),
		nodocsref.Rule(),
		escalation.Rule(),
		suggestion.Rule(),

		// About code.
		stub.Rule(),
		incomplete.Rule(),
		monolith.Rule(),
		untested.Rule(),
	}
}

// Gates lists the referee's gates in the order that they run.
func Gates() []referee.Gate {
	return []referee.Gate{
		change.Gate(),
		scope.Gate(),
		resolved.Gate(),
		regressions.Gate(),
		tamper.Gate(),
		acceptance.Gate(),
		commands.Gate(),
		proof.Gate(),
		exam.Gate(),
	}
}

// Toolchains lists the ecosystems whose projects dojo can set up, and whose runners it can read.
func Toolchains() toolchain.Set {
	return toolchain.Set{
		golang.Toolchain(),
		javascript.Toolchain(),
		python.Toolchain(),
		rust.Toolchain(),
		java.Toolchain(),
	}
}

// adapters lists the agent CLIs in the order that they are looked for.
func adapters() []agent.Adapter {
	return []agent.Adapter{
		claude.New(),
		codex.New(),
		gemini.New(),
	}
}

// Types returns the proper names of types given in any letter case, among the built-in ones and more.
func Types(names []string, more ...string) ([]string, error) {
	return check.ParseTypes(names, slices.Concat(task.Types(), more, check.TypesOf(AllRules())))
}
