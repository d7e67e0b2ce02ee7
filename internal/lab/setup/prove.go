package setup

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/repo/tree"
)

// maxFilesToBreak is how many source files are broken, one at a time. If the commands pass every time, the proof fails.
const maxFilesToBreak = 3

// A Result is how one step of a proof came out.
type Result string

// The results. A skipped step proved nothing, and its detail says why.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	Skip Result = "skip"
)

// A Step is one half of a proof, with its evidence.
type Step struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Detail string `json:"detail"`
}

// A Proof is what came of trying the verify commands.
type Proof []Step

// Failed reports whether a step of the proof failed.
func (p Proof) Failed() bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Result == Fail })
}

// A Prover tries a repository's verify commands.
type Prover struct {
	lab      *lab.Lab
	trees    *tree.Source
	commands []string
}

// NewProver returns a prover of commands that the user trusts.
func NewProver(l *lab.Lab, trees *tree.Source, commands []string) *Prover {
	return &Prover{lab: l, trees: trees, commands: commands}
}

// Prove shows that the commands pass in a clean checkout of HEAD, and fail there once a source file is broken.
func (p *Prover) Prove(ctx context.Context) (Proof, error) {
	head, err := p.trees.Head(ctx)
	if err != nil {
		return nil, err
	}
	run, err := p.lab.Run(ctx, head.Commit, p.commands...)
	if err != nil {
		return nil, err
	}

	notTried := Step{"broken", Skip, "not tried, since they have to pass first"}
	if run.Setup != nil {
		return Proof{{"clean", Fail, run.Setup.String()}, notTried}, nil
	}
	if failure, failed := run.FirstFailure(); failed {
		return Proof{{"clean", Fail, failure.String()}, notTried}, nil
	}

	result, detail, err := p.breakOne(ctx, head)
	if err != nil {
		return nil, err
	}
	return Proof{{"clean", Pass, "the commands pass in a clean checkout"}, {"broken", result, detail}}, nil
}

func (p *Prover) breakOne(ctx context.Context, head *tree.Tree) (result Result, detail string, err error) {
	const nonsense = ") broken on purpose by dojo setup (\n"
	files, err := head.Authored(ctx)
	if err != nil {
		return "", "", err
	}
	var tried []string
	for _, file := range filesToBreak(files) {
		commit, err := p.lab.Replace(ctx, head, map[string][]byte{file.Path: []byte(nonsense)})
		if err != nil {
			return "", "", err
		}
		run, err := p.lab.Run(ctx, commit, p.commands...)
		if err != nil {
			return "", "", err
		}
		if !run.Passed() {
			return Pass, "they fail when " + file.Path + " is broken there, so they test the checkout's own code", nil
		}
		tried = append(tried, file.Path)
	}
	if len(tried) == 0 {
		return Skip, "there is no source file to break", nil
	}
	broken := strings.Join(tried, ", or ")
	return Fail, "they still pass with " + broken + " broken, so they may be testing another copy of the code, or nothing", nil
}

// filesToBreak picks the source files that tests are likeliest to load: in the
// language with the most files, entry points and then those near the root.
func filesToBreak(files []tree.File) []tree.File {
	extensions := []string{".go", ".py", ".js", ".mjs", ".ts", ".rs", ".java", ".kt", ".c", ".rb", ".sh"}
	files = slices.DeleteFunc(slices.Clone(files), func(f tree.File) bool {
		source := slices.Contains(extensions, path.Ext(f.Path))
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
	return files[:min(len(files), maxFilesToBreak)]
}
