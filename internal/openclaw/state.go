package openclaw

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
)

// original is the id of the plugin whose format the projects have, and the name of its folder.
const original = "dojo-genesis-plugin"

// stateDir returns the folder that a chat's projects and sessions are in: the
// one in the settings, else one that the original plugin has used, else dojo's own.
func stateDir(hostDir, setting string, env []string) (string, error) {
	if home := proc.Getenv(env, "HOME"); home != "" && strings.HasPrefix(setting+"/", "~/") {
		setting = home + setting[1:]
	}
	switch {
	case filepath.IsAbs(setting):
		return setting, nil
	case !filepath.IsAbs(hostDir):
		return "", fault.Input("config",
			"OpenClaw gave %q as its state directory: set plugins.entries.%s.config.stateDir to an absolute path",
			hostDir, ID)
	case setting != "":
		return filepath.Join(hostDir, setting), nil
	}
	// The original plugin repeats its folder's name in the path when it cannot ask OpenClaw for the state directory.
	for _, dir := range []string{filepath.Join(hostDir, original), filepath.Join(hostDir, original, original)} {
		if _, err := os.Lstat(filepath.Join(dir, "global-state.json")); err == nil {
			return dir, nil
		}
	}
	return filepath.Join(hostDir, "dojo-genesis"), nil
}
