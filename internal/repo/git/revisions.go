package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Revision is one commit's change to one file.
type Revision struct {
	Commit string
	// Time is the commit's date, in seconds since 1970.
	Time int64
	Path string
	// Old and New are blobs. One is empty where the file is added or removed.
	Old, New string
}

// Revisions lists the changes up to a tip and from a time on, newest first: to
// the given paths or, with none, to all. Merges are left out and renames are not followed.
func (r *Repo) Revisions(ctx context.Context, tip string, since int64, paths []string) ([]Revision, error) {
	fields, err := r.List(ctx, slices.Concat([]string{"log", "--format=%H %ct", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--no-follow", "--root", "--no-merges", "--topo-order", fmt.Sprint("--max-age=", since), tip, "--"}, paths)...)
	if err != nil {
		return nil, err
	}
	var all []Revision
	visitChanges(fields, func(line string, c Change) {
		commit, date, _ := strings.Cut(line, " ")
		seconds, _ := strconv.ParseInt(date, 10, 64) // git prints no date for a commit whose own is malformed
		all = append(all, Revision{Commit: commit, Time: seconds, Path: c.New.Path, Old: c.Old.blob(), New: c.New.blob()})
	})
	return all, nil
}

// blob returns the id of the entry's content, or "" if it has none.
func (e Entry) blob() string {
	if !e.Exists() || e.Mode == ModeSubmodule {
		return ""
	}
	return e.Object
}

// Touched lists the paths that a commit changed.
func (r *Repo) Touched(ctx context.Context, commit string) ([]string, error) {
	return r.List(ctx, "diff-tree", "-r", "-z", "--root", "--no-commit-id", "--name-only", commit, "--")
}

// A Match is a line of a file.
type Match struct{ Path, Text string }

// Grep finds the lines of a commit's text files, of those that the pathspecs select, that hold one of the words.
func (r *Repo) Grep(ctx context.Context, commit string, words, pathspecs []string) ([]Match, error) {
	args := []string{
		"grep", "-z", "-I", "-F", "-w", "--threads=1", "--no-line-number", "--no-column", "--no-color", "--no-textconv",
		"-f", "-", commit, "--",
	}
	out, err := r.WithEnv("GIT_LITERAL_PATHSPECS=0").Feed(ctx, []byte(strings.Join(words, "\n")), slices.Concat(args, pathspecs)...)
	if Exited(err, 1) {
		return nil, nil
	}
	var matches []Match
	for line := range strings.Lines(string(out)) {
		name, text, _ := strings.Cut(strings.TrimPrefix(line, commit+":"), "\x00")
		matches = append(matches, Match{name, strings.TrimSpace(text)})
	}
	return matches, err
}
