package taskfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dojo/dojo/internal/source/taskfile"
)

func read(text string) (taskfile.File, error) {
	return taskfile.Read("tasks", strings.NewReader(text), time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
}

func TestRead(t *testing.T) {
	for format, c := range map[string]struct {
		text string
		want []string
	}{
		"spec-kit": {"## Phase 1: Setup\n- [x] T001 Start\n- [ ] T002 Configure\n\n<!--\n- [ ] T900 Sample\n-->\n" +
			"## Phase 2: User Story 1\n### Models\n- [ ] T003 [P] [US1] One\n- [ ] T004 [P] [US1] Two\n- [X] T005 [US1] Join\n- [ ] T006 [US1] Show\n  it\n" +
			"## Phase 3: User Story 2\n- [ ] T007 [US2] Other (depends on T003-T004)\n```\n- [ ] T901 Sample\n```\n## Polish\n- [ ] T008 [P] Tidy\n",
			[]string{"T002 Configure []", "T003 One [T002]", "T004 Two [T002]", "T006 Show it [T003 T004]",
				"T007 Other (depends on T003-T004) [T002 T003 T004]", "T008 Tidy [T006 T007]"}},
		"OpenSpec": {"## 1. Storage\n- [ ] 1.1 Add\n* [x] 1.2 Test\n  + [~] 1.3 Save\n\n## 2. Rest\n1) [ ] Add\n- [a link](x.md)\n",
			[]string{"Add Add []", "Save Save [Add]", "Add (2) Add [Save]"}},
		"Task Master": {`{"master": {"tasks": [{"id": 1, "title": "Base", "dependencies": null},
			{"id": "2", "title": "Big", "dependencies": [1], "subtasks": [{"id": 1, "title": "A"}, {"id": 2, "title": "B", "dependencies": [1, "3.1"]}]},
			{"id": 3, "title": "Old", "status": "done", "subtasks": [{"id": 1, "title": "C"}]}]}}`,
			[]string{"master/1 Base []", "master/2.1 A [master/1]", "master/2.2 B [master/1 master/2.1]"}},
		"beads": {`{"_type":"memory","key":"x"}
			{"id":"b-1","title":"First","status":"open"}
			{"_type":"issue","id":"b-2","title":"Epic","dependencies":[{"depends_on_id":"b-1","type":"blocks","metadata":"{}"}]}

			{"id":"b-3","title":"Child","dependencies":[{"depends_on_id":"b-2","type":"parent-child"},{"depends_on_id":"b-4","type":"related"}]}
			{"id":"b-4","title":"Shut","status":"closed"}`,
			[]string{"b-1 First []", "b-3 Child [b-1]"}},
	} {
		for _, saved := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			f, err := read(saved)
			var got []string
			for _, item := range f.Items {
				got = append(got, fmt.Sprint(item.Key, " ", item.Title, " ", item.After))
			}
			unexpected := slices.ContainsFunc(f.Warnings, func(w string) bool { return !strings.Contains(w, "only holds other items") })
			if diff := cmp.Diff(c.want, got); err != nil || f.Format != format || diff != "" || unexpected {
				t.Errorf("%s, read as %s: %v %q\n%s", format, f.Format, err, f.Warnings, diff)
			}
		}
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"# Notes\n":                                         "it has no tasks",
		"{\"title\":\"A\"}\n{\"id\":\"b":                    "line 2",
		"- [ ] 1.1 caf\xe9":                                 "save it as UTF-8",
		"{\"id\":\"a\",\"title\":\"caf\xe9\"}":              "save it as UTF-8",
		"{\"tasks\": [\n{\"id\": 1},\n]}":                   "line 2 is not JSON: it has a comma",
		"{\n“tasks”: []}":                                   "line 2 is not JSON: “ is a curly quote",
		"// mine\n{\"id\":\"a\",\"title\":\"A\"}":           "comes before the JSON on line 2",
		"```json\n{\n\"tasks\": [{\"title\": \"A\"}]}\n```": "comes before the JSON on line 2",
		"# Tasks\n[ ] 1.1 One\n":                            "line 2 looks like a task",
		`[{"id":"a","title":"A"}]`:                          "it is a JSON list",
		"{}\n{\"id\":1\n{}":                                 "starts on line 2",
		`{"name": "package"}`:                               `"name" is not a Task Master tag`,
		strings.Repeat(" ", taskfile.MaxSize+1):             "larger than the limit",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestItemsAsPeopleTypeThem(t *testing.T) {
	for _, clean := range []string{
		"## 1. Start\n- [ ] 1.1 One\n- [x] 1.2 Two\n  - [ ] 1.3 Three\n",
		"## Setup\n- [ ] T001 [P] One\n- [ ] T002 [P] Two\n## User Story 1\n- [ ] T003 Three\n## User Story 2\n- [ ] T004 Four\n",
	} {
		want, err := read(clean)
		if err != nil || len(want.Items) < 2 {
			t.Fatal(want, err)
		}
		for _, typed := range [][2]string{
			{"- ", "-\u00a0"}, {"- ", "– "}, {"- ", "—\u202f"}, {"- ", "•\t"}, {"- ", "-"}, {"- ", "\u200b- "},
			{"] ", "]\u00a0"}, {"[ ] ", "[ ]"}, {"[ ]", "[  ]"}, {"[x]", "[ x]"}, {" ", "\u00a0"}, {" ", "\u3000"}, {"\n", "\r"},
		} {
			got, err := read(strings.ReplaceAll(clean, typed[0], typed[1]))
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%q: %v\n%s", typed, err, diff)
			}
		}
	}
}

func TestALineThatOnlyLooksLikeATaskIsNamed(t *testing.T) {
	f, err := read("- [ ] One\n\n→ [ ] Two\n\n    - [ ] Three\n\n```\n– [ ] Sample\n```\n- [x](a.md)\n")
	if err != nil || len(f.Items) != 1 || len(f.Warnings) != 2 || !strings.HasPrefix(f.Warnings[0], "line 3 ") || !strings.HasPrefix(f.Warnings[1], "line 5 ") {
		t.Errorf("got %+v, %v", f, err)
	}
}
