package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dojo/dojo/internal/repo/trust"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Change is what a proposal does to the settings file.
type Change int

const (
	// Kept means that the file has verify commands already, and stays as it is.
	Kept Change = iota
	// Added means that verify commands are added to the file.
	Added
	// NoneFound means that the file has no verify commands, and there are none to add.
	NoneFound
)

// A Proposal is the settings file that `dojo setup` would leave.
type Proposal struct {
	File   config.File
	Change Change
}

// Propose returns a repository's settings file, with the commands that were found added if it has none.
func Propose(file config.File, found Plan) (Proposal, error) {
	own, err := config.Load(config.File{}, file)
	switch {
	case err != nil:
		return Proposal{}, err
	case len(own.Verify.Commands) > 0:
		return Proposal{file, Kept}, nil
	case len(found.Steps)+len(found.Notes) == 0:
		return Proposal{file, NoneFound}, nil
	}

	original := file
	if file.Content, err = Render(file.Content, found); err != nil {
		return Proposal{}, err
	}
	if _, err := config.Load(config.File{}, file); err != nil {
		if !found.HasTests() {
			return Proposal{original, NoneFound}, nil // the user's own table says how checkouts are set up
		}
		return Proposal{}, fault.Input("config",
			"%s already has a [verify] table, which dojo will not edit. "+
				"Add this to it, and run `dojo setup` again:\n  commands = %s",
			config.RepoFile, List(found.Verify().Commands))
	}
	return Proposal{file, Added}, nil
}

// Adopt writes the proposal to the working tree at root, and trusts the commands of cfg, which was loaded from it.
func (p Proposal) Adopt(root string, cfg config.Config, trusted trust.Store) error {
	if p.Change == Added {
		if err := Write(root, p.File.Content); err != nil {
			return fmt.Errorf("writing %s: %w", config.RepoFile, err)
		}
	}
	return trusted.Grant(cfg.Commands)
}

// An Offer records that the user was asked whether to set a clone up, which happens once.
type Offer struct{ File string }

// Made reports whether they have been asked.
func (o Offer) Made() bool {
	_, err := os.Stat(o.File)
	return err == nil
}

// Record notes that they have.
func (o Offer) Record() error {
	return errors.Join(os.MkdirAll(filepath.Dir(o.File), 0o755), os.WriteFile(o.File, nil, 0o644))
}
