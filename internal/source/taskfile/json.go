package taskfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A record is one JSON value of a file, with the line that it starts on.
type record struct {
	text []byte
	line int
}

// readJSON tells Task Master's one document from a beads export's stream of them.
func readJSON(content []byte, now time.Time) (*graph, error) {
	records, err := documents(content)
	if err != nil {
		if lines := exportLines(content); lines != nil {
			return beads(lines, now)
		}
		return nil, err
	}
	var first map[string]json.RawMessage
	if err := json.Unmarshal(records[0].text, &first); err != nil {
		return nil, err
	}
	if len(records) > 1 || first["title"] != nil || first["_type"] != nil {
		return beads(records, now)
	}
	// Before it had tags, Task Master kept one list at the top.
	if first["tasks"] != nil && first["tasks"][0] == '[' {
		first = map[string]json.RawMessage{"master": records[0].text}
	}
	return taskMaster(first)
}

func documents(content []byte) (records []record, _ error) {
	line, counted := 1, 0
	decoder := json.NewDecoder(bytes.NewReader(content))
	for {
		start := len(content) - len(bytes.TrimLeft(content[decoder.InputOffset():], " \t\r\n"))
		var document json.RawMessage
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err != nil {
			return nil, cmp.Or(plaintext.JSONMistake(content, start), err)
		}
		line += bytes.Count(content[counted:start], []byte("\n"))
		counted = start
		records = append(records, record{document, line})
	}
}

// exportLines returns the lines of a beads export in which some are damaged, or nil if the content is no such thing.
func exportLines(content []byte) (records []record) {
	issues, others := 0, 0
	for i, line := range bytes.Split(content, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		records = append(records, record{line, i + 1})
		switch {
		case line[0] == '{' && json.Valid(line) && gjson.GetBytes(line, "id").Type == gjson.String:
			issues++
		case !strings.ContainsRune("<=>|", rune(line[0])): // the markers of a conflict count for neither
			others++
		}
	}
	if issues == 0 || issues < others {
		return nil
	}
	return records
}

// decode reads an item, and words what is wrong with it.
func decode[T any](text []byte) (item T, _ error) {
	err := json.Unmarshal(text, &item)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = plaintext.WrongType(wrong)
	}
	return item, err
}

// A loose value is text in one file, and a number or a list in the next.
type loose string

func (l *loose) UnmarshalJSON(text []byte) error {
	var lines []string
	for _, value := range gjson.ParseBytes(text).Array() {
		lines = append(lines, cmp.Or(value.Str, strings.Trim(value.Raw, `"`)))
	}
	*l = loose(strings.ToValidUTF8(strings.Join(lines, "\n"), "\ufffd"))
	return nil
}
