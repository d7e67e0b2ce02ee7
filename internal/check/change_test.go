package check_test

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

// typeErrors reports each line of a.ts that says "bad", in words that depend on types.ts. It cannot parse a file with "((".
func typeErrors(ctx context.Context, p *check.Pass) error {
	source, _ := p.Tree.Read(ctx, "a.ts")
	types, err := p.Tree.Read(ctx, "types.ts")
	if strings.Contains(string(source), "((") {
		p.Report(check.Finding{Path: "a.ts", Line: 1, Message: "no parse", Key: "parse", Class: "parse", Unparsed: true})
		return err
	}
	for i, line := range strings.Split(string(source), "\n") {
		if message := "not " + string(types); strings.Contains(line, "bad") {
			p.Report(check.Finding{Path: "a.ts", Line: i + 1, Message: message, Key: message, Class: "T1"})
		}
	}
	return err
}

func changeOf(t *testing.T, base, head gittest.Files) (change check.Change, before, after []check.Finding) {
	t.Helper()
	repo := gittest.New(t)
	trees := tree.NewSource(repo.Repo)
	t.Cleanup(func() { _ = trees.Close() })
	scan := func(files gittest.Files) (*tree.Tree, []check.Finding) {
		committed, err := trees.Commit(t.Context(), repo.Commit(files))
		if err != nil {
			t.Fatal(err)
		}
		report, err := check.Run(t.Context(), committed, []check.Rule{{Type: "TYPES", Run: typeErrors}}, check.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return committed, report.Findings
	}
	change.Base, before = scan(base)
	change.Head, after = scan(head)
	return change, before, after
}

func places(findings []check.Finding) (all []string) {
	for _, f := range findings {
		all = append(all, f.String())
	}
	return all
}

func TestWhatIsLeftOfAlikeFindingsKeepsItsIDs(t *testing.T) {
	change, before, after := changeOf(t,
		gittest.Files{"a.ts": "bad 1\nbad 2\nbad 3\n", "types.ts": "A"}, gittest.Files{"a.ts": "good 1\n\nbad 2\ngood 3\n"})
	gone, left, err := change.Divide(t.Context(), before, before, after)
	if diff := cmp.Diff([][]string{{"a.ts:1: not A", "a.ts:3: not A"}, {"a.ts:3: not A"}}, [][]string{places(gone), places(left)}); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if left[0].ID != after[0].ID || check.IDs(gone)[after[0].ID] {
		t.Error("the task for the rest would not find its finding")
	}
}

func TestARewordedFindingIsNeitherNewNorRepaired(t *testing.T) {
	change, before, after := changeOf(t, gittest.Files{"a.ts": "bad 1\n", "types.ts": "A"}, gittest.Files{"a.ts": "bad 0\nbad 1\n", "types.ts": "B"})
	introduced, err := change.Introduced(t.Context(), before, after)
	if diff := cmp.Diff([]string{"a.ts:1: not B"}, places(introduced)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	gone, left, err := change.Divide(t.Context(), before, before, after)
	if err != nil || len(gone) > 0 || len(left) != 1 || left[0].ID != after[1].ID {
		t.Error(gone, left, err)
	}
}

func TestWhatTwoChecksReportCountsOnce(t *testing.T) {
	at := func(rule string, line int) check.Finding {
		return check.Finding{Rule: rule, Path: "a.ts", Line: line, Message: "bad", Class: "T1"}
	}
	got := check.Distinct([]check.Finding{at("src", 1), at("src", 1), at("tests", 1), at("tests", 2)})
	if diff := cmp.Diff([]string{"a.ts:1: bad", "a.ts:1: bad", "a.ts:2: bad"}, places(got)); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsBehindASyntaxError(t *testing.T) {
	change, before, after := changeOf(t, gittest.Files{"a.ts": "((\nbad\n", "types.ts": "A"}, gittest.Files{"a.ts": "()\nbad\n"})
	if introduced, err := change.Introduced(t.Context(), before, after); err != nil || len(introduced) > 0 {
		t.Error("mending the syntax is blamed for what it shows:", introduced, err)
	}
	if unparsed := check.NewlyUnparsed(after, after, before); len(unparsed) != 1 {
		t.Error("breaking the syntax passes for a repair:", unparsed)
	}
}
