package git

import (
	"context"
	"strings"
)

// CommitData is a commit taken apart, to be written again with some parts changed.
type CommitData struct {
	Tree    string
	Parents []string
	Message string

	// author holds the variables that keep the author and the date.
	author []string
}

// Subject returns the first line of the message.
func (c CommitData) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// ReadCommit takes a commit apart.
func (r *Repo) ReadCommit(ctx context.Context, commit string) (CommitData, error) {
	out, err := r.Run(ctx, "log", "-1", "--format=%P%x00%T%x00%an%x00%ae%x00%aI%x00%B", commit, "--")
	if err != nil {
		return CommitData{}, err
	}
	fields := strings.SplitN(string(out), "\x00", 6)
	return CommitData{
		Parents: strings.Fields(fields[0]), Tree: fields[1], Message: strings.TrimRight(fields[5], "\n") + "\n",
		author: []string{"GIT_AUTHOR_NAME=" + fields[2], "GIT_AUTHOR_EMAIL=" + fields[3], "GIT_AUTHOR_DATE=" + fields[4]},
	}, nil
}

// WriteCommit stores a commit, with the user as its committer. It moves no ref.
func (r *Repo) WriteCommit(ctx context.Context, c CommitData, sign bool) (string, error) {
	args := []string{"commit-tree", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	if sign {
		r, args = r.Attended(), append(args, "--gpg-sign")
	}
	out, err := r.WithEnv(c.author...).Feed(ctx, []byte(c.Message), args...)
	return strings.TrimSpace(string(out)), err
}

// Enabled reports whether a setting is true.
func (r *Repo) Enabled(ctx context.Context, name string) (bool, error) {
	value, err := r.Config(ctx, name, "--type=bool")
	return value == "true", err
}

// Signs reports whether the user's commits are signed.
func (r *Repo) Signs(ctx context.Context) (bool, error) { return r.Enabled(ctx, "commit.gpgSign") }

// SignOff returns a message with the user's Signed-off-by, unless it has that already.
func (r *Repo) SignOff(ctx context.Context, message string) (string, error) {
	ident, err := r.Line(ctx, "var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return "", err
	}
	trailer := "Signed-off-by: " + ident[:strings.LastIndexByte(ident, '>')+1]
	out, err := r.Feed(ctx, []byte(message), "interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", "--trailer", trailer)
	return string(out), err
}
