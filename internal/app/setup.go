package app

import (
	"context"
	"fmt"

	"github.com/dojo/dojo/internal/lab/setup"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Proposal is the settings file that `dojo setup` would leave.
type Proposal struct {
	File config.File
	// New means that it differs from the file on disk, and Empty that there are no verify commands to be had.
	New, Empty bool
}

// Propose returns the working tree's settings, with verify commands added if it has none.
func (r *Repository) Propose(ctx context.Context) (Proposal, error) {
	t, err := r.Trees.Working(ctx)
	if err != nil {
		return Proposal{}, err
	}
	found, err := setup.Detect(ctx, t)
	if err != nil {
		return Proposal{}, err
	}
	return r.ProposeThese(found)
}

// ProposeThese is like Propose, with the commands given.
func (r *Repository) ProposeThese(found config.Verify) (Proposal, error) {
	file, err := r.ConfigFile()
	if err != nil {
		return Proposal{}, err
	}
	own, err := config.Load(config.File{}, file)
	if err != nil || len(own.Verify.Commands) > 0 {
		return Proposal{File: file}, err
	}
	if len(found.Commands) == 0 {
		return Proposal{File: file, Empty: true}, nil
	}
	if file.Content, err = setup.Render(file.Content, found); err != nil {
		return Proposal{}, err
	}
	if _, err := config.Load(config.File{}, file); err != nil {
		return Proposal{}, fault.Input("config", "%s already has a [verify] table, which dojo will not edit. Add this to it, and run `dojo setup` again:\n  commands = %s",
			config.RepoFile, setup.List(found.Commands))
	}
	return Proposal{File: file, New: true}, nil
}

// Adopt writes a proposal, trusts its commands and puts it in force.
func (r *Repository) Adopt(p Proposal) error {
	if err := r.Use(p.File); err != nil {
		return err
	}
	if p.New {
		if err := setup.Write(r.Git.Root, p.File.Content); err != nil {
			return fmt.Errorf("writing %s: %w", config.RepoFile, err)
		}
	}
	return r.Trust.Grant(r.config.Commands)
}
