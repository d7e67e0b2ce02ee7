package web

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/work/land"
)

// landing stands in for the need of a change that has been accepted, and waits for its turn.
const landing land.Need = "landing"

// mostTriaged is how many changes a page sorts into groups, the oldest first. The others come in as those are decided.
const mostTriaged = 250

// A reviewList is the changes that wait, in the order that a person goes through them.
type reviewList []land.Triaged

func (c *call) reviewList() (reviewList, error) {
	_, store, err := c.tasks()
	if err != nil {
		return nil, err
	}
	limit := mostTriaged
	if strings.HasPrefix(c.URL.Path, "/api/") {
		limit = 0
	}
	waiting, err := store.Waiting(c.Context(), limit)
	if err != nil {
		return nil, err
	}
	stored := c.accepts()
	var undecided, decided reviewList
	for _, listed := range land.Triage(waiting) {
		if stored.of(listed.Task) == nil {
			undecided = append(undecided, listed)
		} else {
			listed.Need = landing
			decided = append(decided, listed)
		}
	}
	return append(undecided, decided...), nil
}

// index returns the place of a task, or -1.
func (list reviewList) index(id string) int {
	return slices.IndexFunc(list, func(listed land.Triaged) bool { return listed.ID == id })
}

func (list reviewList) undecided() reviewList {
	if at := slices.IndexFunc(list, func(listed land.Triaged) bool { return listed.Need == landing }); at >= 0 {
		return list[:at]
	}
	return list
}

func (list reviewList) proven() reviewList {
	return slices.DeleteFunc(slices.Clone(list), func(listed land.Triaged) bool { return listed.Need != land.NeedsNothing })
}

func commitsOf(list reviewList) []string {
	commits := make([]string, len(list))
	for i, listed := range list {
		commits[i] = listed.Commit
	}
	return commits
}

// afterReviewing returns the page of the change after the one that the address names, wrapping around
// to the first. It skips the changes with the given commits, which are decided together with that one.
func (c *call) afterReviewing(commits ...string) (string, error) {
	_, t, err := c.task()
	if err != nil {
		return "", err
	}
	list, err := c.reviewList()
	if err != nil {
		return "", err
	}
	list = list.undecided()
	at := list.index(t.ID)
	for _, next := range slices.Concat(list[at+1:], list[:max(0, at)]) {
		if !slices.Contains(commits, next.Commit) {
			return "/review/" + next.ID, nil
		}
	}
	return "/review", nil
}

// A reviewGroup is the changes that have one need. Count includes those that are not listed.
type reviewGroup struct {
	Need    land.Need
	Count   int
	Changes reviewList
}

// Title is the group's heading.
func (g reviewGroup) Title() string {
	return map[land.Need]string{
		land.NeedsJudgement: "Needs your judgement",
		land.NeedsReading:   "Unproven",
		land.NeedsAnother:   "Waits for another",
		land.NeedsNothing:   "Proven",
		landing:             "Landing",
	}[g.Need]
}

// Unlisted counts the changes that there is no room for.
func (g reviewGroup) Unlisted() int { return g.Count - len(g.Changes) }

// groups lists the changes around one place, and the first of every group, so that each can be reached.
func (list reviewList) groups(around int) (groups []reviewGroup) {
	from := max(0, around-pageSize/2)
	for i, listed := range list {
		if i == 0 || list[i-1].Need != listed.Need {
			groups = append(groups, reviewGroup{Need: listed.Need})
		}
		g := &groups[len(groups)-1]
		g.Count++
		near := from <= i && i < from+pageSize
		if g.Count == 1 || near {
			g.Changes = append(g.Changes, listed)
		}
	}
	return groups
}
