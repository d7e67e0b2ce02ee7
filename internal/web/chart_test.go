package web

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/work/task"
)

func TestChartsLeaveOutThePeriodsThatHaveNoValue(t *testing.T) {
	history := []task.Period{
		{},
		{Defects: new(35), Verified: 4, Accepted: 3, Rejected: 1, Spent: task.Spend{Tokens: 1500}},
		{Defects: new(10), Verified: 2, Spent: task.Spend{Tokens: 500}},
	}
	var got []string
	for _, c := range charts(history, 3) {
		text := fmt.Sprintf("%s %s, under %s:", c.Figure, c.Caption, c.Top)
		for _, mark := range c.Marks {
			text += fmt.Sprint(" ", mark.Height)
		}
		got = append(got, text)
	}
	want := []string{
		"10 at the last check, under 40: 87.5 25", "6 in 3 days, proven or not, under 4: 0 100 50",
		"75% of 4 decided, under 100%: 75", "2,000 tokens in 3 days, under 2,000: 0 75 25",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
