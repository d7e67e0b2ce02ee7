package lab

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
)

// A Selection holds the selectors of some tests, by the name of their toolchain.
type Selection map[string][]string

// anyCheckout stands for the checkout's path in a selector.
const anyCheckout = "<checkout>"

// in returns a toolchain's selectors for one checkout.
func (s Selection) in(toolchain, checkout string) (selectors []string) {
	for _, selector := range s[toolchain] {
		selectors = append(selectors, strings.ReplaceAll(selector, anyCheckout, checkout))
	}
	return selectors
}

// maxSelected is as many selectors as fit on a command line or in a pattern with room to spare.
const maxSelected = 100

// Select returns what runs some of a trial's tests without the rest, or nil if they cannot all be run so.
func (t Trial) Select(tests []report.Test) Selection {
	wanted := map[string]bool{}
	for _, test := range tests {
		wanted[test.ID()] = true
	}
	only := Selection{}
	for _, r := range t.Reports {
		for _, test := range r.Tests {
			switch {
			case !wanted[test.ID()] || slices.Contains(only[r.Toolchain], test.Selector):
			case test.Selector == "" || strings.Contains(test.Selector, "\n") || len(only[r.Toolchain]) == maxSelected:
				return nil
			default:
				only[r.Toolchain] = append(only[r.Toolchain], test.Selector)
			}
		}
	}
	if len(only) == 0 {
		return nil
	}
	return only
}
