// Package trigger turns events into runs of the checks that listen to them,
// and watches a working tree and the clock for those events.
package trigger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/check/capability"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/repo/tree"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// The triggers that dojo itself fires, by name.
const (
	PreCommit  = "git.pre_commit"
	PostCommit = "git.post_commit"
	startup    = "init.startup"
	onCreate   = "file.on_create"
	onModify   = "file.on_modify"
	onDelete   = "file.on_delete"
)

// An Event is a trigger, and the files that it is about.
type Event struct {
	capability.Trigger
	Files []string
}

// NewEvent reads a trigger as the user typed it. A file trigger takes paths where a listener has a glob.
func NewEvent(text string, paths []string) (Event, error) {
	t, err := capability.ParseTrigger(text)
	e := Event{t, paths}
	if e.aboutFiles() && (len(paths) == 0 || t.Arg != "") {
		return e, fault.Input("usage", "%s is fired with the path of a file, as in `dojo fire %[1]s README.md`", t.Name)
	}
	return e, err
}

func (e Event) aboutFiles() bool { return e.saved() || e.Name == onDelete }
func (e Event) saved() bool      { return e.Name == onCreate || e.Name == onModify }

// A Result is what a firing found and queued.
type Result struct {
	Trigger string `json:"trigger"`
	// Report has the defects and questions in the working tree or, before a commit, those that it would introduce.
	check.Report
	// Tasks are new, and Held says why other findings are not tasks yet.
	Tasks []task.Task `json:"tasks"`
	Held  []task.Hold `json:"held"`
	// Uncommitted holds the ids of the findings that HEAD lacks, which are not queued.
	Uncommitted []string `json:"uncommitted"`
	// Checks counts the rules and checks that listened, and Fault is the error for those that gave no result.
	Checks int   `json:"checks"`
	Fault  error `json:"-"`

	// scan is all that was found, whether or not the event answers for it.
	scan capability.Scan
}

// Unheard returns the result of an event to which nothing listens.
func (e Event) Unheard() Result {
	return Result{
		Trigger: e.String(), Report: check.Report{Findings: []check.Finding{}, Skipped: []check.Skipped{}},
		Tasks: []task.Task{}, Held: []task.Hold{}, Uncommitted: []string{},
	}
}

// A Service fires triggers under one reading of a repository's settings.
type Service struct {
	Repo  *git.Repo
	Trees *tree.Source
	// Index is the index file of the commit that is being made, or "".
	Index string
	// Rules are the built-in ones, and Checks the repository's own.
	Rules   []check.Rule
	Checks  *capability.Set
	Options check.Options
	// Offer queues the defects and questions in a scan of a commit.
	Offer func(context.Context, capability.Scan) (task.Queued, error)
}

// Glance checks some files of the working tree and queues nothing, which is quick enough for every save.
func (s *Service) Glance(ctx context.Context, paths []string) (check.Report, error) {
	opts := s.Options
	if opts.Paths = s.heeded(paths); len(opts.Paths) == 0 {
		return check.Report{}, nil
	}
	for i, path := range opts.Paths {
		opts.Paths[i] = literal(path)
	}
	t, err := s.Trees.Working(ctx)
	if err != nil {
		return check.Report{}, err
	}
	report, err := check.Run(ctx, t, s.Rules, opts)
	report.Findings = slices.DeleteFunc(report.Findings, isAdvice)
	return report, err
}

// literal makes a pattern of a path such as pages/[id].md.
func literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "[", `\[`, "{", `\{`, "*", `\*`, "?", `\?`).Replace(path)
}

func isAdvice(f check.Finding) bool { return f.Tier == check.Advice }

func (s *Service) heeded(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return tree.Match(s.Options.Ignore, path) })
}

// Fire runs what listens to an event, and queues those of its findings that HEAD also has.
func (s *Service) Fire(ctx context.Context, e Event) (Result, error) {
	result := e.Unheard()
	t, err := s.subject(ctx, &e)
	if err != nil {
		return result, err
	}
	rules, calls := s.listeners(e)
	if result.Checks = len(rules) + len(calls); result.Checks == 0 {
		return result, nil
	}
	opts := s.Options
	opts.Fixes = e.Name != PreCommit
	scan, err := s.Checks.Scan(ctx, t, rules, calls, opts)
	if err == nil {
		err = scan.Record(ctx)
	}
	if err != nil {
		return result, err
	}
	defer func() { _ = s.Trees.Save(t) }() // without the cache, the next run is only slower
	result.Report, result.Fault, result.scan = scan.Report, scan.Fault(), scan
	result.Findings = slices.DeleteFunc(slices.Clone(scan.Findings), isAdvice)
	if e.Name == PreCommit && len(result.Findings) == 0 {
		return result, nil
	}
	head, lacks, err := s.atHead(ctx, scan, opts)
	if err != nil {
		return result, err
	}
	result.Fault = cmp.Or(result.Fault, head.Fault())
	result.Findings = slices.DeleteFunc(result.Findings, func(f check.Finding) bool {
		owner := capability.Owner(f)
		if e.Name == PreCommit {
			// Nothing can be called new by a check that has no result for HEAD.
			return !lacks[f.ID] || head.Faults[owner] != ""
		}
		// To the built-in rules, a save answers for its own file and for what it broke in others.
		return e.saved() && owner == "" && !lacks[f.ID] && !slices.Contains(e.Files, f.Path)
	})
	for _, f := range result.Findings {
		if lacks[f.ID] {
			result.Uncommitted = append(result.Uncommitted, f.ID)
		}
	}
	if e.Name == PreCommit || t.Commit == "" {
		return result, nil
	}
	queued, err := s.Offer(ctx, wanting(head, result.Findings))
	result.Tasks, result.Held = append(result.Tasks, queued.Created...), append(result.Held, queued.Held...)
	return result, err
}

// subject returns the tree that an event is about, and gives a git event its files if it has none.
func (s *Service) subject(ctx context.Context, e *Event) (t *tree.Tree, err error) {
	repo := s.Repo
	if e.Name != PreCommit {
		t, err = s.Trees.Working(ctx)
	} else if t, err = s.Trees.Staged(ctx, s.Index); s.Index != "" {
		repo = repo.WithIndex(s.Index)
	}
	switch {
	case err != nil, len(e.Files) > 0:
	case e.Name == PreCommit:
		e.Files, err = repo.List(ctx, "diff", "-z", "--cached", "--name-only", "--no-renames")
	case e.Name == PostCommit && t.Commit != "":
		e.Files, err = repo.Touched(ctx, t.Commit)
	}
	e.Files = s.heeded(e.Files)
	return t, err
}

// listeners returns the built-in rules and the checks that hear an event.
func (s *Service) listeners(e Event) (rules []check.Rule, calls []capability.Call) {
	if e.aboutFiles() && len(e.Files) > 0 || slices.Contains([]string{startup, capability.AfterScan, PreCommit, PostCommit}, e.Name) {
		rules = s.Rules
	}
	return rules, s.Checks.Hearing(e.Trigger, e.Files)
}
