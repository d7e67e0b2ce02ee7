package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
)

// Message returns what to tell the agent: the task, or the follow-up when resuming.
// It starts with fixed words, since a CLI takes a leading "/" as a command to itself.
func (r Request) Message() string {
	if r.Previous != nil {
		return "About your last attempt:\n\n" + cmp.Or(r.Followup, r.Prompt)
	}
	return "Your task:\n\n" + r.Prompt
}

// FullMessage is [Request.Message] for a CLI that has no separate place for System.
func (r Request) FullMessage() string {
	if r.Previous != nil || r.System == "" {
		return r.Message()
	}
	return "Your standing rules:\n\n" + r.System + "\n\n" + r.Message()
}

// ModelFlag returns the argument with which most CLIs take Model, or none if it is "".
func (r Request) ModelFlag() []string {
	if r.Model == "" {
		return nil
	}
	return []string{"--model=" + r.Model}
}

// Put writes a file under Scratch for a CLI to read, and returns its path. It
// follows no link out of Scratch, where an earlier, confined run may have left one.
func (r Request) Put(name string, content []byte) (string, error) {
	root, err := os.OpenRoot(r.Scratch)
	if err != nil {
		return "", err
	}
	err = errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, content, 0o600), root.Close())
	return filepath.Join(r.Scratch, name), err
}
