// Package forge talks to the service that hosts a repository: GitHub, Gitea or Forgejo.
//
// Their APIs are much alike, so a [Forge] does what they share and leaves the rest to a dialect.
// Anybody may have written the text that comes from a forge, unless [Forge.CanWrite] vouches for its author.
package forge

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A Forge is one repository on a forge. It is for one goroutine.
type Forge struct {
	Address

	api     *client
	dialect dialect
	// writers remembers the answers of CanWrite.
	writers map[string]bool
}

// A dialect is what one kind of forge does in its own way.
type dialect interface {
	// checkAccess returns an error if the login is known to be unable to open a pull request, or to comment on one.
	checkAccess(ctx context.Context, f *Forge) error
	// events returns what has happened to an issue, oldest first.
	events(ctx context.Context, f *Forge, issue int) ([]issueEvent, error)
	// lastEdit returns when an issue's text was last edited, or the zero time if that is not known.
	lastEdit(ctx context.Context, f *Forge, issue Issue, events []issueEvent) (time.Time, error)
	// comments returns those on an issue or a pull request, and remarks those in a review.
	comments(ctx context.Context, f *Forge, number int) ([]Comment, error)
	remarks(ctx context.Context, f *Forge, pull int, review int64) ([]Remark, error)
	// inferWriter says whether a user has write access, for a login that may not ask outright. review may be nil.
	inferWriter(ctx context.Context, f *Forge, login string, review *Review) (bool, error)
	// failures returns the checks of a commit that have failed, and log the whole log of one, or "".
	failures(ctx context.Context, f *Forge, commit string) ([]Failure, error)
	log(ctx context.Context, f *Forge, commit string, failure Failure) (string, error)
}

// A User is an account.
type User struct {
	Login string `json:"login"`
}

// Of returns another repository on the same forge, by its "owner/name".
func (f *Forge) Of(repository string) *Forge {
	other := *f
	other.Repository, other.writers = repository, map[string]bool{}
	return &other
}

// path returns the API's path of something in the repository.
func (f *Forge) path(parts ...string) string {
	owner, name, _ := strings.Cut(f.Repository, "/")
	all := append([]string{"repos", owner, name}, parts...)
	for i, part := range all {
		all[i] = url.PathEscape(part)
	}
	return "/" + strings.Join(all, "/")
}

func decimal[T int | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// CodeUnknownAccess is the code of the error for a user whose access the login may not see.
const CodeUnknownAccess = "access"

// CanWrite reports whether a user may push to the repository.
func (f *Forge) CanWrite(ctx context.Context, login string) (bool, error) {
	return f.canWrite(ctx, login, nil)
}

// ReviewerCanWrite is [Forge.CanWrite] for the author of a review, of whom a forge may tell more.
func (f *Forge) ReviewerCanWrite(ctx context.Context, review Review) (bool, error) {
	return f.canWrite(ctx, review.User.Login, &review)
}

func (f *Forge) canWrite(ctx context.Context, login string, review *Review) (bool, error) {
	if can, known := f.writers[login]; known || login == "" {
		return can, nil
	}
	answer, err := get[struct {
		Permission string `json:"permission"`
	}](ctx, f.api, f.path("collaborators", login, "permission"), nil)
	can := answer.Permission == "write" || answer.Permission == "admin" || answer.Permission == "owner"
	switch {
	case hasStatus(err, http.StatusNotFound): // a bot, or an account that is gone
		err = nil
	case hasStatus(err, http.StatusForbidden):
		can, err = f.dialect.inferWriter(ctx, f, login, review)
	}
	if err == nil {
		f.writers[login] = can
	}
	return can, err
}
