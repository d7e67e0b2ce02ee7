package check

import "slices"

// A Call names a rule, and the trigger and files that it ran for. A task stores its call,
// so that the rule can be run in the same way on the fix.
type Call struct {
	// Check is the rule's name.
	Check string `json:"check"`
	// Trigger and Files are empty for a rule that has no triggers of its own.
	Trigger string   `json:"trigger"`
	Files   []string `json:"files"`
}

// HasOccasion reports whether the call has a trigger, and not only a rule's name.
func (c Call) HasOccasion() bool { return c.Trigger != "" }

func (c Call) equal(other Call) bool {
	return c.Check == other.Check && c.Trigger == other.Trigger && slices.Equal(c.Files, other.Files)
}

// callOn returns the call to the rule for a trigger, whether or not the rule listens to it.
func (r Rule) callOn(fired Trigger, files []string) Call {
	if len(r.Triggers) == 0 {
		return Call{Check: r.name()}
	}
	if r.WholeTree {
		return Call{Check: r.name(), Trigger: AfterScan}
	}
	return Call{Check: r.name(), Trigger: fired.String(), Files: files}
}

// listensTo reports whether the rule runs when a trigger fires with these changed
// files, and returns those of them that concern it.
func (r Rule) listensTo(fired Trigger, files []string) (concerned []string, listens bool) {
	if !r.canRun() {
		return nil, false
	}
	if len(r.Triggers) == 0 {
		aboutWholeTree := slices.Contains([]string{Startup, AfterScan, PreCommit, PostCommit}, fired.Name)
		return files, aboutWholeTree || fired.AboutFiles() && len(files) > 0
	}
	if !fired.AboutFiles() {
		return files, slices.Contains(r.Triggers, fired)
	}
	for _, file := range files {
		if slices.ContainsFunc(r.Triggers, func(t Trigger) bool { return t.Name == fired.Name && t.covers(file) }) {
			concerned = append(concerned, file)
		}
	}
	return concerned, len(concerned) > 0
}

// Merge returns one call for each rule: the given ones, with their files joined,
// and then those of others for a rule that has none yet.
func Merge(calls, others []Call) []Call {
	var merged []Call
	find := func(call Call) int {
		return slices.IndexFunc(merged, func(m Call) bool { return m.Check == call.Check })
	}
	// A call with no files is about all of them, and so covers any other.
	for _, call := range calls {
		switch at := find(call); {
		case at < 0:
			merged = append(merged, call)
		case len(merged[at].Files) == 0:
		case len(call.Files) == 0:
			merged[at] = call
		default:
			files := slices.Concat(merged[at].Files, call.Files)
			slices.Sort(files)
			merged[at].Files = slices.Compact(files)
		}
	}
	for _, call := range others {
		if find(call) < 0 {
			merged = append(merged, call)
		}
	}
	return merged
}
