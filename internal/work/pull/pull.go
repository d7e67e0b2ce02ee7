// Package pull takes verified changes to pull requests, and follows them there.
//
// A [Delivery] pushes one change, or a revision of it, and opens or updates its pull request.
// [Service.Follow] turns what happens next into the task's status. Neither runs a model.
package pull

import (
	"context"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/work/task"
)

// Deps are what a [Service] uses.
type Deps struct {
	Repo   *git.Repo
	Store  *task.Store
	Finder *forge.Finder
	// Masker returns what hides the user's secrets, in what goes to a forge and in what is kept of its answers.
	Masker func() proc.Masker
	Warn   func(string)
}

// A Service deals with the pull requests of one clone's tasks.
type Service struct {
	repo   *git.Repo
	store  *task.Store
	finder *forge.Finder
	masker func() proc.Masker
	warn   func(string)
	// forges is set in the copy that does one round of following. It has those that were found, by remote.
	forges map[string]*forge.Forge
}

// NewService returns a service.
func NewService(deps Deps) *Service {
	return &Service{repo: deps.Repo, store: deps.Store, finder: deps.Finder, masker: deps.Masker, warn: deps.Warn}
}

// forgeOf returns the forge behind a remote, or nil if dojo does not know it.
func (s *Service) forgeOf(ctx context.Context, remote string) (*forge.Forge, error) {
	if found, known := s.forges[remote]; known {
		return found, nil
	}
	found, err := s.finder.Find(ctx, remote)
	if err == nil && s.forges != nil {
		s.forges[remote] = found
	}
	return found, err
}
