// Package forgetest gives tests a forge on loopback: a real Gitea, or a stand-in for GitHub that the real gh talks to.
package forgetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// ProgramsVariable names the folder that holds gitea and gh.
const ProgramsVariable = "DOJO_TEST_FORGES"

// The accounts that every site has. dojo acts as Bot, who can write to the Maintainer's repositories and administer none.
const (
	Maintainer = "maintainer"
	Bot        = "bot"
	Stranger   = "stranger"
)

// A Site is a forge.
type Site interface {
	// Login returns what a user with a home folder needs to act as Bot: variables, git's settings and dojo's.
	Login(tb testing.TB, home string) Login
	// Create returns a new, empty repository of the Maintainer's. If closed, Bot can only read it once it has forked it.
	Create(tb testing.TB, name string, closed bool) Repository
}

// A Login is what lets dojo act on a site.
type Login struct {
	Token               string
	Env                 []string
	GitConfig, Settings string
}

// A Repository is one on a site, with what people do there. Its methods end the test on an error.
type Repository interface {
	// URL is for git, as Bot. Fork makes Bot's fork, and returns that one's.
	URL() string
	Fork() string

	// OpenIssue returns the number of a new issue. Label has the Maintainer label it.
	OpenIssue(user, title, body string) int
	Label(issue int, label string)
	// Edit has the Stranger give their issue another "title" or "body", some seconds after all that has happened to it.
	Edit(issue int, field, text string)
	// Comment adds to an issue or a pull request, and Comments returns what has been added.
	Comment(user string, number int, body string)
	Comments(number int) []string

	// OpenPull opens a pull request for a branch as Bot would by hand. Pulls returns them all, oldest first.
	OpenPull(branch, body string)
	Pulls() []forge.Pull
	// Review asks for changes, with a remark on the first line of a file.
	Review(user string, pull int, body, path, remark string)
	// FailCheck reports that a job has failed on a commit, with a log.
	FailCheck(commit, name, log string)
	// Squash merges a pull request as one commit whose message has nothing of the original.
	Squash(pull int)
	Close(pull int)
}

// program returns the path of gitea or gh, or ends the test.
func program(tb testing.TB, name string) string {
	tb.Helper()
	dir := os.Getenv(ProgramsVariable)
	if dir == "" {
		testenv.Missing(tb, name+", in the folder that "+ProgramsVariable+" names")
	}
	return filepath.Join(dir, name)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
