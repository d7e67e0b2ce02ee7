package think

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/think/packet"
)

// A Detail is the part of a reply that is particular to its mode: a [Reflection],
// a [Map], a [Pruning], a [Plan] or, with no model, a [Worksheet].
type Detail interface {
	// Sections lays the detail out for reading.
	Sections() []Section
	summary() string
	// apply returns p with the detail's additions and next move, and leaves p as it was.
	apply(p packet.Packet, now time.Time) packet.Packet
}

// A Section is a titled list.
type Section struct {
	Title    string
	Numbered bool
	Items    []Item
}

// An Item has a line that can stand alone, and perhaps more below it.
type Item struct {
	Head string
	More []string
}

func items[T any](list []T, item func(T) Item) (all []Item) {
	for _, entry := range list {
		all = append(all, item(entry))
	}
	return all
}

func plain(text string) Item { return Item{Head: text} }

// A Gist is what a model says in every mode.
type Gist struct {
	Summary string `json:"summary"`
	// Why explains the next move. It is asked for, so that it is in the user's language, but not required.
	Why string `json:"why"`
}

func (g Gist) summary() string { return g.Summary }

// outline writes a summary and its sections as plain text.
func outline(summary string, sections []Section) string {
	lines := []string{summary}
	for _, section := range sections {
		for i, item := range section.Items {
			if i == 0 {
				lines = append(lines, section.Title+":")
			}
			lines = append(lines, section.Marker(i)+strings.Join(append([]string{item.Head}, item.More...), " — "))
		}
	}
	return strings.Join(lines, "\n")
}

// Marker returns what goes before the item with that index.
func (s Section) Marker(i int) string {
	if s.Numbered {
		return fmt.Sprintf("%d. ", i+1)
	}
	return "• "
}

// or returns text unless it is blank.
func or(text, otherwise string) string { return cmp.Or(strings.TrimSpace(text), otherwise) }

func required(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is missing or blank", field)
	}
	return nil
}

func checkList[T any](field string, entries []T, least, most int, check func(field string, entry T) error) error {
	if entries == nil || len(entries) < least || len(entries) > most {
		return fmt.Errorf("%s must be a list of %d to %d, and has %d", field, least, most, len(entries))
	}
	var found []error
	for i, entry := range entries {
		found = append(found, check(fmt.Sprintf("%s[%d]", field, i), entry))
	}
	return joinProblems(found...)
}

// joinProblems names every fault on one line, since the model has only one chance to repair them.
func joinProblems(found ...error) error {
	if err := errors.Join(found...); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return nil
}
