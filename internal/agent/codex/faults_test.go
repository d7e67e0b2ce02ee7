package codex

import (
	"testing"
	"time"
)

func TestResetTimeIsLocalAndRoundedUp(t *testing.T) {
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2026, 12, 25, 10, 0, 0, 0, zone)
	for message, want := range map[string]time.Time{
		"or try again at 12:09 PM.":           time.Date(2026, 12, 25, 12, 10, 0, 0, zone),
		"Try again at Jan 2nd, 2027 3:04 AM.": time.Date(2027, 1, 2, 3, 5, 0, 0, zone),
		"Try again later.":                    {},
	} {
		if got := resetTime(message, now); !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", message, got, want)
		}
	}
}
