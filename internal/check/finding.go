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
	// ID is the fingerprint, which [Run] fills in. It survives shifting lines.
	ID      string `json:"id"`
	Type    string `json:"type"`
	Tier    Tier   `json:"tier"`
	Signal  Signal `json:"signal"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Fix     *Fix   `json:"fix"`

	// Key tells this finding from the others of its type in the file without
	// using a position: a dead link's destination, say.
	Key string `json:"-"`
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

// A Fix is a repair that the rule can prove right.
type Fix struct {
	// Description says what changes and what proves it.
	Description string `json:"description"`
	Edits       []Edit `json:"-"`
}

// An Edit replaces the bytes from Start up to End of the finding's file.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns content with the findings' fixes made and every other byte kept.
func Apply(content []byte, findings []Finding) ([]byte, error) {
	var edits []Edit
	for _, f := range findings {
		if f.Fix != nil {
			edits = append(edits, f.Fix.Edits...)
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var out []byte
	done := 0
	for _, e := range slices.Compact(edits) {
		if e.Start < done || e.End < e.Start || e.End > len(content) {
			return nil, fmt.Errorf("the fix of bytes %d to %d overlaps another or the end of the file", e.Start, e.End)
		}
		out = append(append(out, content[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, content[done:]...), nil
}
