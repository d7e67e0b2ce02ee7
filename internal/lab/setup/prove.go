package setup

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/repo/tree"
)

// maxVictims is how many source files are broken, one at a time, before the commands are declared blind.
const maxVictims = 3

// Prove shows that the verify commands pass in a clean checkout of HEAD, and
// fail there once a source file is broken. It returns a verdict for each half.
func Prove(ctx context.Context, r *referee.Referee) ([]referee.Verdict, error) {
	head, err := r.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	run, err := r.Bench.Run(ctx, head, r.Config.Verify.Commands...)
	if err != nil {
		return nil, err
	}
	clean := referee.Passf("the commands pass in a clean checkout")
	broken := referee.Skipf("not tried, since they have to pass first")
	if run.Setup != nil {
		clean = referee.Failf("%v", run.Setup)
	} else if i := slices.IndexFunc(run.Trials, func(t referee.Trial) bool { return !t.Passed() }); i >= 0 {
		clean = referee.Failf("%v", run.Trials[i])
	} else if broken, err = breakOne(ctx, r, head); err != nil {
		return nil, err
	}
	clean.Name, broken.Name = "clean", "broken"
	return []referee.Verdict{clean, broken}, nil
}

func breakOne(ctx context.Context, r *referee.Referee, head string) (referee.Verdict, error) {
	t, err := r.Trees.Commit(ctx, head)
	if err != nil {
		return referee.Verdict{}, err
	}
	files, err := t.Authored(ctx)
	if err != nil {
		return referee.Verdict{}, err
	}
	nonsense, err := r.Repo.WriteBlob(ctx, []byte(") broken on purpose by dojo setup (\n"))
	if err != nil {
		return referee.Verdict{}, err
	}
	var tried []string
	for _, victim := range victims(files) {
		victim.Object = nonsense
		commit, err := r.Alter(ctx, head, victim)
		if err != nil {
			return referee.Verdict{}, err
		}
		run, err := r.Bench.Run(ctx, commit, r.Config.Verify.Commands...)
		if err != nil || !run.Passed() {
			return referee.Passf("they fail when %s is broken there, so they test the checkout's own code", victim.Path), err
		}
		tried = append(tried, victim.Path)
	}
	if len(tried) == 0 {
		return referee.Skipf("there is no source file to break"), nil
	}
	return referee.Failf("they still pass with %s broken, so they may be testing another copy of the code, or nothing", strings.Join(tried, ", or ")), nil
}

// victims picks the source files that tests are likeliest to load: in the
// language with the most files, entry points and then those near the root.
func victims(files []tree.File) []tree.File {
	files = slices.DeleteFunc(slices.Clone(files), func(f tree.File) bool {
		source := slices.Contains([]string{".go", ".py", ".js", ".mjs", ".ts", ".rs", ".java", ".kt", ".c", ".rb", ".sh"}, path.Ext(f.Path))
		return !source || tree.IsTest(f.Path) || tree.Match([]string{
			"**/{docs,examples,scripts,tools,benchmarks}", "**/.*", "**/*.config.*", "{setup,noxfile}.py", "**/*.d.ts",
		}, f.Path)
	})
	language := map[string]int{}
	for _, f := range files {
		language[path.Ext(f.Path)]++
	}
	rank := func(f tree.File) int {
		if tree.Match([]string{"**/{__init__.py,lib.rs,index.js,index.ts}"}, f.Path) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(files, func(a, b tree.File) int {
		return cmp.Or(cmp.Compare(language[path.Ext(b.Path)], language[path.Ext(a.Path)]), cmp.Compare(rank(a), rank(b)),
			cmp.Compare(strings.Count(a.Path, "/"), strings.Count(b.Path, "/")))
	})
	return files[:min(len(files), maxVictims)]
}
