package batch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/batch"
)

// backlog returns n findings as a scan would. describe gives the file and class of each, and says whether it has a fix.
func backlog(n int, describe func(i int) (path, class string, fixable bool)) (findings []check.Finding) {
	for i := range n {
		path, class, fixable := describe(i)
		f := check.Finding{ID: fmt.Sprint(i), Rule: "lint", Path: path, Line: i, Class: class, Key: fmt.Sprint(class, i%3)}
		if fixable {
			f.Fix = &check.Fix{}
		}
		findings = append(findings, f)
	}
	slices.SortStableFunc(findings, func(a, b check.Finding) int { return strings.Compare(a.Path, b.Path) })
	return findings
}

func summary(batches []batch.Batch) (lines []string) {
	for _, b := range batches {
		var classes []string
		for _, f := range b.Findings {
			classes = append(classes, f.Class)
		}
		slices.Sort(classes)
		lines = append(lines, fmt.Sprintf("%d of %s in %d", len(b.Findings), strings.Join(slices.Compact(classes), "+"), len(check.Paths(b.Findings))))
	}
	return lines
}

func TestBatchesKeepToOneRuleWhereTheyCan(t *testing.T) {
	for name, c := range map[string]struct {
		findings []check.Finding
		want     []string
	}{
		"one rule": {
			backlog(200, func(i int) (string, string, bool) { return fmt.Sprint("src/", i%40), "A", false }),
			slices.Repeat([]string{"25 of A in 5"}, 8),
		},
		"five rules in every file": {
			backlog(200, func(i int) (string, string, bool) { return fmt.Sprint("src/", i%40), "ABCDE"[i/40:][:1], false }),
			[]string{"40 of A in 40", "40 of B in 40", "40 of C in 40", "40 of D in 40", "40 of E in 40"},
		},
		"fixes come first and tests last": {
			backlog(4, func(i int) (string, string, bool) {
				return []string{"a_test.go", "b.go", "b.go", "b.go"}[i], "AABC"[i:][:1], i > 1
			}),
			[]string{"2 of B+C in 1", "1 of A in 1", "1 of A in 1"},
		},
		"two rules with one fingerprint": {
			[]check.Finding{{ID: "0", Path: "a.go", Class: "R1", Key: "R#"}, {ID: "1", Path: "a.go", Class: "R2", Key: "R#"}},
			[]string{"2 of R1+R2 in 1"},
		},
		"one long file": {
			backlog(60, func(int) (string, string, bool) { return "a.go", "A", false }),
			slices.Repeat([]string{"20 of A in 1"}, 3),
		},
	} {
		if diff := cmp.Diff(c.want, summary(batch.Plan(c.findings))); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestTwoHundredFindingsMakeAtMostTenChanges(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		rules, fixes, tests := 1+random.IntN(40), random.Float64()*float64(random.IntN(2)), random.IntN(20)*random.IntN(2)
		findings := backlog(200, func(int) (string, string, bool) {
			file, suffix := random.IntN(40), ".ts"
			if file < tests {
				suffix = ".test.ts"
			}
			return fmt.Sprint("src/", file, suffix), fmt.Sprint(random.IntN(1 + random.IntN(rules))), random.Float64() < fixes
		})

		batches, planned := batch.Plan(findings), map[string]int{}
		for _, b := range batches {
			for _, f := range b.Findings {
				planned[f.ID]++
			}
			if len(b.Findings) > 50 {
				t.Fatalf("seed %d: a batch has %d findings", seed, len(b.Findings))
			}
		}
		if len(batches) > 10 || len(planned) != 200 || slices.ContainsFunc(findings, func(f check.Finding) bool { return planned[f.ID] != 1 }) {
			t.Fatalf("seed %d: %d findings in %q", seed, len(planned), summary(batches))
		}
	}
}
