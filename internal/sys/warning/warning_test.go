package warning_test

import (
	"slices"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/sys/warning"
)

func TestAWarningIsRepeatedOnlyAfterAnHour(t *testing.T) {
	now := time.Now()
	var given []string
	warn := warning.Sparingly(func(text string) { given = append(given, text) }, func() time.Time { return now })
	for _, step := range []struct {
		after time.Duration
		text  string
	}{{0, "a"}, {0, "b"}, {59 * time.Minute, "a"}, {2 * time.Minute, "a"}, {time.Minute, "a"}} {
		now = now.Add(step.after)
		warn(step.text)
	}
	if !slices.Equal(given, []string{"a", "b", "a"}) {
		t.Errorf("gave %q", given)
	}
}
