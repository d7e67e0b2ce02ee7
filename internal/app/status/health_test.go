package status_test

import (
	"testing"
	"time"

	"github.com/dojo/dojo/internal/app/status"
)

func TestBoundsCoverExactlyTheDaysAskedFor(t *testing.T) {
	now := time.Date(2030, 3, 10, 14, 20, 0, 0, time.FixedZone("", 5*3600+1800))
	midnight := time.Date(2030, 3, 11, 0, 0, 0, 0, now.Location())
	for days := 2; days <= 366; days++ {
		bounds := status.Bounds(now, days)
		if len(bounds) > 32 || !bounds[0].Equal(midnight.AddDate(0, 0, -days)) || !bounds[1].After(bounds[0]) || !bounds[len(bounds)-1].Equal(midnight) {
			t.Fatalf("%d days: %v", days, bounds)
		}
	}
	if hours := status.Bounds(now, 1); len(hours) != 25 || hours[24].Format("2 15:04") != "10 15:00" {
		t.Errorf("one day: %v", hours)
	}
}
