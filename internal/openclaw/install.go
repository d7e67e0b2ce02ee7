package openclaw

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
	"github.com/dojo/dojo/internal/plan/tool"
	"github.com/dojo/dojo/internal/sys/fault"
	plugin "github.com/dojo/dojo/plugins/openclaw"
)

// ID is the plugin's name in OpenClaw's settings.
const ID = "dojo"

// setupFile tells the plugin of the binary and its tools, and marks the folder as one that dojo wrote.
const setupFile = "dojo.json"

// Write puts the whole plugin in dir, set to run the program at binary, and reports
// on its skills. It refuses a folder that has other things in it. Only with force
// does it replace a skill that was edited.
func Write(dir, binary string, force bool) (skill.Installation, error) {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		if _, err := os.Stat(filepath.Join(dir, setupFile)); err != nil {
			return skill.Installation{}, fault.Input("usage",
				"%s is not empty, and holds no plugin of dojo's: name a new folder with --dir", dir)
		}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return skill.Installation{}, fault.Input("usage", "cannot put the plugin in %s: %w", dir, err)
	}
	if err := writeShim(dir, binary); err != nil {
		return skill.Installation{}, fault.Outside("plugin", "cannot write the plugin: %w", err)
	}
	return skill.Install(filepath.Join(dir, "skills"), force)
}

func writeShim(dir, binary string) error {
	setup, err := json.MarshalIndent(struct {
		Binary string      `json:"binary"`
		Tools  []tool.Tool `json:"tools"`
	}{binary, tool.All(project.Store{})}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Write setupFile first. Without it, a second run would refuse the folder that an interrupted one left.
	if err := renameio.WriteFile(filepath.Join(dir, setupFile), append(setup, '\n'), 0o644); err != nil {
		return err
	}
	return fs.WalkDir(plugin.Files(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(plugin.Files(), name)
		if err != nil {
			return err
		}
		return renameio.WriteFile(filepath.Join(dir, name), content, 0o644)
	})
}
