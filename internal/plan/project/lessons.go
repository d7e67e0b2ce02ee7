package project

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/markdown"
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
	lessonsHeading = lazy.New(`(?i)^lessons\b`)
	saysNone       = lazy.New(`(?i)^\W*none\b`)
	onlyNone       = lazy.New(`(?i)^\W*none\W*$`)
	// listItem takes an item's text, with the indented lines that continue it.
	listItem         = lazy.New(`(?m)^ ?(?:[-*+]|\d+[.)])[ \t]+(\S.*(?:\n[ \t]+\S.*)*)`)
	commentOrHeading = lazy.New(`(?ms:<!--.*?-->)|(?m:^#+ .*)`)
)

// LessonsIn returns the list items under a retrospective's "Lessons" headings.
// usable means that there are some, or that it says that there are none.
func LessonsIn(retro string) (lessons []string, usable bool) {
	for _, section := range lessonSections(plaintext.Normalize(retro)) {
		usable = usable || saysNone.MatchString(section)
		for _, item := range listItem.FindAllStringSubmatch(section, -1) {
			if !onlyNone.MatchString(item[1]) {
				lessons = append(lessons, Line(item[1]))
			}
		}
	}
	return lessons, usable || len(lessons) > 0
}

// lessonSections returns the text under each "Lessons" heading, with its subsections.
// A title stands over the whole document, so it counts only if no section does, and only up to the next heading.
func lessonSections(retro string) (sections []string) {
	headings := markdown.Skim([]byte(retro), markdown.CommonMark).Headings
	var underTitle []string
	taken := 0
	for i, heading := range headings {
		if heading.Start < taken || !lessonsHeading.MatchString(heading.Text) {
			continue
		}
		isTitle := i == 0 && heading.Level == 1
		end := len(retro)
		for _, next := range headings[i+1:] {
			if isTitle || next.Level <= heading.Level {
				end = next.Start
				break
			}
		}
		if isTitle {
			underTitle = []string{retro[heading.End:end]}
		} else {
			sections = append(sections, retro[heading.End:end])
		}
		taken = end
	}
	if len(sections) == 0 {
		return underTitle
	}
	return sections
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
