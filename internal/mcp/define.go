package mcp

import (
	"cmp"
	"context"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

// The lists hold pageSize items unless a call asks for another number, up to maxPage.
const (
	pageSize = 50
	maxPage  = 200
)

// An effect says whether a tool only reads, or also writes.
type effect bool

const (
	reads  effect = true
	writes effect = false
)

func (e effect) hints() *sdk.ToolAnnotations {
	if e == reads {
		return &sdk.ToolAnnotations{ReadOnlyHint: true}
	}
	return &sdk.ToolAnnotations{DestructiveHint: new(false)}
}

// define adds a tool. The SDK validates its input and its result against their schemas, and reports an error as the tool's.
func define[In, Out any](
	s *server, name string, e effect, description string, run func(context.Context, *sdk.CallToolRequest, In) (Out, error),
) {
	output := shallowSchema(reflect.TypeFor[Out]())
	tool := &sdk.Tool{Name: name, Description: description, Annotations: e.hints(), OutputSchema: output}
	sdk.AddTool(s.mcp, tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		out, err := run(ctx, req, in)
		return nil, out, err
	})
}

// shallowSchema returns a schema of a result's top-level fields only. Schemas are kept small
// because the client sends every tool's definition, and pays for it, in each request to its model.
func shallowSchema(result reflect.Type) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	kinds := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Slice: "array",
	}
	for _, field := range reflect.VisibleFields(result) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		kind := kinds[field.Type.Kind()]
		switch {
		case field.Type.Kind() == reflect.Pointer:
			schema.Properties[name] = &jsonschema.Schema{Types: []string{"object", "null"}}
		case kind == "":
			schema.Properties[name] = &jsonschema.Schema{Type: "object"}
		default:
			schema.Properties[name] = &jsonschema.Schema{Type: kind}
		}
	}
	return schema
}

// paging is the part of an input that asks for one page of a list.
type paging struct {
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// page is the part of a result that says what is left of a list.
type page struct {
	Total int `json:"total"`
	// Next is "" on the last page.
	Next string `json:"next_cursor"`
}

func (p paging) window() (w task.Window, err error) {
	if p.Limit < 0 || p.Limit > maxPage {
		return w, fault.Input("usage", "limit is %d, and must be from 1 to %d: follow next_cursor for more", p.Limit, maxPage)
	}
	offset, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), 10, 31)
	if err != nil {
		return w, fault.Input("usage",
			"%.40q is not a cursor of this list: pass next_cursor as it came, or leave it out", p.Cursor)
	}
	return task.Window{Offset: int(offset), Limit: cmp.Or(p.Limit, pageSize)}, nil
}

func pageAfter(w task.Window, total int) page {
	if end := w.Offset + w.Limit; end < total {
		return page{total, strconv.Itoa(end)}
	}
	return page{Total: total}
}

// pageOf cuts the page that is asked for out of a whole list.
func pageOf[T any](all []T, p paging) ([]T, page, error) {
	w, err := p.window()
	if err != nil {
		return nil, page{}, err
	}
	from, to := min(w.Offset, len(all)), min(w.Offset+w.Limit, len(all))
	return append([]T{}, all[from:to]...), pageAfter(w, len(all)), nil
}
