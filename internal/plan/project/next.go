package project

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"

	"github.com/dojo/dojo/internal/work/task"
)

// A Step is the command that takes a project further.
type Step struct {
	// Command is whole, and does the right thing where dojo was run, whichever project is active.
	Command string
	// Building means that the step is about the tasks of commissioned tracks.
	Building bool
}

// Next returns the next step of a project, as [Store.View] gives it. The command line, the dashboard and chat all show this one.
func (p *Project) Next() Step {
	if p.Meta.Archived {
		return Step{Command: "dojo archive " + p.ID + " --undo"}
	}
	switch p.Phase {
	case Scouting:
		return Step{Command: p.Command("spec")}
	case Specifying:
		return Step{Command: p.Command("tracks")}
	case Decomposing, Commissioning, Implementing, Retrospective:
	default:
		return Step{Command: p.Command("scout")}
	}

	args := p.nextForTracks()
	switch {
	case p.Phase == Retrospective && (args == "" || !p.Commissioned()):
		return Step{Command: p.Command("scout")}
	case args != "":
		return Step{Command: p.atHome(args), Building: p.Commissioned()}
	case len(p.Tracks) == 0:
		return Step{Command: p.Command("tracks")}
	}
	return Step{Command: p.Command("retro")}
}

// nextForTracks returns the arguments of the command that the tracks wait for, or "" if they wait for none.
func (p *Project) nextForTracks() string {
	due := func(t Track) bool { return t.Task == "" && t.Status != Completed || t.Corrected() }
	lost := func(t Track) bool { return t.Task != "" && t.Work == nil }
	if slices.ContainsFunc(p.Tracks, due) {
		return "commission" + p.mention()
	}
	if p.withWork(task.Completed) != nil {
		return "review @" + p.ID
	}
	if p.withWork(task.Claimed, task.Running) != nil {
		return "agents"
	}
	for _, t := range p.Tracks {
		if w := t.Work; w != nil && w.Status == task.Pending && !w.Waiting {
			if !w.Trusted {
				return "trust"
			}
			return "work"
		}
	}
	// A track that is still pending waits for one that was turned down or called off.
	for _, statuses := range [][]task.Status{{task.Failed, task.Blocked, task.Rejected}, {task.Pending}, {task.Proposed}} {
		if t := p.withWork(statuses...); t != nil {
			return "task show " + t.Task
		}
	}
	if slices.ContainsFunc(p.Tracks, lost) {
		return "commission" + p.mention()
	}
	return ""
}

// withWork returns the first track whose task has one of some statuses, or nil.
func (p *Project) withWork(statuses ...task.Status) *Track {
	for _, t := range p.Tracks {
		if t.Work != nil && slices.Contains(statuses, t.Work.Status) {
			return &t
		}
	}
	return nil
}

// Command returns a command that acts on this project, and so names it unless it is the active one.
func (p *Project) Command(name string) string { return "dojo " + name + p.mention() }

func (p *Project) mention() string {
	if p.Active {
		return ""
	}
	return " @" + p.ID
}

// atHome returns a command that runs in the project's repository.
func (p *Project) atHome(args string) string {
	if !p.Elsewhere() {
		return "dojo " + args
	}
	root, err := syntax.Quote(p.Home().Root, syntax.LangBash)
	if err != nil {
		root = strconv.Quote(p.Home().Root) // no real path has a character that the shell cannot quote
	}
	return "dojo -C " + root + " " + args
}
