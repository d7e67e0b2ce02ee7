package taskfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	specKitID  = lazy.New(`(?s)^[*\[]*(T\d+[a-z]?(?:\.\d+)*)[*\]]*:?((?:[\s\p{Zs}]+\[(?:P|US\d+)\])*)[\s\p{Zs}]+(.*)`)
	storyName  = lazy.New(`(?i)\b(?:US|user story\s*)(\d+)`)
	phaseName  = lazy.New(`(?i)\bphase\s+(\d+)`)
	aboutOrder = lazy.New(`(?i)dependenc|execution order`)
)

// A span is a task, a phase or a story: something that a dependency can name.
type span struct {
	// start takes on what it waits for, and end is what others wait for.
	start, end *node
	// first and last are the indexes of its first and last items.
	first, last int
}

// A specPlan is a spec-kit list as it is read.
type specPlan struct {
	*graph
	// spans holds them by names such as T012, phase 3 and US2. items has each task's, in order.
	spans map[string][]*span
	items []*span
	// phases holds them by their headings, and stories has the phases that are stories, in order.
	phases  map[string]*span
	stories []*span
	// label is the latest line of prose that ends in a colon.
	label passage
}

// specKit turns the order of phases into dependencies, and then adds those that the text states.
func specKit(list checklist) *graph {
	p := &specPlan{graph: newGraph("spec-kit"), spans: map[string][]*span{}, phases: map[string]*span{}}
	entries := p.withIDs(list.entries)
	// A phase follows all before it, except that user stories do not follow one another.
	var shared *node  // the end of the last phase that is no story
	var since []*node // the ends of the stories after that
	for rest := entries; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].phase == rest[0].phase {
			count++
		}
		story := beginsStory(rest[0])
		phase := p.addPhase(rest[:count], story)
		if story || len(since) == 0 {
			phase.start.waitFor(byOrder, shared)
		}
		if story {
			since = append(since, phase.end)
			p.stories = append(p.stories, phase)
		} else {
			phase.start.waitFor(byOrder, since...)
			shared, since = phase.end, nil
		}
		rest = rest[count:]
	}

	for i, e := range entries {
		p.readItem(p.items[i], e)
	}
	for _, line := range list.prose {
		p.readProse(line)
	}
	p.readDiagrams(list.diagrams)
	p.warnOfRepeats()
	return p.graph
}

// beginsStory reports whether the first task of a phase, by its label or its heading, shows the phase to be a user story.
func beginsStory(e *entry) bool {
	labels := specKitID.FindStringSubmatch(e.text)[2]
	return strings.Contains(labels, "[US") || storyName.MatchString(e.phase) || strings.Contains(strings.ToLower(e.phase), "user story")
}

// withIDs returns the checkboxes that have an id. One without it that is nested in another becomes a note of that.
func (p *specPlan) withIDs(all []*entry) (entries []*entry) {
	var lines []string
	for _, e := range all {
		switch {
		case specKitID.MatchString(e.text):
			entries = append(entries, e)
			continue
		case e.parent == nil && !e.done && e.box != "P": // spec-kit's notes explain [P] in a list
			lines = append(lines, fmt.Sprint(e.line))
		}
		owner := e.parent
		for owner != nil && !specKitID.MatchString(owner.text) {
			owner = owner.parent
		}
		if owner != nil {
			owner.below = append(append(owner.below, e.passage), e.below...)
		}
	}
	if len(lines) > 0 {
		p.warnf("a box with no id like T001 is left out: line %s", some(lines))
	}
	return entries
}

