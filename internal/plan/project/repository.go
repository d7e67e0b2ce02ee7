package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	ours, _ := os.Stat(home.GitDir) // SameFile is false if either is missing
	theirs, _ := os.Stat(repo.Common)
	return os.SameFile(ours, theirs)
}

// Elsewhere reports whether the project belongs to a repository other than the one that dojo was run in.
func (p *Project) Elsewhere() bool {
	return p.Home() != nil && (p.store.Here == nil || !p.In(p.store.Here))
}

// OfHere returns the projects that belong to the repository that dojo was run in and
// are not archived, the last used first. One that is damaged is passed over.
func (s Store) OfHere() ([]*Project, error) {
	ix, err := s.index()
	if err != nil || s.Here == nil {
		return nil, err
	}
	var projects []*Project
	for i, entry := range ix.Projects {
		if entry.Archived || ix.superseded(i) {
			continue
		}
		if p, err := s.load(entry); err == nil && p.In(s.Here) {
			projects = append(projects, p)
		}
	}
	slices.SortStableFunc(projects, func(a, b *Project) int {
		return strings.Compare(b.Meta.LastAccessedAt, a.Meta.LastAccessedAt)
	})
	return projects, nil
}

// DefaultID returns the id of the project to show when none is named. That is the active one, as "",
// unless this repository has projects and the active one is none of them.
func (s Store) DefaultID() (string, error) {
	active, err := s.Get("")
	if err == nil && s.Here != nil && active.In(s.Here) {
		return "", nil
	}
	own, err := s.OfHere()
	if len(own) == 0 {
		return "", err
	}
	return own[0].ID, nil
}

// CheckHome refuses a project that belongs to a repository other than repo. One that has none passes.
func (p *Project) CheckHome(repo *git.Repo) error {
	if p.Home() == nil || p.In(repo) {
		return nil
	}
	return fault.Input("elsewhere",
		"%[1]s belongs to the repository %[2]s: run dojo there or, if that has moved here, run `dojo switch %[1]s --here`",
		p.ID, p.Home().Root)
}

// Commissioned reports whether any track has a task.
func (p *Project) Commissioned() bool {
	return slices.ContainsFunc(p.Tracks, func(t Track) bool { return t.Task != "" })
}
