package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/plaintext"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// maxDocument is the size in bytes of the largest document that is searched.
const maxDocument = 4 << 20

// A Librarian searches saved material, with no model and no index to go stale.
type Librarian struct {
	Sessions packet.Store
	// Folders hold project documents at any depth. They need not exist.
	Folders []string
}

// An Excerpt is a passage and where it comes from.
type Excerpt struct {
	// Kind is "session" or "document", and Source the session's id or the document's path.
	Kind   string `json:"kind"`
	Source string `json:"source"`
	// Title is the session's, or the heading above the passage.
	Title string `json:"title"`
	// Where is a part of the session, such as "decision 2", or a line of the document.
	Where string  `json:"where"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`

	// label is searched along with the text. It is the passage's heading, or the name of its part of a session.
	label string
}

// Search returns the passages that best match a query, the best first. It tells warn of what it cannot read.
func (l Librarian) Search(ctx context.Context, query string, warn func(string)) ([]Excerpt, error) {
	skip := func(err error) { warn("not searched: " + err.Error()) }
	sessions, err := l.Sessions.List(skip)
	if err != nil {
		return nil, err
	}
	var passages []Excerpt
	for _, s := range sessions {
		passages = append(passages, sessionPassages(s)...)
	}
	for _, folder := range l.Folders {
		// Only regular files are read, so a link in a repository leads nowhere.
		_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(folder, name)
			switch {
			case err != nil:
			case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case entry.IsDir() && isHistory(path):
				return fs.SkipDir
			case entry.Type().IsRegular() && isDocument(name):
				passages, err = appendDocument(passages, path)
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				skip(err)
			}
			return ctx.Err()
		})
	}
	return rank(passages, query), context.Cause(ctx)
}

func sessionPassages(s packet.Session) (passages []Excerpt) {
	p := s.Packet
	add := func(where, text string) {
		passages = append(passages, Excerpt{
			Kind: "session", Source: p.Session.ID, Title: p.Session.Title,
			Where: where, Text: text, label: strings.TrimRight(where, "0123456789"),
		})
	}
	nth := func(part string, i int) string { return fmt.Sprintf("%s %d", part, i+1) }
	for i, d := range p.Decisions {
		if d.Rationale != "" {
			d.Text += " — " + d.Rationale
		}
		add(nth("decision", i), d.Text)
	}
	if !strings.HasPrefix(strings.Join(strings.Fields(p.Situation), " "), strings.TrimSuffix(p.Session.Title, "…")) {
		add("title", p.Session.Title)
	}
	add("situation", p.Situation)
	if p.Stake != nil {
		add("stake", *p.Stake)
	}
	for i, perspective := range p.Perspectives {
		add(nth("perspective", i), perspective.Text)
	}
	for i, a := range p.Assumptions {
		add(nth("assumption", i), a.Text)
	}
	for i, a := range p.Artifacts {
		if a.Content != nil {
			a.Name += ": " + *a.Content
		}
		add(nth("artifact", i), a.Name)
	}
	// A worksheet's words are dojo's own, and the same in every session.
	if last := len(s.Turns) - 1; last < 0 || s.Turns[last].Source != think.Offline {
		add("next move", p.NextMove.Action)
	}
	for i, turn := range s.Turns {
		if turn.Message != p.Situation {
			add(nth("message", i), turn.Message)
		}
		if turn.Source != think.Offline {
			summary, _, _ := strings.Cut(turn.Reply, "\n")
			add(nth("reply", i), summary)
		}
	}
	return passages
}

// isHistory reports whether a folder holds the superseded versions of a project's documents.
// A project may itself be called history, so the name is not enough.
func isHistory(folder string) bool {
	if filepath.Base(folder) != "history" {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(folder), "state.json"))
	return err == nil
}

func isDocument(name string) bool {
	return slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(filepath.Ext(name)))
}

// appendDocument adds a document's paragraphs, each under the heading before it.
func appendDocument(passages []Excerpt, path string) ([]Excerpt, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxDocument {
		return passages, fmt.Errorf("%s is larger than %d MiB", path, maxDocument>>20)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return passages, err
	}
	heading, start := "", 0
	lines := strings.Split(string(plaintext.Trim(content))+"\n", "\n")
	for i, line := range lines {
		title, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		isHeading = isHeading && line[0] == '#'
		if !isHeading && strings.TrimSpace(line) != "" {
			continue
		}
		if start < i {
			passages = append(passages, Excerpt{
				Kind: "document", Source: path, Title: heading, label: heading,
				Where: fmt.Sprint("line ", start+1), Text: strings.Join(lines[start:i], "\n"),
			})
		}
		start = i + 1
		if isHeading {
			heading = strings.TrimSpace(title)
		}
	}
	return passages, nil
}
