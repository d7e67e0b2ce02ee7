package tamper_test

import (
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/git"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/tree"
)

var (
	checkout = flag.String("checkout", "", "a repository whose history to judge; it is only read")
	commits  = flag.Int("commits", 200, "how many of its latest non-merge commits to judge")
)

// TestHistory measures how often the gate objects to a real project's commits.
func TestHistory(t *testing.T) {
	if *checkout == "" {
		t.Skip("this is a measurement: name a repository with -checkout")
	}
	repo, err := git.Open(t.Context(), *checkout, os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	log, err := repo.Run(t.Context(), "log", "--no-merges", "--min-parents=1", "--format=%H %P %s", "-n", strconv.Itoa(*commits))
	if err != nil {
		t.Fatal(err)
	}
	r := &referee.Referee{Repo: repo, Trees: tree.NewSource(repo), Gates: []referee.Gate{tamper.Gate()}}
	defer r.Trees.Close()
	total, refused := map[bool]int{}, map[bool]int{}
	for line := range strings.Lines(string(log)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		head, base := fields[0], fields[1]
		changes, err := repo.Diff(t.Context(), base, head)
		if err != nil {
			t.Fatal(err)
		}
		touches := slices.ContainsFunc(changes, func(c git.Change) bool { return c.Old.Exists() && tree.IsTest(c.Old.Path) })
		receipt, err := r.Judge(t.Context(), base, head, referee.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if total[touches]++; !receipt.Passed {
			refused[touches]++
			t.Logf("%.10s (touches a test file: %t) %s\n%s", head, touches, fields[len(fields)-1], receipt.Gates[0].Detail)
		}
	}
	t.Logf("objected to %d of %d commits that touch no existing test file, and %d of the other %d", refused[false], total[false], refused[true], total[true])
	if refused[false]*50 >= max(total[false], 1) {
		t.Error("that is 2% or more of those that touch no test")
	}
}
