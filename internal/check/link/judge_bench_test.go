package link_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/link"
)

// BenchmarkJudgeManyRepairs judges a page on which every link to a section has been repaired.
func BenchmarkJudgeManyRepairs(b *testing.B) {
	for _, links := range []int{200, 1600} {
		b.Run(fmt.Sprint(links), func(b *testing.B) {
			var index, guide strings.Builder
			for i := range links {
				fmt.Fprintf(&index, "- Read about [part %d](guide.md#old-%[1]d).\n", i)
				fmt.Fprintf(&guide, "## Part %d\n\nWater bed %[1]d in the morning.\n\n", i)
			}
			repo := checktest.New(b, rules()...)
			repo.Commit(files{"README.md": index.String(), "guide.md": guide.String()})
			base, found := repo.Tree(), repo.Check().Findings
			repo.Commit(files{"README.md": strings.ReplaceAll(index.String(), "#old-", "#part-")})
			head, rule := repo.Tree(), rules()[0]
			for b.Loop() {
				objections, err := rule.Repaired(b.Context(), base, head, found)
				if err != nil || len(objections) > 0 || len(found) != links {
					b.Fatalf("%d findings: %v, %v", len(found), objections, err)
				}
				if _, err := check.Judge(link.Finder(link.RST).Strays).Repaired(b.Context(), base, head, found); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
