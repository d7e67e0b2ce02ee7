package status

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/check"
)

// A Tally counts the findings of one type, or in one folder.
type Tally struct {
	Name      string `json:"name"`
	Defects   int    `json:"defects"`
	Questions int    `json:"questions"`
	Advice    int    `json:"advice"`
}

// Total counts the findings of every tier.
func (t Tally) Total() int { return t.Defects + t.Questions + t.Advice }

// Add counts a finding.
func (t *Tally) Add(f check.Finding) {
	switch f.Tier {
	case check.Defect:
		t.Defects++
	case check.Question:
		t.Questions++
	case check.Advice:
		t.Advice++
	}
}

// ByType counts findings by their type, the most defects first.
func ByType(findings []check.Finding) []Tally {
	return tally(findings, func(f check.Finding) string { return f.Type })
}

// ByFolder counts the findings under a folder by the folder in it that holds
// them, the most defects first. The root is "", and its own files count under ".".
func ByFolder(findings []check.Finding, parent string) []Tally {
	prefix := strings.TrimPrefix(parent+"/", "/")
	return tally(findings, func(f check.Finding) string {
		if child, _, deeper := strings.Cut(strings.TrimPrefix(f.Path, prefix), "/"); deeper {
			return prefix + child
		}
		return cmp.Or(parent, ".")
	})
}

// InFolder reports whether a finding is under a folder. Only the root's own files are in ".".
func InFolder(f check.Finding, folder string) bool {
	return folder == "" || strings.HasPrefix(f.Path, folder+"/") || folder == "." && !strings.Contains(f.Path, "/")
}

func tally(findings []check.Finding, key func(check.Finding) string) []Tally {
	tallies, index := []Tally{}, map[string]int{}
	for _, f := range findings {
		name := key(f)
		if _, ok := index[name]; !ok {
			index[name], tallies = len(tallies), append(tallies, Tally{Name: name})
		}
		tallies[index[name]].Add(f)
	}
	slices.SortFunc(tallies, func(a, b Tally) int {
		return cmp.Or(cmp.Compare(b.Defects, a.Defects), cmp.Compare(b.Total(), a.Total()), strings.Compare(a.Name, b.Name))
	})
	return tallies
}

// maxPeriods is as many bars as a small chart has room for.
const maxPeriods = 31

// Bounds divides the last so many days into periods, of which the last holds now: the
// hours of one day, or else local days, several together if there would be too many.
func Bounds(now time.Time, days int) (bounds []time.Time) {
	if days == 1 {
		hour := time.Date(now.Year(), now.Month(), now.Day(), now.Hour(), 0, 0, 0, now.Location())
		for i := -23; i <= 1; i++ {
			bounds = append(bounds, hour.Add(time.Duration(i)*time.Hour))
		}
		return bounds
	}
	step := (days + maxPeriods - 1) / maxPeriods
	for back := 0; back < days+step; back += step {
		bounds = append(bounds, time.Date(now.Year(), now.Month(), now.Day()+1-min(back, days), 0, 0, 0, 0, now.Location()))
	}
	slices.Reverse(bounds)
	return bounds
}
