package proof

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/patch"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/display"
)

// A hunk is one run of changed lines in a source file.
type hunk struct {
	file diff.File
	// line is where it begins in the new file, and added is how many lines it has there.
	line, added int
	// removed holds the lines that it replaces, each with its end.
	removed string
}

// takenBack returns the new file without the hunk.
func (h hunk) takenBack() []byte {
	lines := slices.Collect(bytes.Lines(h.file.After))
	start := min(h.line-1, len(lines))
	return bytes.Join(slices.Concat(lines[:start], [][]byte{[]byte(h.removed)}, lines[min(start+h.added, len(lines)):]), nil)
}

// hunks returns those that change what the product's source does.
func (p *prover) hunks(ctx context.Context) (found []hunk, err error) {
	sources := map[string]diff.File{}
	for _, f := range p.files {
		isSource := f.Role == diff.Code && tree.IsSource(f.Path)
		isRead := f.New.Regular() && !f.Unread
		if isSource && isRead && f.ChangesProduct() {
			sources[f.Path] = f
		}
	}
	if len(sources) == 0 {
		return nil, nil
	}
	text, err := p.Repo.Patch(ctx, p.Base.Commit, p.Head.Commit)
	if err != nil {
		return nil, err
	}
	files, err := patch.Parse(text)
	for _, changed := range files {
		if f, ok := sources[changed.Path]; ok {
			found = append(found, hunksOf(f, changed.Lines)...)
		}
	}
	// Each hunk costs a parse of its file, and the time to run them would end long before this many.
	const most = 200
	return slices.DeleteFunc(found[:min(len(found), most)], func(h hunk) bool {
		code, _ := syntax.SplitTests(h.file.Path, h.file.After)
		without, _ := syntax.SplitTests(h.file.Path, h.takenBack())
		return syntax.SameCode(h.file.Path, code, without)
	}), err
}

func hunksOf(f diff.File, lines []patch.Line) (found []hunk) {
	next, open := 1, false
	for i, line := range lines {
		switch line.Kind {
		case patch.Context, patch.Hunk:
			next, open = max(line.New+1, 1), false
		case patch.Added, patch.Removed:
			if !open {
				found = append(found, hunk{file: f, line: next})
				open = true
			}
			h := &found[len(found)-1]
			if line.Kind == patch.Added {
				h.added++
				continue
			}
			h.removed += line.Text()
			if i+1 == len(lines) || lines[i+1].Kind != patch.NoNewline {
				h.removed += "\n"
			}
		case patch.NoNewline:
		}
	}
	return found
}

// takeBackHunks notes each hunk that no test misses. It tries the tests that carry the proof first.
func (p *prover) takeBackHunks(ctx context.Context, carrying lab.Sample) error {
	hunks, err := p.hunks(ctx)
	if err != nil || len(hunks) == 0 {
		return err
	}
	others := slices.ContainsFunc(p.files, func(f diff.File) bool { return f.ChangesProduct() && !tree.IsSource(f.Path) })
	if len(hunks) == 1 && !others {
		return nil // without its only hunk, the change is the old code
	}
	// These are only notes, so they get no more time than the suite takes, or half a minute.
	budget := 30 * time.Second
	for _, suite := range p.suites {
		var took time.Duration
		for _, trial := range suite.Head.Trials {
			took += trial.Took
		}
		budget = max(budget, took)
	}
	deadline := time.Now().Add(budget)
	for i, h := range hunks {
		if p.outOfTime() || time.Now().After(deadline) {
			message := "there was no time to take back " + display.Count(len(hunks)-i, "hunk") + ", from this one on"
			p.notes = append(p.notes, referee.Remark{Kind: referee.NotTested, Path: h.file.Path, Line: h.line, Message: message})
			break
		}
		if needed, err := p.isNeeded(ctx, h, carrying); err != nil {
			return err
		} else if !needed {
			p.notes = append(p.notes, h.note())
		}
	}
	return nil
}

func (h hunk) note() referee.Remark {
	lines := strings.Split(string(h.file.After), "\n")
	start := min(h.line-1, len(lines))
	return referee.Remark{
		Kind: referee.UnneededHunk, Path: h.file.Path, Line: h.line, Message: "no test fails when this hunk is taken back",
		Cause: h.removed + strings.Join(lines[start:min(start+h.added, len(lines))], "\n"),
	}
}

// isNeeded reports whether anything goes worse without a hunk, if only the build.
func (p *prover) isNeeded(ctx context.Context, h hunk, carrying lab.Sample) (bool, error) {
	commit, err := p.Replace(ctx, p.Head.Commit, h.file.Path, h.takenBack())
	if err != nil {
		return false, err
	}
	if len(carrying.Tests) > 0 {
		if o, err := p.try(ctx, commit, carrying, 0); err != nil || !o.Passes(carrying.Tests) {
			return true, err
		}
	}
	for _, commands := range p.Batches() {
		head, err := p.Run(ctx, p.Head.Commit, commands...)
		if err != nil {
			return false, err
		}
		order := lab.Order{Commit: commit, Commands: commands, Once: true, TestsOnly: true, Timeout: lab.Patience(head.Trials...)}
		without, err := p.Do(ctx, order)
		if err != nil || without.Setup != nil || head.Setup != nil {
			return true, err
		}
		for i, trial := range without.Trials {
			was := head.Trials[i]
			newlyFails := was.Passed() && !trial.Passed()
			if newlyFails || len(trial.Failures()) > len(was.Failures()) {
				return true, nil
			}
		}
	}
	return false, nil
}
