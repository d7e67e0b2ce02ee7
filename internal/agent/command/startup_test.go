package command

import (
	"testing"
	"time"
)

func TestOnlyAMissingProgramIsAFailureToStartHoweverLate(t *testing.T) {
	for code, want := range map[int]bool{1: false, 126: true, 127: true, 139: false} {
		if got := diedStarting(code, time.Hour); got != want || !diedStarting(code, time.Second) {
			t.Errorf("status %d: got %t", code, got)
		}
	}
}
