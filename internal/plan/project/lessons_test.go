package project_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/plan/project"
)

func TestLessonsAreFoundWhereverTheirSectionStands(t *testing.T) {
	const unusable = "unusable"
	for retro, want := range map[string]string{
		"# Lessons from tides\n- Intro\n## What hurt\n- Pain\n## Lessons\n- A":      "A",
		"# Retro\n## Lessons\n### Tests\n- A\n### Lessons for CI\n- B\n## End\n- C": "A|B",
		"## Lessons for tests\n- A\n## Costs\n- C\n## Lessons for CI\n- B":          "A|B",
		"## Lessons\n- A\n\n```sh\n# a comment\n```\n\n- B":                         "A|B",
		"# Retro\n## **Lessons**\n- A":                                              "A",
		"# Lessons\n- A\n## Costs\n- C":                                             "A",
		"# Retro\n## Lessons\n\nNone.":                                              "",
		"# Retro\n## Lessons\n\n- None":                                             "",
		"# Retro\n## Lessons\n\n- None of it is cached":                             "None of it is cached",
		"# Lessons from tides\n## What hurt\n- Pain":                                unusable,
		"# Retro\n## Lessons\n\nRun make gen first.":                                unusable,
	} {
		lessons, usable := project.LessonsIn(retro)
		got := strings.Join(lessons, "|")
		if !usable {
			got = unusable
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", retro, got, want)
		}
	}
}
