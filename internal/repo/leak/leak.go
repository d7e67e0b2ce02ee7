// Package leak finds the secrets that some commits would give away if they were pushed.
// It looks for known values, and does not guess at what else may be a secret.
package leak

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A Place is a part of a commit that can hold a secret.
type Place int

// The places.
const (
	Content Place = iota
	Name
	Message
)

// A Leak is a place that holds a secret.
type Leak struct {
	Place Place
	// Path has its secrets masked, and is "" for a message. Line is 0 but for content.
	Path string
	Line int
	// Commit is set for a message, and for a file that the last commit no longer has in that form.
	Commit string
}

// A sighting is a place, and the first line on which each secret shows there.
type sighting struct {
	Leak
	lines map[string]int
}

// A version is a file as some commit has it. commit is "" for the last.
type version struct {
	git.Change
	commit string
}

// Find returns the leaks in the commits that head has beyond base: in their messages, and in the
// names and contents of their files. A value that base already holds is no secret.
func Find(ctx context.Context, repo *git.Repo, secrets proc.Masker, base, head string) ([]Leak, error) {
	if secrets.Empty() {
		return nil, nil
	}
	files, err := versions(ctx, repo, base, head)
	if err != nil {
		return nil, err
	}
	inFiles, err := scanFiles(ctx, repo, secrets, files)
	if err != nil {
		return nil, err
	}
	inMessages, err := scanMessages(ctx, repo, secrets, base, head)
	if err != nil {
		return nil, err
	}
	sightings := slices.DeleteFunc(append(inFiles, inMessages...), func(s sighting) bool { return len(s.lines) == 0 })
	if len(sightings) == 0 {
		return nil, nil
	}

	// Search the base only for the secrets that were seen. The files that the change replaces count whatever their size.
	var seen, replaced []string
	for _, s := range sightings {
		seen = slices.AppendSeq(seen, maps.Keys(s.lines))
	}
	for _, f := range files {
		if f.commit == "" && f.Old.Regular() {
			replaced = append(replaced, f.Old.Object)
		}
	}
	sighted := proc.NewMasker(nil, seen...)
	held, err := Held(ctx, repo, sighted, base, replaced...)
	if err != nil {
		return nil, err
	}
	return leaksAmong(sightings, held, sighted.Sparing(held)), nil
}

// leaksAmong returns the sightings of secrets that the base does not hold. A file's name, and its content, are listed once.
func leaksAmong(sightings []sighting, held map[string]bool, masker proc.Masker) (leaks []Leak) {
	for _, s := range sightings {
		maps.DeleteFunc(s.lines, func(secret string, _ int) bool { return held[secret] })
		s.Path = masker.Mask(s.Path)
		listed := func(l Leak) bool { return l.Place != Message && l.Place == s.Place && l.Path == s.Path }
		if len(s.lines) == 0 || slices.ContainsFunc(leaks, listed) {
			continue
		}
		if s.Place == Content {
			s.Line = slices.Min(slices.Collect(maps.Values(s.lines)))
		}
		leaks = append(leaks, s.Leak)
	}
	return leaks
}

// versions lists the files that head changes, and then the forms that they and others had on the way.
func versions(ctx context.Context, repo *git.Repo, base, head string) (files []version, err error) {
	listed := map[git.Entry]bool{}
	add := func(commit string, c git.Change) {
		if c.New.Exists() && !listed[c.New] {
			listed[c.New] = true
			files = append(files, version{c, commit})
		}
	}
	changes, err := repo.Diff(ctx, base, head)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		add("", c)
	}
	err = repo.Log(ctx, base+".."+head, add)
	return files, err
}

func scanFiles(ctx context.Context, repo *git.Repo, secrets proc.Masker, files []version) (sightings []sighting, err error) {
	inBlob := map[string]map[string]int{}
	for _, f := range files {
		if f.New.Mode != git.ModeSubmodule {
			inBlob[f.New.Object] = nil
		}
	}
	err = repo.Stream(ctx, slices.Collect(maps.Keys(inBlob)), func(id string, content io.Reader) (err error) {
		inBlob[id], err = secrets.Scan(content)
		return err
	})
	for _, f := range files {
		sightings = append(sightings, sighting{Leak{Place: Content, Path: f.New.Path, Commit: f.commit}, inBlob[f.New.Object]})
		if !f.Old.Exists() {
			inName, scanErr := secrets.Scan(strings.NewReader(f.New.Path))
			sightings = append(sightings, sighting{Leak{Place: Name, Path: f.New.Path, Commit: f.commit}, inName})
			err = cmp.Or(err, scanErr)
		}
	}
	return sightings, err
}

func scanMessages(ctx context.Context, repo *git.Repo, secrets proc.Masker, base, head string) (sightings []sighting, err error) {
	entries, err := repo.List(ctx, "log", "-z", "--format=%H %B", base+".."+head, "--")
	for _, entry := range entries {
		commit, message, _ := strings.Cut(entry, " ")
		lines, scanErr := secrets.Scan(strings.NewReader(message))
		sightings = append(sightings, sighting{Leak{Place: Message, Commit: commit}, lines})
		err = cmp.Or(err, scanErr)
	}
	return sightings, err
}
