package project

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/repo/git"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think/packet"
)

const stateFile = "state.json"

// A Store holds projects under Dir. Any number of processes may share it.
// Where a method takes an id, "" means the active project.
type Store struct {
	Dir string
	// Within is the repository that holds Dir for a team. Every project here then belongs to it.
	Within *git.Repo
	// Here is the repository that dojo was run in, or nil.
	Here *git.Repo
	Now  func() time.Time
	// Warn is told of a damaged project that others can do without.
	Warn func(string)
	// Progress, if set, gives the work on each commissioned track of p, by its Task.
	Progress func(ctx context.Context, p *Project) (map[string]Work, error)
	// Prove returns nil only if it sees a track's acceptance command pass.
	Prove func(ctx context.Context, p *Project, t Track) error
}

// CheckName refuses what cannot be a project's name.
func CheckName(name string) error {
	forbidden := func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	badLength := len(name) < 2 || len(name) > 64
	badHyphens := strings.HasPrefix(name, "-") || strings.Contains(name, "--")
	if badLength || badHyphens || strings.ContainsFunc(name, forbidden) {
		return fault.Input("name",
			"%.80q cannot name a project: use 2 to 64 lower-case letters, digits and single hyphens, like tide-tables",
			name)
	}
	return nil
}

func (s Store) folder(id string) folder { return folder{s.Dir, path.Join("projects", id)} }

func (p *Project) folder() folder { return p.store.folder(p.Meta.ID) }

func (s Store) load(meta Metadata) (*Project, error) {
	if err := CheckName(meta.ID); err != nil {
		return nil, damaged(s.top().path(indexFile), err)
	}
	p := &Project{Meta: meta, Dir: s.folder(meta.ID).path(""), store: s}
	text, err := p.folder().read(stateFile)
	if err != nil {
		return nil, err
	}
	err = decode([]byte(text), &p.State, &p.unknown)
	if err == nil && p.Phase == "" {
		err = errors.New("it has no phase")
	}
	if err != nil {
		return nil, damaged(p.folder().path(stateFile), err)
	}
	// The folder's name wins over the one inside, which a copied folder has wrong.
	p.ID, p.Meta.Phase = meta.ID, p.Phase
	p.fillLists()
	for i := range p.Tracks {
		p.Tracks[i].Work = nil // only View sets it, from the task store
	}
	return p, nil
}

func (p *Project) fillLists() {
	p.Tracks, p.Decisions, p.Specs = list(p.Tracks), list(p.Decisions), list(p.Specs)
	p.Artifacts, p.Activity = list(p.Artifacts), list(p.Activity)
}

// Get returns a project as it is stored.
func (s Store) Get(id string) (*Project, error) {
	ix, err := s.index()
	if err != nil {
		return nil, err
	}
	entry, err := ix.resolve(id)
	if err != nil {
		return nil, err
	}
	p, err := s.load(*entry)
	if err == nil {
		p.Active = ix.isActive(p.ID)
	}
	return p, err
}

// View returns a project for showing: each commissioned track has the status that its work has now.
func (s Store) View(ctx context.Context, id string) (*Project, error) {
	p, err := s.Get(id)
	if err != nil || s.Progress == nil || !p.Commissioned() {
		return p, err
	}
	progress, err := s.Progress(ctx, p)
	if err != nil {
		s.Warn("the tracks of " + p.ID + " count as blocked, since their tasks are out of reach: " + err.Error())
	}
	for i, t := range p.Tracks {
		// What the file says is no evidence, so a track whose work cannot be found is blocked.
		if work, found := progress[t.Task]; found {
			p.Tracks[i].Status, p.Tracks[i].Work = work.status(), &work
		} else if t.Task != "" {
			p.Tracks[i].Status = Blocked
		}
	}
	return p, nil
}

// Create makes a project, lets prepare fill it, and makes it the active one.
// A folder of that name which the index lacks is taken over with all it holds.
func (s Store) Create(ctx context.Context, name, description string, prepare func(*Project) error) (p *Project, _ error) {
	if err := errors.Join(CheckName(name), CheckText("the description", description)); err != nil {
		return nil, err
	}
	err := s.edit(ctx, func(ix *index) (err error) {
		if entry := ix.entry(name); entry != nil {
			if entry.Archived {
				return errArchived(name)
			}
			return fault.Input("project", "there is already a project %[1]s: go to it with `dojo switch %[1]s`", name)
		}
		meta := Metadata{ID: name, Name: name, Description: strings.TrimSpace(description), CreatedAt: packet.Stamp(s.Now())}
		if p, err = s.load(meta); errors.Is(err, fs.ErrNotExist) {
			p = &Project{Meta: meta, State: State{ID: name, Phase: Initialized}, Dir: s.folder(name).path(""), store: s}
			p.Log("command:init", "Project created")
		} else if err != nil {
			return err
		}
		if err := p.apply(prepare); err != nil {
			return err
		}
		ix.Projects = append(ix.Projects, p.Meta)
		ix.Active = &name
		p.Active = true
		return p.makeFolders()
	})
	return p, err
}

// makeFolders makes the folders that the original plugin has, and keeps the lock out of a team's commits.
func (p *Project) makeFolders() error {
	root, err := p.folder().open(false)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, category := range Categories() {
		err = errors.Join(err, root.MkdirAll(string(category), 0o755))
	}
	if p.store.Within == nil {
		return err
	}
	if _, readErr := p.store.top().read(".gitignore"); errors.Is(readErr, fs.ErrNotExist) {
		err = errors.Join(err, p.store.top().write(file{".gitignore", "/" + lockName + "\n"}))
	}
	return err
}

// Update changes a project as it now stands, while no other process can. If
// change fails, nothing is saved. It must be quick, and must not use the store.
func (s Store) Update(ctx context.Context, id string, change func(*Project) error) (*Project, error) {
	return s.update(ctx, id, func(_ *index, p *Project) error { return p.apply(change) })
}

// Switch makes a project the active one.
func (s Store) Switch(ctx context.Context, name string) (*Project, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return s.update(ctx, name, func(ix *index, p *Project) error {
		ix.Active, p.Meta.LastAccessedAt = &p.ID, p.now()
		return nil
	})
}

func (s Store) update(ctx context.Context, id string, change func(*index, *Project) error) (p *Project, _ error) {
	err := s.edit(ctx, func(ix *index) error {
		entry, err := ix.resolve(id)
		if err != nil {
			return err
		}
		if p, err = s.load(*entry); err != nil {
			return err
		}
		if err := p.Writable(); err != nil {
			return err
		}
		err = change(ix, p)
		*entry = p.Meta
		p.Active = ix.isActive(p.ID)
		return err
	})
	return p, err
}

// Writable refuses an archived project.
func (p *Project) Writable() error {
	if p.Meta.Archived {
		return errArchived(p.ID)
	}
	return nil
}

// apply makes a change and saves it. The state goes last, so it never names a file that is not there.
func (p *Project) apply(change func(*Project) error) error {
	before, logged := p.Phase, len(p.Activity)
	if change != nil {
		if err := change(p); err != nil {
			return err
		}
	}
	entries := p.logEntries(before, p.Recent(len(p.Activity)-logged))
	if err := errors.Join(p.stageOverview(entries), p.stageDecisions()); err != nil {
		return err
	}
	p.LastUpdated = p.now()
	p.Meta.Phase, p.Meta.LastAccessedAt = p.Phase, p.LastUpdated
	p.fillLists()
	state, err := document(p.State, p.unknown)
	if err != nil {
		return err
	}
	files := p.staged
	p.staged = nil
	return p.folder().write(append(files, file{stateFile, state})...)
}
