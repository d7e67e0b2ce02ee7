package project

import (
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

// LessonsIn returns the list items under a retrospective's "Lessons" heading, and whether it has one.
func LessonsIn(retro string) (lessons []string, found bool) {
	lessonsSection := lazy.New(`(?ims)^#+[ \t]+lessons\b[^\n]*$(.*?)(?:^#+[ \t]|\z)`)
	section := lessonsSection.FindStringSubmatch(plaintext.Normalize(retro))
	if section == nil {
		return nil, false
	}
	for _, item := range lazy.New(`(?m)^ ?(?:[-*+]|\d+[.)])[ \t]+(\S.*(?:\n[ \t]+\S.*)*)`).FindAllStringSubmatch(section[1], -1) {
		lessons = append(lessons, Line(item[1]))
	}
	return lessons, true
}

// learn passes over the lessons of the retrospective's earlier version, which the user may since have edited or removed.
func (p *Project) learn(retro, earlier string) error {
	lessons, _ := LessonsIn(retro)
	known, _ := LessonsIn(earlier)
	if lessons = slices.DeleteFunc(lessons, func(l string) bool { return slices.Contains(known, l) }); len(lessons) == 0 {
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
		text, err := s.folder(entry.ID).readOr(LessonsFile, "")
		if text == "" && err == nil {
			continue
		}
		var p *Project
		if err == nil {
			p, err = s.load(entry)
		}
		if err != nil {
			s.Warn("the lessons of " + entry.ID + " are left out: " + err.Error())
		} else if p.In(repo) {
			commentOrHeading := lazy.New(`(?ms:<!--.*?-->)|(?m:^#+ .*)`)
			body := commentOrHeading.ReplaceAllString(plaintext.Normalize(text), "")
			lines = append(lines, strings.Split(body, "\n")...)
		}
	}
	var kept string
	for _, line := range slices.Backward(lines) {
		line = Clip(strings.TrimRight(line, " \t"), maxLesson) + "\n"
		if len(kept)+len(line) > MaxLessons {
			break
		} else if line != "\n" && !strings.Contains("\n"+kept, "\n"+line) {
			kept = line + kept
		}
	}
	return strings.TrimSuffix(kept, "\n"), nil
}
