package sandbox

import (
	_ "embed"
	"fmt"
	"strings"
)

//go:embed seatbelt.sb
var baseProfile string

// profile returns a layout that has only closed, readable and writable paths as Seatbelt reads it. The last rule that matches decides.
func (l layout) profile() string {
	var text strings.Builder
	text.WriteString(baseProfile)
	for _, r := range l.Rules {
		path := `(subpath "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(r.Path) + `")`
		switch r.Access {
		case closed:
			// Metadata stays open, since no path can be resolved without that of the folders above it.
			fmt.Fprintf(&text, "(deny file-read-data file-write* network-outbound %s)\n", path)
		case readable:
			fmt.Fprintf(&text, "(allow file-read-data %s)\n", path)
		case writable:
			fmt.Fprintf(&text, "(allow file-read-data file-write* network-bind network-inbound network-outbound %s)\n", path)
		default:
		}
	}
	return text.String()
}
