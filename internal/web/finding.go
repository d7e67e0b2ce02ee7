package web

import (
	"os"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/work/task"
)

// The limits on what is shown of a finding's file.
const (
	linesAround    = 2
	largestQuoted  = 1 << 20 // in bytes
	longestExcerpt = 400     // characters of one line
)

// A findingDetail is a finding with what a person needs to act on it.
type findingDetail struct {
	Finding check.Finding `json:"finding"`
	// Lines are those around it in the working tree.
	Lines []sourceLine `json:"lines"`
	// Task is the id of its latest task, and TaskStatus that task's. Both are "" if it has had none.
	Task       string      `json:"task"`
	TaskStatus task.Status `json:"task_status"`
	// Fixing says that this server has a run for it.
	Fixing bool `json:"fixing"`
}

type sourceLine struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Fixable reports whether a run for it could get under way. A question is for a person, and so is a task that has left the queue.
func (d findingDetail) Fixable() bool {
	return d.Finding.Tier != check.Question && !d.Fixing &&
		slices.Contains([]task.Status{"", task.Pending, task.Accepted, task.Obsolete}, d.TaskStatus)
}

// find returns the finding with an id. The check is nil before the first has ended.
func (latest *checked) find(id string) (check.Finding, error) {
	if latest != nil {
		if at := slices.IndexFunc(latest.Findings, func(f check.Finding) bool { return f.ID == id }); at >= 0 {
			return latest.Findings[at], nil
		}
	}
	return check.Finding{}, fault.Input("id", "the latest check has no finding %.40q: it may be fixed already", id)
}

func (s *Server) showFinding(c *call) (findingDetail, error) {
	latest, err := s.awaitFindings(c, false)
	if err != nil {
		return findingDetail{}, err
	}
	f, err := latest.find(c.PathValue("id"))
	if err != nil {
		return findingDetail{}, err
	}
	details, err := s.detail(c, []check.Finding{f})
	if err != nil {
		return findingDetail{}, err
	}
	return details[0], nil
}

func (s *Server) detail(c *call, findings []check.Finding) ([]findingDetail, error) {
	repo, store, err := c.tasks()
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	tasks, err := store.ForFindings(c.Context(), ids)
	if err != nil {
		return nil, err
	}
	texts := map[string][]string{}
	for _, path := range check.Paths(findings) {
		texts[path] = readLines(repo.Git.Root, path)
	}
	runs := s.runs.list()
	details := make([]findingDetail, len(findings))
	for i, f := range findings {
		details[i] = findingDetail{
			Finding: f, Lines: around(texts[f.Path], f.Line), Task: tasks[f.ID].ID, TaskStatus: tasks[f.ID].Status,
			Fixing: slices.ContainsFunc(runs, func(r run) bool { return r.Active() && r.Finding == f.ID }),
		}
	}
	return details, nil
}

// readLines returns the lines of a text file in the working tree. It has none for anything else, such as a link to elsewhere.
func readLines(dir, path string) []string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestQuoted {
		return nil
	}
	file, err := root.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, err := plaintext.Read(file, largestQuoted)
	if err != nil {
		return nil
	}
	return slices.Collect(strings.Lines(string(text)))
}

func around(lines []string, number int) []sourceLine {
	found := []sourceLine{}
	if number < 1 || number > len(lines) {
		return found
	}
	for n := max(1, number-linesAround); n <= min(len(lines), number+linesAround); n++ {
		text := []rune(strings.TrimRight(lines[n-1], "\r\n"))
		if len(text) > longestExcerpt {
			text = append(text[:longestExcerpt], '…')
		}
		found = append(found, sourceLine{n, display.Spell(string(text))})
	}
	return found
}
