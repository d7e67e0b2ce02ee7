package project

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
)

// A Repository is the clone that a project belongs to.
type Repository struct {
	Root string `json:"root"`
	// GitDir is the git directory that all the clone's working trees share.
	GitDir string `json:"gitDir"`
}

// Home returns the repository that the project belongs to, or nil if it has none yet.
func (p *Project) Home() *Repository {
	if within := p.store.Within; within != nil {
		return &Repository{within.Root, within.Common}
	}
	return p.Repository
}

// Bind records repo as the project's repository, in place of any other.
func (p *Project) Bind(repo *git.Repo) {
	if p.store.Within != nil {
		return // a path would be wrong in every other clone
	}
	p.Repository = &Repository{repo.Root, repo.Common}
	// The main working tree outlasts a linked one.
	if filepath.Base(repo.Common) == ".git" {
		p.Repository.Root = filepath.Dir(repo.Common)
	}
}

// In reports whether repo is a working tree of the project's repository.
func (p *Project) In(repo *git.Repo) bool {
	home := p.Home()
	if home == nil {
		return false
	}
	ours, _ := os.Stat(home.GitDir) // one that is missing is the same as nothing
	theirs, _ := os.Stat(repo.Common)
	return os.SameFile(ours, theirs)
}

// CheckHome refuses a project that belongs to a repository other than repo. One that has none passes.
func (p *Project) CheckHome(repo *git.Repo) error {
	if p.Home() == nil || p.In(repo) {
		return nil
	}
	return fault.Input("elsewhere", "%[1]s belongs to the repository %[2]s: run dojo there or, if that has moved here, run `dojo switch %[1]s --here`", p.ID, p.Home().Root)
}

// Commissioned reports whether any track is.
func (p *Project) Commissioned() bool {
	return slices.ContainsFunc(p.Tracks, func(t Track) bool { return t.Task != "" })
}
