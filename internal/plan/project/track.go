package project

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/work/task"
)

// MaxTracks is the most tracks that a project takes.
const MaxTracks = 200

// A Status says where a track stands.
type Status string

// The statuses of a track.
const (
	Pending    Status = "pending"
	InProgress Status = "in-progress"
	Completed  Status = "completed"
	Blocked    Status = "blocked"
)

// Statuses lists the statuses of a track.
func Statuses() []Status { return []Status{Pending, InProgress, Completed, Blocked} }

// A Track is a part of a project that one agent can build alone.
type Track struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Status of a commissioned track is current only in what [Store.View] returns.
	Status       Status   `json:"status"`
	Dependencies []string `json:"dependencies"`
	PromptFile   *string  `json:"promptFile"`

	Description string `json:"description,omitempty"`
	// Paths are the globs that the track owns, from the repository's root.
	Paths []string `json:"paths,omitempty"`
	// Acceptance is a command that fails until the track is built. A model may have written it.
	Acceptance       string `json:"acceptance,omitempty"`
	AllowTestChanges bool   `json:"allowTestChanges,omitempty"`
	// Task identifies the work that the track was commissioned as.
	Task string `json:"task,omitempty"`
	// Was holds the terms that the task was given, while the track has a correction that its task lacks. Otherwise it is nil.
	Was *Terms `json:"commissionedAs,omitempty"`
	// Work is how its task stands. Only [Store.View] sets it, and it is never stored.
	Work    *Work `json:"work,omitempty"`
	unknown unknown
}

// Terms are what a track asks of its agent.
type Terms struct {
	Name             string   `json:"name"`
	Description      string   `json:"description,omitempty"`
	Dependencies     []string `json:"dependencies,omitempty"`
	Paths            []string `json:"paths,omitempty"`
	Acceptance       string   `json:"acceptance,omitempty"`
	AllowTestChanges bool     `json:"allowTestChanges,omitempty"`
}

// Terms returns the track's present terms.
func (t Track) Terms() Terms {
	return Terms{t.Name, t.Description, t.Dependencies, t.Paths, t.Acceptance, t.AllowTestChanges}
}

// SameProof reports whether two sets of terms differ in nothing but their words.
func (t Terms) SameProof(other Terms) bool {
	return t.Acceptance == other.Acceptance && t.AllowTestChanges == other.AllowTestChanges &&
		slices.Equal(t.Paths, other.Paths) && slices.Equal(t.Dependencies, other.Dependencies)
}

func (t Terms) equal(other Terms) bool {
	return t.SameProof(other) && t.Name == other.Name && t.Description == other.Description
}

func (t *Track) setTerms(to Terms) {
	t.Name, t.Description = to.Name, to.Description
	t.Dependencies, t.Paths = to.Dependencies, to.Paths
	t.Acceptance, t.AllowTestChanges = to.Acceptance, to.AllowTestChanges
}

// Trust returns what has to be trusted before the track's acceptance command runs.
func (t Track) Trust() []string { return task.Spec{Acceptance: t.Acceptance, NeedsTrust: true}.Trust() }

var trackID = lazy.New(`^[\pL\pN]+([._-][\pL\pN]+)*$`)

// ownable reports whether a glob is valid, and stays inside the repository and out of .git.
func ownable(glob string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
	first, _, _ := strings.Cut(name, "/")
	return fs.ValidPath(name) && doublestar.ValidatePattern(name) && !strings.EqualFold(first, ".git")
}

func (t Track) validate() error {
	switch {
	case !trackID.MatchString(t.ID) || len(t.ID) > 64:
		return fault.Input("track",
			"%.80q cannot be a track's id: use up to 64 letters and digits, with single dots, hyphens or underscores between them", t.ID)
	case Line(t.Name) == "":
		return fault.Input("track", "track %s needs a name", t.ID)
	case !slices.Contains(Statuses(), t.Status):
		return fault.Input("track", "track %s cannot be %.80q: choose from %v", t.ID, t.Status, Statuses())
	}
	for _, glob := range t.Paths {
		if !ownable(glob) {
			return fault.Input("track",
				"track %s cannot own %.80q: give a path or glob inside the repository, from its root, like src/api/**", t.ID, glob)
		}
	}
	return CheckText("a field of track "+t.ID, t.Name, t.Description, t.Acceptance, strings.Join(t.Paths, " "))
}

func find(tracks []Track, id string) int {
	return slices.IndexFunc(tracks, func(t Track) bool { return t.ID == id })
}

// Track returns the track with an id.
func (p *Project) Track(id string) (Track, error) {
	if at := find(p.Tracks, id); at >= 0 {
		return p.Tracks[at], nil
	}
	return Track{}, fault.Input("track", "%s has no track %.80q", p.ID, id)
}

// AddTrack adds a pending track, whose dependencies must exist.
func (p *Project) AddTrack(t Track) error {
	if err := p.add(t); err != nil {
		return err
	}
	_, err := walk(p.Tracks, t.ID)
	return err
}

func (p *Project) add(t Track) error {
	t.Status, t.Task = Pending, ""
	// Ids become file names, which ignore letter case.
	if slices.ContainsFunc(p.Tracks, func(other Track) bool { return strings.EqualFold(other.ID, t.ID) }) {
		return fault.Input("track", "there is already a track %s: give each track an id of its own", t.ID)
	}
	if len(p.Tracks) >= MaxTracks {
		return fault.Input("limit", "a project takes at most %d tracks", MaxTracks)
	}
	p.Tracks = append(p.Tracks, t)
	return t.validate()
}

