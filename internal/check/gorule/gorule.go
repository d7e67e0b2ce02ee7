// Package gorule makes a rule of the functions that a program gives the Go API.
package gorule

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A Spec is what the program supplies. The root package documents its fields.
type Spec struct {
	Type, Instructions string
	Scope              []string
	Check              func(context.Context, fs.FS) ([]check.Finding, error)
	Fix                func(ctx context.Context, path string, content []byte) ([]byte, error)
}

// New returns the rule.
func New(s Spec) (check.Rule, error) {
	if !lazy.New(`^[A-Z][A-Z0-9_]*$`).MatchString(s.Type) {
		return check.Rule{}, fault.Input("rule", "%.80q cannot be a rule's type: use capitals, digits and underscores, like NO_HEADER", s.Type)
	} else if s.Check == nil {
		return check.Rule{}, fault.Input("rule", "the rule %s has no Check function", s.Type)
	}
	return check.Rule{
		Type: s.Type, Depth: check.DepthFull, Subject: "Fix " + s.Type + " in {path}",
		Instructions: cmp.Or(s.Instructions, "Repair what the findings describe. Do not remove or hide it."),
		Scope:        func(path string) []string { return append([]string{path}, s.Scope...) },
		Run:          s.run, Repaired: repaired,
	}, nil
}

func (s Spec) run(ctx context.Context, p *check.Pass) error {
	found, err := s.Check(ctx, files{p.Tree, func(name string) ([]byte, error) { return p.Tree.Read(ctx, name) }})
	if err != nil {
		return err
	}
	subject := map[string]bool{}
	for _, f := range p.Files {
		subject[f.Path] = true
	}
	fixes := map[string]*check.Fix{}
	for _, f := range found {
		if err := wellFormed(f); err != nil {
			return err
		}
		// A finding may be about a folder, or a file that is missing.
		if p.Tree.Has(f.Path) && !subject[f.Path] {
			continue
		}
		if _, tried := fixes[f.Path]; !tried && p.Fixes && s.Fix != nil && subject[f.Path] {
			if fixes[f.Path], err = s.fix(ctx, p.Tree, f.Path); err != nil {
				return err
			}
		}
		f.Key, f.Fix = f.Message, fixes[f.Path]
		p.Report(f)
	}
	return nil
}

func wellFormed(f check.Finding) error {
	switch {
	case !fs.ValidPath(f.Path):
		return fault.Input("rule", "a finding has the path %.200q, and needs one from the repository's root, like docs/a.md", f.Path)
	case f.Message == "" || f.Line < 0:
		return fault.Input("rule", "a finding in %s has no message, or a negative line", f.Path)
	case !slices.Contains([]check.Tier{"", check.Defect, check.Advice, check.Question}, f.Tier):
		return fault.Input("rule", "a finding in %s has the tier %.80q: choose defect, advice or question", f.Path, f.Tier)
	}
	return nil
}

// fix returns one edit of the whole file, which all its findings share, or nil if there is none to make.
func (s Spec) fix(ctx context.Context, t *tree.Tree, path string) (*check.Fix, error) {
	content, err := t.Read(ctx, path)
	if tree.Unreadable(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	fixed, err := s.Fix(ctx, path, bytes.Clone(content))
	if err != nil || fixed == nil || bytes.Equal(fixed, content) {
		return nil, err
	}
	return &check.Fix{Description: "apply the fix of the rule " + s.Type, Edits: []check.Edit{{End: len(content), Text: string(fixed)}}}, nil
}

// repaired objects when a file with findings was put out of sight or emptied. Beyond that, only the rule can tell.
func repaired(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]check.Objection, error) {
	inFiles := slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return !base.Has(f.Path) })
	return check.Judge(emptied).Repaired(ctx, base, head, inFiles)
}

func emptied(ctx context.Context, base, head *tree.Tree, findings []check.Finding) ([]string, error) {
	after, err := head.Read(ctx, findings[0].Path)
	if err != nil || len(bytes.TrimSpace(after)) > 0 {
		return nil, err
	}
	before, err := base.Read(ctx, findings[0].Path)
	// A file of a line or two may hold nothing but its findings.
	if tree.Unreadable(err) || err == nil && bytes.Count(bytes.TrimSpace(before), []byte("\n")) >= len(findings) {
		return []string{"the file was emptied, not repaired"}, nil
	}
	return nil, err
}
