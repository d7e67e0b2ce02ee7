package task

import (
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
)

// Overlaps reports whether two tasks are about the same files. They then take turns, and the later one builds on the earlier.
// Two batches also overlap if they may change the same files, as any two of a type checker may.
func (t Task) Overlaps(other Task) bool {
	switch {
	case t.Spec.Batch && other.Spec.Batch:
		return tree.Overlap(t.Spec.Scope.Paths, other.Spec.Scope.Paths)
	case t.Spec.Batch:
		return slices.ContainsFunc(t.Spec.Findings, func(f check.Finding) bool { return f.Path == other.Path })
	case other.Spec.Batch:
		return other.Overlaps(t)
	}
	return t.Path != "" && t.Path == other.Path
}

// withOverlapping adds to the completed tasks beside a task those that it overlaps by way of a batch, however indirectly.
// A batch's commit may not apply without the ones that it was built on.
func (x tx) withOverlapping(t Task, beside []Task) []Task {
	if !t.Spec.Batch && (t.Path == "" || !slices.ContainsFunc(x.load("completed_batches", x.repo), t.Overlaps)) {
		return beside
	}
	found := slices.DeleteFunc(beside, func(other Task) bool { return other.Spec.Batch })
	found = slices.Insert(found, 0, t)
	completed := x.list(Completed)
	for i := 0; i < len(found); i++ {
		for _, other := range completed {
			if found[i].Overlaps(other) && !Contains(found, other.ID) {
				found = append(found, other)
			}
		}
	}
	return found[1:]
}
