package think

import "strings"

const (
	// nextMove begins the last part of a stored reply.
	nextMove = "\nNext move: "
	// indent begins each line of an item but its first.
	indent = "   "
)

// A Recalled reply is a stored one, laid out again for reading.
type Recalled struct {
	Summary  string
	Sections []Section
	NextMove string
}

// text is the form that a session keeps. Only the starts of lines carry its layout, so a reply's words cannot disturb that.
func (r Recalled) text() string {
	lines := []string{r.Summary}
	for _, section := range r.Sections {
		for i, item := range section.Items {
			if i == 0 {
				lines = append(lines, section.Title+":")
			}
			whole := strings.Join(append([]string{item.Head}, item.More...), "\n")
			lines = append(lines, section.Marker(i)+strings.ReplaceAll(whole, "\n", "\n"+indent))
		}
	}
	return strings.Join(lines, "\n") + nextMove + r.NextMove
}

// Recall reads the text that a session keeps of a reply. Text in any other form is all summary.
func Recall(text string) (r Recalled) {
	if at := strings.LastIndex(text, nextMove); at >= 0 {
		text, r.NextMove = text[:at], text[at+len(nextMove):]
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		title, titled := strings.CutSuffix(line, ":")
		if titled && i > 0 && i+1 < len(lines) && !strings.HasPrefix(line, indent) && !r.expects(line) {
			section := Section{Title: title, Numbered: strings.HasPrefix(lines[i+1], "1")}
			if strings.HasPrefix(lines[i+1], section.Marker(0)) {
				r.Sections = append(r.Sections, section)
				continue
			}
		}
		if len(r.Sections) == 0 {
			r.Summary = strings.TrimSpace(r.Summary + "\n" + line)
		} else {
			r.Sections[len(r.Sections)-1].take(line)
		}
	}
	return r
}

// expects reports whether a line is the next item of the last section.
func (r Recalled) expects(line string) bool {
	if len(r.Sections) == 0 {
		return false
	}
	last := r.Sections[len(r.Sections)-1]
	return strings.HasPrefix(line, last.Marker(len(last.Items)))
}

// take adds a line to the section: a new item, or more of the last one.
func (s *Section) take(line string) {
	if item, ok := strings.CutPrefix(line, s.Marker(len(s.Items))); ok {
		s.Items = append(s.Items, Item{Head: item})
		return
	}
	last := &s.Items[len(s.Items)-1]
	last.More = append(last.More, strings.TrimPrefix(line, indent))
}
