package skill_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/plan/project"
	"github.com/dojo/dojo/internal/plan/skill"
)

func install(t *testing.T, dir string, force bool) skill.Installation {
	t.Helper()
	done, err := skill.Install(dir, force)
	if err != nil {
		t.Fatal(err)
	}
	return done
}

// The limits are those of https://agentskills.io/specification.
func TestInstalledSkillsAreInTheAgentSkillsFormat(t *testing.T) {
	dir := t.TempDir()
	install(t, dir, false)
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "SKILL.md"))
	if len(paths) != 8 {
		t.Fatalf("installed %q", paths)
	}
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		parts := strings.SplitN(string(content), "---\n", 3)
		var front struct {
			Name, Description string
			Metadata          map[string]string
		}
		decoder := yaml.NewDecoder(strings.NewReader(parts[1]))
		decoder.KnownFields(true)
		switch err := decoder.Decode(&front); {
		case parts[0] != "" || err != nil:
			t.Errorf("%s does not start with front matter: %v", path, err)
		case front.Name != filepath.Base(filepath.Dir(path)) || len(front.Name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(front.Name):
			t.Errorf("%s has the name %q", path, front.Name)
		case len(front.Description) > 1024 || !strings.Contains(front.Description, ". Use "):
			t.Errorf("%s must say briefly what it does and when to use it", path)
		case strings.Count(parts[2], "\n") > 500 || !strings.Contains(parts[2], "`outputDir` \""+front.Metadata["dojo-folder"]+`"`):
			t.Errorf("%s is too long, or does not say where to save", path)
		}
	}
	for _, s := range skill.All() {
		if !slices.Contains(project.Categories(), s.Category) || s.Phase != "" && !slices.Contains(project.Phases(), s.Phase) {
			t.Errorf("%s has the folder %q and the phase %q", s.Name, s.Category, s.Phase)
		}
	}
}

func TestInstallKeepsAnEditedSkillUnlessForced(t *testing.T) {
	dir := t.TempDir()
	install(t, dir, false)
	for name, edit := range map[string]*strings.Replacer{skill.Scout: strings.NewReplacer("three", "four"), skill.Spec: strings.NewReplacer("\n", "\r\n")} {
		path := filepath.Join(dir, name, "SKILL.md")
		content, _ := os.ReadFile(path)
		if err := os.WriteFile(path, []byte(edit.Replace(string(content))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if done := install(t, dir, false); !slices.Equal(done.Kept, []string{skill.Scout}) {
		t.Errorf("kept %q", done.Kept)
	}
	if done := install(t, dir, true); len(done.Installed) != 8 {
		t.Errorf("installed %q", done.Installed)
	}
}

func TestTheExampleInParallelTracksIsAValidAnswer(t *testing.T) {
	s, _ := skill.Find("tracks")
	if out, err := s.Parse(s.Instructions, nil); err != nil || len(out.Tracks) != 1 || len(out.Tracks[0].Paths) != 2 {
		t.Errorf("got %+v, %v", out.Tracks, err)
	}
}

func TestAnUnusableAnswerIsRefusedWithWhatToRepair(t *testing.T) {
	tracks := func(extras ...string) string {
		for i, extra := range extras {
			extras[i] = `{"id": "` + string(rune('A'+i)) + `", "name": "N", "paths": ["a"], "acceptance": "false"` + extra + "}"
		}
		return `{"tracks": [` + strings.Join(extras, ",") + "]}"
	}
	for _, c := range []struct{ skill, answer, want string }{
		{"scout", "I cannot help with that.", "heading"},
		{"retro", "# Retro\n\nFine.", "Lessons"},
		{"tracks", "# Tracks\n\nA and B.", "0 fenced json blocks"},
		{"tracks", tracks(), "no tracks"},
		{"tracks", tracks(`, "depends_on": ["B"]`), "depends_on"},
		{"tracks", tracks(`, "status": "completed"`), "status"},
		{"tracks", tracks(`, "acceptance": " "`), "acceptance command"},
		{"tracks", tracks(`, "paths": ["../a"]`), "cannot own"},
		{"tracks", tracks(`, "dependencies": ["Z"]`), "no such track"},
		{"tracks", tracks("", `, "id": "A"`), "already a track A"},
		{"tracks", tracks(`, "dependencies": ["B"]`, `, "dependencies": ["A"]`), "A → B → A"},
	} {
		s, _ := skill.Find(c.skill)
		if _, err := s.Parse(c.answer, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.answer, err, c.want)
		}
	}
}
