package forge

import (
	"strings"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	timestamp = lazy.New(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	// gh may have spelt out the escape character as ^[.
	colour = lazy.New(`(?:\x1b|\^\[)\[[\d;]*[A-Za-z]`)
)

// endOfLog returns the last lines of a job's log up to its last error, since a runner's clean-up comes after that.
func endOfLog(log string) string {
	const most = 6 << 10
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at+len(line)]
	}
	log = log[max(0, len(log)-8*most):]
	log = timestamp.ReplaceAllString(log, "")
	log = display.Drop(colour.ReplaceAllString(log, ""))
	if len(log) > most {
		log = log[len(log)-most:]
		if _, wholeLines, ok := strings.Cut(log, "\n"); ok && strings.TrimSpace(wholeLines) != "" {
			log = wholeLines
		}
	}
	return strings.TrimSpace(strings.ToValidUTF8(log, ""))
}
