package cli

import (
	"bytes"
	"context"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/pretty"

	"github.com/dojo/dojo/internal/work/task"
)

// listTasksAsJSON writes what [printer.json] would for a [taskList].
// Ten thousand tasks make 25 MB, so they are read and encoded in batches.
func (s *session) listTasksAsJSON(ctx context.Context, store *task.Store, filter task.Filter, limit int) error {
	batches, err := store.Export(ctx, filter, limit, listItems)
	if err != nil {
		return err
	}
	if len(batches) == 0 {
		if err := s.hintAtTypes(ctx, store, filter.Types); err != nil {
			return err
		}
		s.printed = true
		s.out.json(taskList{[]task.Task{}})
		return nil
	}
	s.printed = true
	s.out.joinItems(batches)
	return nil
}

// listItems returns some tasks as they stand between the brackets of a [taskList].
// These two libraries take a third of the standard one's time.
func listItems(tasks []task.Task) []byte {
	compact, _ := json.Append(nil, tasks, json.SortMapKeys) // dojo's own types always encode
	list := pretty.PrettyOptions(compact, &pretty.Options{Prefix: "  ", Indent: "  "})
	return bytes.TrimSuffix(bytes.TrimPrefix(list, []byte("  [")), []byte("\n  ]\n"))
}

// joinItems writes the [taskList] that is made of some results of [listItems]. A failed write cannot be reported.
func (p *printer) joinItems(batches [][]byte) {
	before := "{\n  \"tasks\": ["
	for _, batch := range batches {
		_, _ = p.w.Write([]byte(before))
		_, _ = p.w.Write(batch)
		before = ","
	}
	_, _ = p.w.Write([]byte("\n  ]\n}\n"))
}
