// Package openclaw carries the files of dojo's OpenClaw plugin into the binary.
// To get the plugin, run `dojo setup openclaw`.
package openclaw

import (
	"embed"
	"io/fs"
)

//go:embed *.js package.json openclaw.plugin.json
var files embed.FS

// Files returns the plugin's files, without the skills and the tools' definitions that dojo adds.
func Files() fs.FS { return files }
