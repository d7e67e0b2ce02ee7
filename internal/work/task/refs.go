package task

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/dojo/dojo/internal/sys/lazy"
)

// Refs are named for a task and a lease, so a holder that comes back late
// cannot write over its successor's.
const (
	// DraftPrefix holds the refs that keep a task's commits alive, out of sight.
	DraftPrefix = "refs/dojo/drafts/"
	// BranchPrefix holds the branches of verified commits.
	BranchPrefix = "refs/heads/dojo/"
	// SpareBranchPrefix serves where the user's own branch "dojo" rules that out.
	SpareBranchPrefix = "refs/heads/dojo-task/"
)

// BranchPrefixes lists the prefixes of the branches of verified commits.
func BranchPrefixes() []string { return []string{BranchPrefix, SpareBranchPrefix} }

// ProjectBranch returns the name, under a prefix, of the branch that holds a project's verified tracks together.
func ProjectBranch(prefix, project string) string { return prefix + "project/" + project }

// Trailer is the key of the line that ties a commit to its task.
const Trailer = "Dojo-Task"

// Ref returns the name, under a prefix, of the ref of the task's latest lease.
func (t Task) Ref(prefix string) string { return fmt.Sprintf("%s%s-%d", prefix, t.ID, t.Lease) }

var refName = lazy.New(`(?:^|/(?:dojo|dojo-task|drafts))/([0-9a-f]{8})-(\d+)$`)

// ParseRef is the reverse of [Task.Ref]. The id is "" for any other name.
func ParseRef(ref string) (id string, lease int) {
	match := refName.FindStringSubmatch(ref)
	if match == nil {
		return "", 0
	}
	lease, _ = strconv.Atoi(match[2]) // out of range, it is no lease of the task's
	return match[1], lease
}

// InOrder returns the tasks that pick selects and those they depend on, as far
// as these are in tasks. Each comes after its dependencies, and otherwise in
// the order of completion, which is the order they were built on one another.
func InOrder(tasks []Task, pick func(Task) bool) []Task {
	tasks = slices.Clone(tasks)
	slices.SortFunc(tasks, func(a, b Task) int {
		return cmp.Or(a.CompletedAt.Compare(b.CompletedAt.Time), cmp.Compare(a.seq, b.seq))
	})
	byID := make(map[string]Task, len(tasks))
	for _, t := range tasks {
		byID[t.ID] = t
	}
	ordered := []Task{}
	var visit func(id string)
	visit = func(id string) {
		t, ok := byID[id]
		if !ok {
			return
		}
		delete(byID, id)
		for _, dependency := range t.DependsOn {
			visit(dependency)
		}
		ordered = append(ordered, t)
	}
	for _, t := range tasks {
		if pick(t) {
			visit(t.ID)
		}
	}
	return ordered
}

// Contains reports whether one of some tasks has an id.
func Contains(tasks []Task, id string) bool {
	return slices.ContainsFunc(tasks, func(t Task) bool { return t.ID == id })
}
