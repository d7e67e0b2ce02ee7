// Package warning keeps a long-running command from repeating itself.
package warning

import (
	"maps"
	"sync"
	"time"
)

// Sparingly returns a warn that gives the same text at most once an hour. It is safe for concurrent use.
func Sparingly(warn func(string), now func() time.Time) func(string) {
	var mu sync.Mutex
	given := map[string]time.Time{}
	return func(text string) {
		mu.Lock()
		defer mu.Unlock()
		maps.DeleteFunc(given, func(_ string, at time.Time) bool { return now().Sub(at) > time.Hour })
		if _, recent := given[text]; !recent {
			given[text] = now()
			warn(text)
		}
	}
}
