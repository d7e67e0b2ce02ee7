package display

import (
	"fmt"
	"strconv"
)

// Count writes a number with its noun, whose plural takes an s: "1 file", "1200 files".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + plural(n, noun) }

// GroupedCount is [Count] with the digits in threes: "1,200 files".
func GroupedCount(n int, noun string) string { return Grouped(n) + " " + plural(n, noun) }

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Grouped writes a count with its digits in threes.
func Grouped(n int) string {
	text := strconv.Itoa(n)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// USD writes an amount of dollars, to the cent.
func USD(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

// Cost says what some work cost. It is free if no agent did it, and usd is nil if the agent did not say.
func Cost(usd *float64, free bool) string {
	switch {
	case free:
		return "no cost"
	case usd == nil:
		return "cost not reported"
	}
	return USD(*usd)
}

// Bytes writes a size on disk.
func Bytes(n int64) string {
	switch size := float64(n); {
	case size >= 1e9:
		return fmt.Sprintf("%.1f GB", size/1e9)
	case size >= 1e6:
		return fmt.Sprintf("%.0f MB", size/1e6)
	default:
		return fmt.Sprintf("%.0f kB", size/1e3)
	}
}
