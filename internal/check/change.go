package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/tree"
)

// A Change leads from one tree to another.
type Change struct {
	Base, Head *tree.Tree
	// Renames maps paths in Base to those in Head.
	Renames map[string]string
}

// Introduced returns the findings of Head that Base did not have. A finding does not count as new if it only
// moved within its file, moved with a renamed file, is worded differently, or was latent or out of sight in Base.
func (c Change) Introduced(ctx context.Context, before, after []Finding) ([]Finding, error) {
	pairs, err := c.pair(ctx, before, after)
	if err != nil {
		return nil, err
	}
	unseen, stillUnparsed := c.outOfSight(before), unparsedFiles(after)
	introduced := []Finding{}
	for i, f := range after {
		revealed := unseen[fileOf(f)] && !stillUnparsed[fileOf(f)]
		if pairs.earlier[i] == unpaired && !revealed && (f.Latent == nil || !f.Latent(c.Base)) {
			introduced = append(introduced, f)
		}
	}
	return introduced, nil
}

// IntroducedFirst is [Change.Introduced] for a repository's first commit, which has no base.
// It drops the findings that can be latent, so that a first commit is not blamed for what is merely missing.
func IntroducedFirst(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Latent != nil })
}

// Gone returns the findings of Base that Head no longer has.
func (c Change) Gone(ctx context.Context, before, after []Finding) ([]Finding, error) {
	pairs, err := c.pair(ctx, before, after)
	if err != nil {
		return nil, err
	}
	var gone []Finding
	for i, f := range before {
		if pairs.later[i] == unpaired {
			gone = append(gone, f)
		}
	}
	return gone, nil
}

// Divide sorts those of a task's findings that Base has into the ones that are gone from Head and the ones that are left.
// Those that are left are at their places in Head.
//
// Findings that are alike in one file are counted, since only their order tells them apart: as many may stay as are not the task's.
func (c Change) Divide(ctx context.Context, ofTask, before, after []Finding) (gone, left []Finding, err error) {
	pairs, err := c.pair(ctx, before, after)
	if err != nil {
		return nil, nil, err
	}
	isTasks := IDs(ofTask)
	// othersGone counts the findings that are gone and are not the task's. Each makes up for one of its own.
	othersGone := map[string]int{}
	for i, f := range before {
		if !isTasks[f.ID] && pairs.later[i] == unpaired {
			othersGone[f.Fingerprint(0)]++
		}
	}
	var reworded []Finding
	for i, f := range before {
		switch kind := f.Fingerprint(0); {
		case !isTasks[f.ID]:
		case pairs.later[i] == unpaired:
			gone = append(gone, f)
		case othersGone[kind] > 0:
			othersGone[kind]--
			gone = append(gone, f)
		case after[pairs.later[i]].Key != f.Key:
			reworded = append(reworded, after[pairs.later[i]])
		default:
			now := after[pairs.later[i]]
			f.Line, f.Message = now.Line, now.Message
			left = append(left, f)
		}
	}
	Renumber(gone, left, before)
	return gone, append(left, reworded...), nil
}

// Renumber swaps the ids of findings that are alike, so that those which are left have the ones
// that they will have once the others are gone. all has every one of them, in the order of a scan.
func Renumber(gone, left, all []Finding) {
	goneIDs, leftIDs := IDs(gone), IDs(left)
	ids := map[string][]string{}
	for _, f := range all {
		if goneIDs[f.ID] || leftIDs[f.ID] {
			ids[f.Fingerprint(0)] = append(ids[f.Fingerprint(0)], f.ID)
		}
	}
	for _, findings := range [][]Finding{left, gone} {
		for i, f := range findings {
			kind := f.Fingerprint(0)
			findings[i].ID, ids[kind] = ids[kind][0], ids[kind][1:]
		}
	}
}

// A ruleFile is one file, as one rule sees it.
type ruleFile struct{ rule, path string }

func fileOf(f Finding) ruleFile { return ruleFile{f.Rule, f.Path} }

func unparsedFiles(findings []Finding) map[ruleFile]bool {
	files := map[ruleFile]bool{}
	for _, f := range findings {
		if f.Unparsed {
			files[fileOf(f)] = true
		}
	}
	return files
}

// outOfSight returns the files, by their paths in Head, of which a rule said nothing in Base but that it cannot parse them.
func (c Change) outOfSight(before []Finding) map[ruleFile]bool {
	files := map[ruleFile]bool{}
	for _, f := range before {
		file := fileOf(c.moved(f))
		so, known := files[file]
		files[file] = f.Unparsed && (so || !known)
	}
	return files
}

// NewlyUnparsed returns, for each file of some findings that their rule could parse before and cannot after, the finding that says so.
func NewlyUnparsed(findings, before, after []Finding) (unparsed []Finding) {
	concerned, was := map[ruleFile]bool{}, unparsedFiles(before)
	for _, f := range findings {
		concerned[fileOf(f)] = !was[fileOf(f)]
	}
	for _, f := range after {
		if f.Unparsed && concerned[fileOf(f)] {
			concerned[fileOf(f)] = false
			unparsed = append(unparsed, f)
		}
	}
	return unparsed
}

// moved returns a finding of Base with its path in Head.
func (c Change) moved(f Finding) Finding {
	f.Path = cmp.Or(c.Renames[f.Path], f.Path)
	return f
}

func lineOf(ctx context.Context, t *tree.Tree, f Finding) (string, error) {
	lines, err := tree.Once(t, "lines of "+f.Path, func() ([]string, error) {
		content, err := t.Read(ctx, f.Path)
		if tree.Unreadable(err) {
			return nil, nil
		}
		return strings.Split(string(content), "\n"), err
	})
	if f.Line < 1 || f.Line > len(lines) {
		return "", err
	}
	return strings.TrimSpace(lines[f.Line-1]), nil
}
