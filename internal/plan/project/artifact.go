package project

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

const (
	// MaxArtifact is the size in bytes of the largest artifact.
	MaxArtifact = 2 << 20
	// maxName leaves room in a file name for a version number and a temporary suffix.
	maxName = 200
)

// A Category is a folder of artifacts.
type Category string

// The categories.
const (
	Scouts  Category = "scouts"
	Specs   Category = "specs"
	Tracks  Category = "tracks"
	Prompts Category = "prompts"
	Retros  Category = "retros"
	Other   Category = "artifacts"
)

// Categories lists the folders of artifacts.
func Categories() []Category { return []Category{Scouts, Specs, Tracks, Prompts, Retros, Other} }

// An Artifact is a document that was saved in a project.
type Artifact struct {
	Category  Category `json:"category"`
	Filename  string   `json:"filename"`
	CreatedAt string   `json:"createdAt"`
	Skill     string   `json:"skill"`
	unknown   unknown
}

// Path is the artifact's path from the project's folder.
func (a Artifact) Path() string { return string(a.Category) + "/" + a.Filename }

var (
	notInSlug         = lazy.New(`[^\pL\pM\pN_.]+`)
	notInOriginalName = lazy.New(`[^a-z0-9_]+`)
)

// Slug makes text fit for a file name. It keeps dots, and the letters of every script.
func Slug(text string) string {
	text = norm.NFC.String(strings.ToLower(text))
	return strings.Trim(notInSlug.ReplaceAllString(text, "-"), "-.")
}

// originalName returns the name that the dojo-genesis plugin gave a file on disk. Its state.json has the name as it was given.
func originalName(name string) string {
	return strings.Trim(notInOriginalName.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

// Save stores an artifact that a skill made, and returns its path. A version that
// it replaces goes to history/. The lessons of a retrospective join LESSONS.md.
func (p *Project) Save(category Category, name, content, skill string) (string, error) {
	name = strings.TrimPrefix(name, string(category)+"/")
	switch {
	case !slices.Contains(Categories(), category):
		return "", fault.Input("artifact", "there is no folder %.80q: choose from %v", category, Categories())
	case len(name) > maxName || strings.ContainsAny(name, `/\`) || Slug(name) == "":
		return "", fault.Input("artifact",
			"%.80q cannot name an artifact: give a file name of up to %d bytes with no folder, like v1.0_spec.md",
			name, maxName)
	case len(content) > MaxArtifact:
		return "", fault.Input("limit", "the artifact is %d bytes long, and the limit is %d", len(content), MaxArtifact)
	case !utf8.ValidString(content):
		return "", fault.Input("artifact", "the artifact is not UTF-8 text")
	}
	a := Artifact{Category: category, Filename: Slug(name), CreatedAt: p.now(), Skill: skill}
	earlier, err := p.current(a.Path())
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	} else if err == nil && earlier != content {
		err = p.stageVersion(a.Path(), earlier)
	}
	if err != nil {
		return "", err
	}
	p.staged = append(p.staged, file{a.Path(), content})

	same := func(other Artifact) bool { return other.Path() == a.Path() }
	if at := slices.IndexFunc(p.Artifacts, same); at >= 0 {
		a.unknown = p.Artifacts[at].unknown
	}
	p.Artifacts = append(slices.DeleteFunc(p.Artifacts, same), a)
	p.Log("artifact:"+string(category), fmt.Sprintf("Saved %s to %s/", a.Filename, category))
	p.clearPending(skill)
	if category == Retros {
		err = p.stageLessons(content, earlier)
	}
	return a.Path(), err
}

// current reads a file as the change so far leaves it.
func (p *Project) current(name string) (string, error) {
	for _, f := range slices.Backward(p.staged) {
		if f.name == name {
			return f.content, nil
		}
	}
	return p.folder().read(name)
}

// stageVersion stages an earlier version under the first number that is free.
func (p *Project) stageVersion(name, content string) error {
	root, err := p.folder().open(true)
	if err != nil {
		return err
	}
	defer root.Close()
	for n := 1; ; n++ {
		kept := fmt.Sprintf("history/%s.%d%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name))
		_, err := root.Lstat(kept)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.Input("state", "cannot keep the earlier version of %s: %w", p.folder().path(name), err)
		}
		taken := err == nil || slices.ContainsFunc(p.staged, func(f file) bool { return f.name == kept })
		if !taken {
			p.staged = append(p.staged, file{kept, content})
			return nil
		}
	}
}

// Read returns the path and text of an artifact. It takes a path or a bare name,
// also as the original plugin recorded it, or the path of a version under history/.
func (p *Project) Read(ref string) (found, content string, _ error) {
	dir, name := path.Split(ref)
	var folders []string
	for _, category := range Categories() {
		folder := string(category) + "/"
		if dir == "" || strings.TrimPrefix(dir, "history/") == folder {
			folders = append(folders, cmp.Or(dir, folder))
		}
	}
	for _, spelling := range []string{name, Slug(name), originalName(name)} {
		if !fs.ValidPath(spelling) {
			continue
		}
		for _, folder := range folders {
			if content, err := p.folder().read(folder + spelling); !errors.Is(err, fs.ErrNotExist) {
				return folder + spelling, plaintext.Normalize(content), err
			}
		}
	}
	return "", "", fault.Input("artifact", "%s has no artifact %.200q: %w", p.ID, ref, fs.ErrNotExist)
}

// Latest returns the path and text of the last artifact saved in a category, by
// any skill if skill is "". They are empty if none is left on disk.
func (p *Project) Latest(category Category, skill string) (found, content string, err error) {
	for _, a := range slices.Backward(p.Artifacts) {
		if a.Category == category && (skill == "" || a.Skill == skill) {
			if found, content, err = p.Read(a.Path()); !errors.Is(err, fs.ErrNotExist) {
				return found, content, err
			}
		}
	}
	return "", "", nil
}
