// Command fixer fixes the dead links of the repository that it is run in.
package main

import (
	"context"
	"fmt"
	"log"

	_ "example.com/fixer/early"
	"github.com/dojo/dojo"
)

func main() {
	ctx := context.Background()
	repo, err := dojo.Open(ctx, ".", dojo.Options{Agent: "none"})
	check(err)
	report, err := repo.Check(ctx)
	check(err)
	for _, f := range report.Findings {
		if f.Fixable {
			task, err := repo.Fix(ctx, f)
			check(err)
			for _, gate := range task.Receipt.Gates {
				fmt.Println(gate.Result, gate.Name)
			}
			check(repo.Accept(ctx, task.ID))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
