// History measures how often the tamper gate objects to a real project's commits.
//
//	go run ./internal/referee/tamper/history [-n 200] CHECKOUT
//
// It only reads the checkout, and runs none of its code. A commit touches a test
// file if it edits or deletes one by name, which leaves out Rust's inline tests.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/tamper"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/config"
)

func main() {
	commits := flag.Int("n", 200, "how many of the latest non-merge commits to judge")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: history [-n COMMITS] CHECKOUT")
	}
	if err := measure(context.Background(), flag.Arg(0), *commits); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, dir string, commits int) error {
	repo, err := git.Open(ctx, dir, os.Environ())
	if err != nil {
		return err
	}
	history, err := repo.Run(ctx, "log", "--no-merges", "--min-parents=1", "--format=%H %P %s", "-n", strconv.Itoa(commits))
	if err != nil {
		return err
	}
	trees := tree.NewSource(repo)
	defer trees.Close()
	r := referee.New(referee.Deps{
		Repo: repo, Trees: trees, Checks: check.NewSet(nil, config.Check{}), Gates: []referee.Gate{tamper.Gate()},
		Workspaces: nil, Lab: nil, Toolchains: nil, Verify: config.Verify{}, // no command is run
	})
	total, refused := map[bool]int{}, map[bool]int{}
	for line := range strings.Lines(string(history)) {
		head, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		base, subject, _ := strings.Cut(rest, " ")
		changes, err := repo.Diff(ctx, base, head)
		if err != nil {
			return err
		}
		touches := slices.ContainsFunc(changes, func(c git.Change) bool { return c.Old.Exists() && tree.IsTest(c.Old.Path) })
		receipt, err := r.Judge(ctx, base, head, referee.Options{})
		if err != nil {
			return fmt.Errorf("judging %s: %w", head, err)
		}
		if total[touches]++; !receipt.Passed {
			refused[touches]++
			fmt.Printf("## %.10s (touches a test file: %t) %s\n%s\n", head, touches, subject, receipt.Gates[0].Detail)
		}
	}
	fmt.Printf("## objected to %d of %d commits that touch no existing test file, and %d of the other %d\n", refused[false], total[false], refused[true], total[true])
	return nil
}
