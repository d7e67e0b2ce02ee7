package check

import (
	"cmp"
	"slices"
)

// A Group is the findings of one type and urgency.
type Group struct {
	Type     string
	Tier     Tier
	Signal   Signal
	Findings []Finding
}

// Rank groups findings, and puts what matters most first: critical defects,
// defects, questions, advice. Within each, the smaller groups lead, so that a
// rare fault is not buried under a common one.
func Rank(findings []Finding) []Group {
	var groups []Group
	for _, f := range findings {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Type == f.Type && g.Tier == f.Tier && g.Signal == f.Signal })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Type: f.Type, Tier: f.Tier, Signal: f.Signal})
		}
		groups[i].Findings = append(groups[i].Findings, f)
	}
	urgency := func(g Group) int {
		return 2*slices.Index([]Tier{Defect, Question, Advice}, g.Tier) + slices.Index([]Signal{Critical, Degraded}, g.Signal)
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(urgency(a)-urgency(b), len(a.Findings)-len(b.Findings), cmp.Compare(a.Type, b.Type))
	})
	return groups
}