// ChangeTrack replaces the track that has t's id. A commissioned track is corrected, and keeps its task.
func (p *Project) ChangeTrack(t Track) error {
	old, err := p.Track(t.ID)
	if err != nil {
		return err
	}
	if old.Task != "" && t.Status != old.Status {
		return old.StatusFixed()
	}
	t.Task = old.Task
	if old.Task != "" {
		if t.Was, err = old.correctedTo(t.Terms()); err != nil {
			return err
		}
	}
	p.Tracks[find(p.Tracks, t.ID)] = t
	if err := t.validate(); err != nil {
		return err
	}
	_, err = walk(p.Tracks, t.ID)
	return err
}

// StatusFixed returns the refusal to set the status of a commissioned track.
func (t Track) StatusFixed() error {
	return fault.Input("commissioned", "track %s is commissioned as task %s, and its status comes from that task", t.ID, t.Task)
}

// correctedTo returns the value of [Track.Was] for a commissioned track that gets new terms.
func (t Track) correctedTo(terms Terms) (*Terms, error) {
	if t.Landed() && !terms.SameProof(t.Terms()) {
		return nil, fault.Input("commissioned",
			"track %s has landed, so its paths, acceptance and dependencies are fixed: add a new track for what is left", t.ID)
	}
	was := cmp.Or(t.Was, new(t.Terms()))
	if terms.equal(*was) {
		return nil, nil
	}
	return was, nil
}

// SetTracks replaces the tracks that are not commissioned. One with the same id and acceptance command keeps its status.
// Commissioned tracks stay, and are corrected if they are given.
func (p *Project) SetTracks(tracks []Track) error {
	old := p.Tracks
	p.Tracks = slices.DeleteFunc(slices.Clone(old), func(t Track) bool { return t.Task == "" })
	for _, t := range tracks {
		at := find(old, t.ID)
		if at >= 0 && old[at].Task != "" {
			was, err := old[at].correctedTo(t.Terms())
			if err != nil {
				return err
			}
			kept := &p.Tracks[find(p.Tracks, t.ID)]
			kept.Was = was
			kept.setTerms(t.Terms())
			continue
		}
		if at >= 0 {
			t.unknown = old[at].unknown
		}
		if err := p.add(t); err != nil {
			return err
		}
		if at >= 0 && old[at].Acceptance == t.Acceptance {
			p.Tracks[len(p.Tracks)-1].Status = old[at].Status
		}
	}
	if p.CurrentTrack != nil && find(p.Tracks, *p.CurrentTrack) < 0 {
		p.CurrentTrack = nil
	}
	_, err := p.Ordered()
	return err
}

// SetPrompt ties a track to the file that holds its prompt.
func (p *Project) SetPrompt(id, file string) {
	if at := find(p.Tracks, id); at >= 0 {
		p.Tracks[at].PromptFile = &file
	}
}

// Commission ties a track to its task.
func (p *Project) Commission(id, task string) error {
	if _, err := p.Track(id); err != nil {
		return err
	}
	t := &p.Tracks[find(p.Tracks, id)]
	if t.Task != task {
		t.Task, t.Status = task, Pending
		p.Log("track:"+id, "Commissioned track "+id+" as task "+task)
	}
	return nil
}

// MarkBuilt completes a track whose task is in another clone, and unties it from that task.
// passed is the acceptance command that was seen to pass. A track that has another by now stays as it is.
func (p *Project) MarkBuilt(id, passed string) {
	at := find(p.Tracks, id)
	if at < 0 || p.Tracks[at].Acceptance != passed {
		return
	}
	t := &p.Tracks[at]
	t.Task, t.Was, t.Status = "", nil, Completed
	p.Log("track:"+id, "Found track "+id+" built")
}

// Settle records that a corrected track's task now has some terms. A correction that was made meanwhile stays due.
func (p *Project) Settle(id string, given Terms) {
	at := find(p.Tracks, id)
	if at < 0 {
		return
	}
	t := &p.Tracks[at]
	t.Was = &given
	if given.equal(t.Terms()) {
		t.Was = nil
	}
	p.Log("track:"+id, "Corrected track "+id)
}

// Withdraw takes back a correction that came too late.
func (p *Project) Withdraw(id string) {
	if at := find(p.Tracks, id); at >= 0 && p.Tracks[at].Was != nil {
		t := &p.Tracks[at]
		t.setTerms(*t.Was)
		t.Was = nil
	}
}

// Ordered returns the tracks with each after its dependencies. It refuses what an
// imported or edited file may hold: a bad field, a duplicate, an unknown dependency, a cycle.
func (p *Project) Ordered() ([]Track, error) {
	ids := make([]string, len(p.Tracks))
	for i, t := range p.Tracks {
		if find(p.Tracks, t.ID) != i {
			return nil, fault.Input("track", "%s has two tracks called %s: give each an id of its own", p.ID, t.ID)
		}
		if err := t.validate(); err != nil {
			return nil, err
		}
		ids[i] = t.ID
	}
	return walk(p.Tracks, ids...)
}

// walk returns the tracks that ids lead to, dependencies first.
func walk(tracks []Track, ids ...string) (order []Track, _ error) {
	var visit func(trail, ids []string) error
	visit = func(trail, ids []string) error {
		for _, id := range ids {
			at := find(tracks, id)
			switch start := slices.Index(trail, id); {
			case at < 0:
				return fault.Input("track", "track %s depends on %.80q, and there is no such track", trail[len(trail)-1], id)
			case start >= 0:
				return fault.Input("cycle",
					"tracks cannot depend on each other in a cycle: %s → %s", strings.Join(trail[start:], " → "), id)
			case find(order, id) < 0:
				if err := visit(append(trail, id), tracks[at].Dependencies); err != nil {
					return err
				}
				order = append(order, tracks[at])
			}
		}
		return nil
	}
	err := visit(nil, ids)
	return order, err
}
