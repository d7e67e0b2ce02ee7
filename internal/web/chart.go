package web

import (
	"fmt"
	"math"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/work/task"
)

// A chart is one measure over time, laid out in percentages so that it fits any width.
type chart struct {
	// Figure sums the chart up, and Caption says how.
	Name, Title, Figure, Caption string
	// Top is the value at the top edge, and From the time at the left one.
	Top, From string
	// Line joins the marks. Without it they are bars.
	Line  bool
	Marks []chartMark
}

// A chartMark is one period's value.
type chartMark struct {
	// Left and Width are its period's column, and X and Y its point. A line comes to it from FromX and FromY.
	Left, Width, X, Y, Height, FromX, FromY float64
	Label                                   string
}

// A measure gives a period's value, if it has one, and writes a value.
type measure struct {
	of    func(task.Period) (float64, bool)
	write func(float64) string
	// least is the lowest that the top edge may be.
	least float64
}

// sumOf adds up some periods. Its count of defects is the last period's.
func sumOf(history []task.Period) (sum task.Period) {
	for _, p := range history {
		sum.Defects = p.Defects
		sum.Verified += p.Verified
		sum.Accepted += p.Accepted
		sum.Rejected += p.Rejected
		sum.Spent.USD += p.Spent.USD
		sum.Spent.Tokens += p.Spent.Tokens
	}
	return sum
}

func openDefects(p task.Period) (float64, bool) {
	if p.Defects == nil {
		return 0, false
	}
	return float64(*p.Defects), true
}

func acceptanceRate(p task.Period) (float64, bool) {
	decided := p.Accepted + p.Rejected
	if decided == 0 {
		return 0, false
	}
	return percent(float64(p.Accepted), float64(decided)), true
}

func verifiedFixes(p task.Period) (float64, bool) { return float64(p.Verified), true }
func dollarsSpent(p task.Period) (float64, bool)  { return p.Spent.USD, true }
func tokensSpent(p task.Period) (float64, bool)   { return float64(p.Spent.Tokens), true }

func charts(history []task.Period, days int) []chart {
	sum := sumOf(history)
	asCount := func(v float64) string { return display.Grouped(int(v)) }
	asPercent := func(v float64) string { return fmt.Sprintf("%.0f%%", v) }
	defects := measure{of: openDefects, write: asCount, least: 1}
	verified := measure{of: verifiedFixes, write: asCount, least: 1}
	rate := measure{of: acceptanceRate, write: asPercent, least: 100}
	spend := measure{of: dollarsSpent, write: display.USD, least: 1}

	span, layout := "in "+display.GroupedCount(days, "day"), "2 Jan"
	if days == 1 {
		span, layout = "in 24 hours", "15:04"
	}
	spent := span
	switch {
	case sum.Spent.Tokens > 0 && sum.Spent.USD > 0:
		spent = "and " + display.GroupedCount(int(sum.Spent.Tokens), "token") + " with no price"
	case sum.Spent.Tokens > 0:
		spend = measure{of: tokensSpent, write: asCount, least: 1}
		spent = "tokens " + span
	}
	decided := "of " + display.Grouped(sum.Accepted+sum.Rejected) + " decided"
	if sum.Accepted+sum.Rejected == 0 {
		decided = "nothing is decided yet"
	}
	return []chart{
		defects.draw(chart{Name: "defects", Title: "Open defects", Caption: "at the last check", Line: true},
			history, sum, layout),
		verified.draw(chart{Name: "verified", Title: "Verified fixes", Caption: span + ", proven or not"}, history, sum, layout),
		rate.draw(chart{Name: "rate", Title: "Acceptance rate", Caption: decided, Line: true}, history, sum, layout),
		spend.draw(chart{Name: "spend", Title: "Spend", Caption: spent}, history, sum, layout),
	}
}

func (m measure) draw(c chart, history []task.Period, sum task.Period, layout string) chart {
	top := m.least
	for _, p := range history {
		if v, ok := m.of(p); ok {
			top = max(top, v)
		}
	}
	// The top edge is rounded up to one significant digit.
	unit := math.Pow(10, math.Floor(math.Log10(top)))
	top = math.Ceil(top/unit) * unit
	c.Top = m.write(top)
	c.From = history[0].Start.Format(layout)
	c.Figure = "–"
	if v, ok := m.of(sum); ok {
		c.Figure = m.write(v)
	}
	n := float64(len(history))
	for i, p := range history {
		v, ok := m.of(p)
		if !ok {
			continue
		}
		mark := chartMark{
			Left: percent(float64(i)+0.12, n), Width: percent(0.76, n), X: percent(float64(i)+0.5, n),
			Y: percent(top-v, top), Height: percent(v, top), Label: "From " + p.Start.Format(layout) + ": " + m.write(v),
		}
		mark.FromX, mark.FromY = mark.X, mark.Y
		if len(c.Marks) > 0 {
			previous := c.Marks[len(c.Marks)-1]
			mark.FromX, mark.FromY = previous.X, previous.Y
		}
		c.Marks = append(c.Marks, mark)
	}
	return c
}

func percent(part, whole float64) float64 { return math.Round(part/whole*1e4) / 100 }
