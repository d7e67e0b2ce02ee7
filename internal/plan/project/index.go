package project

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

const (
	indexFile = "global-state.json"
	// version is that of the index, and stands for the format of every project under it.
	version = "1.0.0"
)

// ErrNoActive is the answer when no project is named and none is active.
var ErrNoActive = &fault.Error{Class: fault.ClassInput, Code: "project",
	Err: errors.New("there is no active project: start one with `dojo init NAME`, or choose one with `dojo switch NAME`")}

type index struct {
	Version     string     `json:"version"`
	Active      *string    `json:"activeProjectId"`
	Projects    []Metadata `json:"projects"`
	LastUpdated string     `json:"lastUpdated"`
	unknown     unknown
}

func (s Store) top() folder { return folder{s.Dir, "."} }

func (s Store) index() (*index, error) {
	text, err := s.top().read(indexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return &index{Version: version}, nil
	}
	if err != nil {
		return nil, err
	}
	var ix index
	err = decode([]byte(text), &ix, &ix.unknown)
	switch {
	case ix.Version != version && ix.Version != "":
		return nil, fault.Input("state", "%s has format %.20q, and this dojo reads only %s: upgrade dojo to open it",
			s.top().path(indexFile), ix.Version, version)
	case err != nil:
		return nil, damaged(s.top().path(indexFile), err)
	case ix.Version == "":
		return nil, damaged(s.top().path(indexFile), errors.New("it has no version"))
	}
	return &ix, nil
}

func damaged(path string, cause error) error {
	return fault.Input("state", "%s is damaged (%w): correct or restore it, since dojo will not write over it",
		path, cause)
}

// entry takes the last of an id's entries: the original plugin adds a second when an archived name is reused.
func (ix *index) entry(id string) *Metadata {
	for i := range slices.Backward(ix.Projects) {
		if ix.Projects[i].ID == id {
			return &ix.Projects[i]
		}
	}
	return nil
}

// superseded reports whether a later entry has the same id as the one at i.
func (ix *index) superseded(i int) bool { return ix.entry(ix.Projects[i].ID) != &ix.Projects[i] }

func (ix *index) isActive(id string) bool { return ix.Active != nil && *ix.Active == id }

// resolve returns a project's entry, or the active project's if id is "".
func (ix *index) resolve(id string) (*Metadata, error) {
	if id == "" {
		if ix.Active == nil || ix.entry(*ix.Active) == nil {
			return nil, ErrNoActive
		}
		id = *ix.Active
	}
	if entry := ix.entry(id); entry != nil {
		return entry, CheckName(id)
	}
	return nil, fault.Input("project", "there is no project %.80q: `dojo list --all` shows them", id)
}

// edit changes the index as it now stands, while no other process can change any project.
func (s Store) edit(ctx context.Context, change func(*index) error) error {
	lock, err := s.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	ix, err := s.index()
	if err != nil {
		return err
	}
	if err := change(ix); err != nil {
		return err
	}
	ix.LastUpdated = packet.Stamp(s.Now())
	text, err := document(ix, ix.unknown)
	if err != nil {
		return fmt.Errorf("saving %s: %w", indexFile, err)
	}
	return s.top().write(file{indexFile, text})
}

// A Listing is the projects in the order of their creation.
type Listing struct {
	Projects []Metadata `json:"projects"`
	Active   *string    `json:"active"`
}

// List returns the projects, archived ones too if all is set. It warns of each whose state is damaged.
func (s Store) List(all bool) (Listing, error) {
	ix, err := s.index()
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Projects: []Metadata{}}
	if active, err := ix.resolve(""); err == nil {
		listing.Active = &active.ID
	}
	for i, entry := range ix.Projects {
		if ix.superseded(i) || entry.Archived && !all {
			continue
		}
		// The index only copies the phase, and a crash or an edit can leave that copy behind.
		if phase := s.storedPhase(entry.ID); slices.Contains(Phases(), phase) {
			entry.Phase = phase
		} else if p, err := s.load(entry); err != nil {
			s.Warn(err.Error())
		} else {
			entry.Phase = p.Phase
		}
		listing.Projects = append(listing.Projects, entry)
	}
	return listing, nil
}

// storedPhase returns the phase in a project's state, or "", at a fraction of the cost of loading it.
func (s Store) storedPhase(id string) Phase {
	if CheckName(id) != nil {
		return ""
	}
	name := s.folder(id).path(stateFile)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	text, err := os.ReadFile(name)
	if err != nil || !gjson.ValidBytes(text) {
		return ""
	}
	return Phase(gjson.GetBytes(text, "phase").Str)
}

// Mention splits a command's words into the project that an @name among them
// means, or "", and the rest. A word like @types/node is never a project, and
// one in mid-sentence is only if that project exists.
func (s Store) Mention(words []string) (id string, rest []string, _ error) {
	ix, err := s.index()
	if err != nil {
		return "", nil, err
	}
	for i, word := range words {
		name, marked := strings.CutPrefix(word, "@")
		midSentence := i > 0 && i < len(words)-1
		switch {
		case !marked, CheckName(name) != nil, midSentence && ix.entry(name) == nil:
			rest = append(rest, word)
		case id != "" && id != name:
			return "", nil, fault.Input("usage", "both @%s and @%s name a project: give one", id, name)
		default:
			id = name
		}
	}
	return id, rest, nil
}

// Archive puts a project away, or brings it back. Its files stay as they are.
func (s Store) Archive(ctx context.Context, name string, archived bool) (meta Metadata, _ error) {
	if err := CheckName(name); err != nil {
		return meta, err
	}
	err := s.edit(ctx, func(ix *index) error {
		entry, err := ix.resolve(name)
		switch {
		case err != nil:
			return err
		case entry.Archived && archived:
			return errArchived(name)
		case !entry.Archived && !archived:
			return fault.Input("project", "%s is not archived", name)
		case ix.isActive(name):
			ix.Active = nil
		}
		entry.Archived = archived
		meta = *entry
		return nil
	})
	return meta, err
}

func errArchived(name string) error {
	return fault.Input("archived", "%[1]s is archived: bring it back with `dojo archive %[1]s --undo`", name)
}
