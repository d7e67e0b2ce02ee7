package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/dojo/dojo/internal/repo/tree"
)

// A Tier says how sure a finding is, and so what dojo does about it.
type Tier string

const (
	// Defect is provably wrong. Defects fail a check and are queued as work.
	Defect Tier = "defect"
	// Advice is probably worth doing, and is worked on only when asked for.
	Advice Tier = "advice"
	// Question needs a person's decision.
	Question Tier = "question"
)

// A Signal is a finding's urgency.
type Signal string

const (
	// Degraded is the ordinary urgency.
	Degraded Signal = "degraded"
	// Critical findings are queued and run first.
	Critical Signal = "critical"
)

// A Finding is one problem at one place.
type Finding struct {
	// ID is the fingerprint, which a scan fills in. It survives shifting lines.
	ID      string `json:"id"`
	Type    string `json:"type"`
	Tier    Tier   `json:"tier"`
	Signal  Signal `json:"signal"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     *Fix   `json:"fix"`
	// Test is the id of the test that it is about, and Output what its runner said of a failure.
	Test   string `json:"test,omitempty"`
	Output string `json:"output,omitempty"`
	// Commit is the one that broke that test or, with no test, a fix that no test guards.
	Commit string `json:"commit,omitempty"`

	// Rule is the name of the rule that has just reported it. It is not stored.
	Rule string `json:"-"`
	// Key tells this finding from the others of its type in the file without
	// using a position: a dead link's destination, say.
	Key string `json:"-"`
	// Cause, if set, is the same in all the findings that make one task, in whichever files.
	Cause string `json:"-"`
	// Class, if set, is the linter's own rule that it breaks.
	Class string `json:"-"`
	// Unparsed means that it says that the linter cannot parse the file, and so may see nothing else there.
	Unparsed bool `json:"-"`
	// Doubted means that it is advice only because so many are like it that the rule may misread the repository.
	Doubted bool `json:"-"`
	// Latent, if set, reports whether an earlier tree already had the fault,
	// although nothing there called for a finding yet.
	Latent func(*tree.Tree) bool `json:"-"`
}

func (f Finding) String() string { return fmt.Sprintf("%s:%d: %s", f.Path, f.Line, f.Message) }

// Fingerprint is the ID of the nth finding, from 0, with this type, path and key.
func (f Finding) Fingerprint(n int) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%s\x00%s\x00%d", f.Type, f.Path, f.Key, n))
	return hex.EncodeToString(sum[:8])
}

// A Fix is a repair that needs no agent.
type Fix struct {
	// Description says what changes and what proves it.
	Description string `json:"description"`
	// Edits are the repair. There are none if it takes the [Rule.Fix] of the finding's rule.
	Edits []Edit `json:"-"`
}

// An Edit replaces the bytes from Start up to End of the finding's file.
type Edit struct {
	Start, End int
	Text       string
}

// IDs returns the set of some findings' IDs.
func IDs(findings []Finding) map[string]bool {
	ids := make(map[string]bool, len(findings))
	for _, f := range findings {
		ids[f.ID] = true
	}
	return ids
}

// Paths returns the files of some findings, each once and in order.
func Paths(findings []Finding) []string {
	paths := make([]string, len(findings))
	for i, f := range findings {
		paths[i] = f.Path
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Distinct leaves out a linter's findings that an earlier check reports too, as when two projects include one file.
func Distinct(findings []Finding) []Finding {
	reporter := map[string]string{}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		if f.Class == "" {
			return false
		}
		reporter[f.String()] = cmp.Or(reporter[f.String()], f.Rule)
		return reporter[f.String()] != f.Rule
	})
}

// SplitByFix divides findings, in the order of a scan, into those that have a fix and those that are left after it.
func SplitByFix(findings []Finding) (fixable, rest []Finding) {
	for _, f := range findings {
		if f.Fix != nil {
			fixable = append(fixable, f)
		} else {
			rest = append(rest, f)
		}
	}
	// An edit is found again by its finding's id, so only the findings of a fix command may swap theirs.
	if len(fixable) > 0 && len(fixable[0].Fix.Edits) == 0 {
		Renumber(fixable, rest, findings)
	}
	return fixable, rest
}

// WithoutAdvice returns the defects and questions among some findings.
func WithoutAdvice(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Tier == Advice })
}
