// Package batch divides the findings of linters into changes of a size that a person can review.
package batch

import (
	"cmp"
	"slices"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/tree"
)

const (
	// A batch has about smallest findings. It grows towards largest only to keep the number of batches down.
	smallest, largest, step = 25, 50, 5
	// few is the number of batches to stay within. It leaves room for other work under the default limits of ten.
	few = 8
)

// A Batch is the findings of one check that one change is to repair, in order of path and line.
type Batch struct {
	Findings []check.Finding
	// Fixable means that the check's fix command repairs them all.
	Fixable bool

	pool pool
}

// A pool is the findings that may share a batch. Those in tests stay apart, since an edit to a test has to be read.
type pool struct {
	rule             string
	fixable, inTests bool
}

// A family is the findings that should share one: a pool's that break the same rule of the linter.
type family struct {
	pool
	class string
}

// Plan divides findings, which are in the order of a scan. The batches are in the order to work on them.
func Plan(findings []check.Finding) []Batch {
	families := familiesOf(findings)
	var batches []Batch
	for size := smallest; size <= largest; size += step {
		batches = nil
		for _, whole := range families {
			batches = append(batches, split(whole, size)...)
		}
		if len(batches) <= few {
			break
		}
	}
	batches = gather(batches)

	// Nothing is built on a change to tests, which may wait for a person.
	turn := func(b Batch) int { return 2*number(b.pool.inTests) + number(!b.Fixable) }
	slices.SortStableFunc(batches, func(a, b Batch) int { return turn(a) - turn(b) })
	return batches
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}

// familiesOf returns each family as one batch, the largest first.
func familiesOf(findings []check.Finding) (families []Batch) {
	fixable, rest := check.SplitByFix(findings)
	index := map[family]int{}
	// Alike findings stay together, even if their classes differ in the numbers that a fingerprint leaves out.
	classes := map[string]string{}
	for _, f := range slices.Concat(fixable, rest) {
		kind := f.Fingerprint(0)
		classes[kind] = cmp.Or(classes[kind], f.Class)
		key := family{pool{f.Rule, f.Fix != nil, tree.IsTest(f.Path)}, classes[kind]}
		if key.fixable {
			key.class = "" // a fix command repairs all that it can in a file
		}
		if _, known := index[key]; !known {
			index[key] = len(families)
			families = append(families, Batch{Fixable: key.fixable, pool: key.pool})
		}
		families[index[key]].Findings = append(families[index[key]].Findings, f)
	}
	slices.SortStableFunc(families, func(a, b Batch) int { return len(b.Findings) - len(a.Findings) })
	return families
}

// split divides a family into even parts of at most size findings, as far as its units allow.
func split(whole Batch, size int) (parts []Batch) {
	total := len(whole.Findings)
	count := (total + size - 1) / size
	even := (total + count - 1) / count
	for _, unit := range units(whole, size) {
		last := len(parts) - 1
		if last < 0 || len(parts[last].Findings) >= even || len(parts[last].Findings)+len(unit) > size {
			parts = append(parts, Batch{Fixable: whole.Fixable, pool: whole.pool})
			last++
		}
		parts[last].Findings = append(parts[last].Findings, unit...)
	}
	for _, part := range parts {
		sortByPlace(part.Findings)
	}
	return parts
}

// units returns the findings that stay together: a file's or, if those are too many for an agent, the ones in it that are alike.
// Alike findings are told apart only by their order, which the repair of some would change for the others.
func units(whole Batch, size int) (all [][]check.Finding) {
	for _, inFile := range groupBy(whole.Findings, func(f check.Finding) string { return f.Path }) {
		if len(inFile) <= size || whole.Fixable {
			all = append(all, inFile)
		} else {
			all = append(all, groupBy(inFile, func(f check.Finding) string { return f.Key })...)
		}
	}
	return all
}

func groupBy(findings []check.Finding, key func(check.Finding) string) (groups [][]check.Finding) {
	index := map[string]int{}
	for _, f := range findings {
		if _, known := index[key(f)]; !known {
			index[key(f)] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key(f)]] = append(groups[index[key(f)]], f)
	}
	return groups
}

// gather joins the smallest batches of a pool, for as long as there are too many and two fit in one.
func gather(batches []Batch) []Batch {
	for len(batches) > few {
		first, second, found := smallestPair(batches)
		if !found {
			break
		}
		batches[first].Findings = slices.Concat(batches[first].Findings, batches[second].Findings)
		sortByPlace(batches[first].Findings)
		batches = slices.Delete(batches, second, second+1)
	}
	return batches
}

// smallestPair returns the places, in order, of the two batches of one pool that make the smallest batch together.
func smallestPair(batches []Batch) (first, second int, found bool) {
	least := largest + 1
	smallestOf := map[pool]int{}
	for i, b := range batches {
		other, seen := smallestOf[b.pool]
		if together := len(batches[other].Findings) + len(b.Findings); seen && together < least {
			first, second, least, found = other, i, together, true
		}
		if !seen || len(b.Findings) < len(batches[other].Findings) {
			smallestOf[b.pool] = i
		}
	}
	return first, second, found
}

func sortByPlace(findings []check.Finding) {
	slices.SortStableFunc(findings, func(a, b check.Finding) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
}