// addPhase adds a phase's tasks. They go in turn, and those marked [P] side by side.
func (p *specPlan) addPhase(entries []*entry, story bool) *span {
	heading := entries[0].phase
	phase := &span{start: p.point(), first: len(p.items), last: len(p.items) + len(entries) - 1}
	// last is what the next task waits for, and beside the parallel tasks after that.
	last := phase.start
	var beside []*node
	members := map[string][]*span{}
	var stories []string
	for _, e := range entries {
		match := specKitID.FindStringSubmatch(e.text)
		n := p.addEntry(e, match[1], match[3], sections("Id", match[1], "Phase", heading))
		if strings.Contains(match[2], "[P]") {
			n.waitFor(byOrder, last)
			beside = append(beside, n)
		} else {
			n.waitFor(byOrder, latest(last, beside)...)
			last, beside = n, nil
		}
		n.waitFor(byHold, phase.start)
		item := &span{n, n, len(p.items), len(p.items)}
		p.items = append(p.items, item)
		p.spans[match[1]] = append(p.spans[match[1]], item)
		if label := storyName.FindStringSubmatch(match[2]); label != nil && story {
			if members[label[1]] == nil {
				stories = append(stories, label[1])
			}
			members[label[1]] = append(members[label[1]], item)
		}
	}
	phase.end = p.point()
	phase.end.waitFor(byOrder, latest(last, beside)...)
	phase.holdAsOne(entries)
	phase.start.Title = strconv.Quote(heading)
	phase.end.Title = phase.start.Title

	p.phases[heading] = phase
	if number := phaseName.FindStringSubmatch(heading); number != nil {
		p.spans["phase "+number[1]] = append(p.spans["phase "+number[1]], phase)
	}
	if number := storyName.FindStringSubmatch(heading); number != nil && len(stories) == 0 {
		stories = []string{number[1]}
	}
	for _, number := range stories {
		// A story that shares its phase is its own tasks.
		if len(stories) == 1 {
			members[number] = []*span{phase}
		}
		p.spans["US"+number] = append(p.spans["US"+number], members[number]...)
	}
	return phase
}

// holdAsOne makes an unfinished phase hold back what names it, if the phase is deferred or needs something that is.
func (s *span) holdAsOne(entries []*entry) {
	if !slices.ContainsFunc(entries, func(e *entry) bool { return !e.done }) {
		return
	}
	s.end.waitFor(byHold, s.start)
	if !slices.ContainsFunc(entries, func(e *entry) bool { return !e.deferred }) {
		s.start.role = held
	}
}

// latest returns the parallel tasks if there are any, since they come after the last of the others.
func latest(last *node, beside []*node) []*node {
	if len(beside) > 0 {
		return beside
	}
	return []*node{last}
}

// readItem reads the dependencies in a task's title and under it.
func (p *specPlan) readItem(item *span, e *entry) {
	if e.done {
		return
	}
	title := passage{text: item.start.Title, line: e.line}
	for _, line := range append([]passage{title}, e.below...) {
		p.readLine(line, []*span{item}, aboutSubject)
	}
}

// readProse reads a line of the section on dependencies, or one in a phase that says what the phase depends on.
func (p *specPlan) readProse(line passage) {
	phase := p.phases[line.phase]
	inSubsection := aboutOrder.MatchString(line.heading) && line.heading != line.phase
	inSection := phase == nil && aboutOrder.MatchString(line.phase)
	switch {
	case inSubsection || inSection:
		p.readLine(line, p.subjectAbove(line), namesSubject)
		if strings.HasSuffix(strings.TrimRight(line.text, "*_ "), ":") {
			p.label = line
		}
	case phase != nil && firmCue.MatchString(line.text):
		p.readLine(line, []*span{phase}, namesSubject)
	}
}

// subjectAbove returns what a line is about if it does not say so itself: that which its label or its heading names.
func (p *specPlan) subjectAbove(line passage) []*span {
	if own := tokens(line.text); len(own) == 0 || own[0].kind == aName {
		return nil
	}
	above := line.heading
	if p.label.heading == line.heading {
		above = p.label.text
	}
	name := reference.FindString(above)
	if name == "" {
		return nil
	}
	spans, _ := p.lookUp(names(name))
	return spans
}

// readDiagrams takes the safe way with a drawing that may order the stories: it puts them in turn.
func (p *specPlan) readDiagrams(diagrams []passage) {
	at := slices.IndexFunc(diagrams, func(d passage) bool {
		inSection := p.phases[d.phase] == nil && (aboutOrder.MatchString(d.phase) || aboutOrder.MatchString(d.heading))
		return inSection && !strings.Contains(strings.ToLower(d.heading), "parallel") && reference.MatchString(d.text)
	})
	if at < 0 {
		return
	}
	p.warnf("the diagram at line %d is not read, so the user stories go in turn, in the order of the file", diagrams[at].line)
	for i := 1; i < len(p.stories); i++ {
		p.stories[i].start.waitFor(byOrder, p.stories[i-1].end)
	}
}
