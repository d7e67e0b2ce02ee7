package project

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

const (
	// LessonsFile is the page, in a project's folder, that its retrospectives add to.
	LessonsFile = "LESSONS.md"
	// MaxLessons is the size in bytes of the most that [Store.Lessons] returns.
	MaxLessons = 4 << 10
	maxLesson  = 600
)

var (
	lessonsSection = lazy.New(`(?ims)^#+[ \t]+lessons\b[^\n]*$(.*?)(?:^#+[ \t]|\z)`)
	// listItem takes an item's text, with the indented lines that continue it.
	listItem         = lazy.New(`(?m)^ ?(?:[-*+]|\d+[.)])[ \t]+(\S.*(?:\n[ \t]+\S.*)*)`)
	commentOrHeading = lazy.New(`(?ms:<!--.*?-->)|(?m:^#+ .*)`)
)

// LessonsIn returns the list items under a retrospective's "Lessons" heading, and whether it has one.
func LessonsIn(retro string) (lessons []string, found bool) {
	section := lessonsSection.FindStringSubmatch(plaintext.Normalize(retro))
	if section == nil {
		return nil, false
	}
	for _, item := range listItem.FindAllStringSubmatch(section[1], -1) {
		lessons = append(lessons, Line(item[1]))
	}
	return lessons, true
}

// stageLessons adds a retrospective's lessons to LESSONS.md. It skips those of its earlier version,
// which the user may since have edited or removed there.
func (p *Project) stageLessons(retro, earlier string) error {
	lessons, _ := LessonsIn(retro)
	known, _ := LessonsIn(earlier)
	lessons = slices.DeleteFunc(lessons, func(l string) bool { return slices.Contains(known, l) })
	if len(lessons) == 0 {
		return nil
	}
	fresh := "# Lessons: " + p.ID + "\n\n" +
		"<!-- Agents in this project's repository are given these lines. Edit or delete them freely. -->\n\n"
	return p.revise(LessonsFile, fresh, func(text string) string {
		for _, lesson := range lessons {
			text = appendNew(text, "- "+lesson)
		}
		return text
	})
}

// Lessons returns the lessons of all the projects of a repository, archived ones
// too, as lines of Markdown. Where they do not all fit, the newest stay.
func (s Store) Lessons(repo *git.Repo) (string, error) {
	ix, err := s.index()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, entry := range ix.Projects {
		own, err := s.lessonLines(entry, repo)
		if err != nil {
			s.Warn("the lessons of " + entry.ID + " are left out: " + err.Error())
		}
		lines = append(lines, own...)
	}
	var kept string
	for _, line := range slices.Backward(lines) {
		line = Clip(strings.TrimRight(line, " \t"), maxLesson) + "\n"
		if len(kept)+len(line) > MaxLessons {
			break
		}
		if line != "\n" && !strings.Contains("\n"+kept, "\n"+line) {
			kept = line + kept
		}
	}
	return strings.TrimSuffix(kept, "\n"), nil
}

// lessonLines returns the lines of a project's LESSONS.md, without comments and headings, if the project belongs to repo.
func (s Store) lessonLines(entry Metadata, repo *git.Repo) ([]string, error) {
	text, err := s.folder(entry.ID).read(LessonsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if text == "" {
		return nil, err
	}
	p, err := s.load(entry)
	if err != nil || !p.In(repo) {
		return nil, err
	}
	return strings.Split(commentOrHeading.ReplaceAllString(plaintext.Normalize(text), ""), "\n"), nil
}
