package web

import (
	"maps"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/work/task"
)

const (
	pageSize = 50
	maxLimit = 500
)

// paging says which part of a list an answer holds.
type paging struct {
	Total  int `json:"total"`
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
	// Next and Previous are the addresses of the neighbouring parts, or "".
	Next     string `json:"next"`
	Previous string `json:"previous"`
}

// Last is the number, from 1, of the last item in the part.
func (p paging) Last() int { return min(p.Offset+p.Limit, p.Total) }

// number reads a whole number from the query.
func (c *call) number(name string, usual, least, most int) (int, error) {
	text := c.query.Get(name)
	if text == "" {
		return usual, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, fault.Input("usage", "%s is %.40q, and must be a whole number from %d to %d", name, text, least, most)
	}
	return n, nil
}

// flag reads a yes or no from the query, where its name alone is a yes.
func (c *call) flag(name string) (bool, error) {
	text := c.query.Get(name)
	if text == "" {
		return c.query.Has(name), nil
	}
	yes, err := strconv.ParseBool(text)
	if err != nil {
		return false, fault.Input("usage", "%s is %.40q, and must be true or false", name, text)
	}
	return yes, nil
}

// words reads a list from the query, where it may be repeated or joined by commas.
func (c *call) words(name string) []string {
	return strings.FieldsFunc(strings.Join(c.query[name], ","), func(r rune) bool { return r == ',' })
}

func (c *call) window(size int) (w task.Window, err error) {
	if w.Limit, err = c.number("limit", size, 1, maxLimit); err != nil {
		return w, err
	}
	w.Offset, err = c.number("offset", 0, 0, math.MaxInt32)
	return w, err
}

// clampWindow moves a page's window back to the last part of a list that has become too short for it. A script gets what it asked for.
func (c *call) clampWindow(w task.Window, total int) task.Window {
	if w.Offset >= total && !forScripts(c.Request) {
		w.Offset = max(0, total-1) / w.Limit * w.Limit
	}
	return w
}

func (c *call) paging(w task.Window, total int) paging {
	p := paging{Total: total, Offset: w.Offset, Limit: w.Limit}
	if w.Offset+w.Limit < total {
		p.Next = withParam(c.URL.Path, c.query, "offset", strconv.Itoa(w.Offset+w.Limit))
	}
	if w.Offset > 0 {
		previous := max(0, min(w.Offset, total)-w.Limit)
		p.Previous = withParam(c.URL.Path, c.query, "offset", strconv.Itoa(previous))
	}
	return p
}

// paged returns the part of a list that the query asks for.
func paged[T any](c *call, all []T) ([]T, paging, error) {
	w, err := c.window(pageSize)
	if err != nil {
		return nil, paging{}, err
	}
	w = c.clampWindow(w, len(all))
	from, to := min(w.Offset, len(all)), min(w.Offset+w.Limit, len(all))
	return append([]T{}, all[from:to]...), c.paging(w, len(all)), nil
}

// withParam returns an address with one parameter set, or removed if the value is empty. It resets the offset.
func withParam(path string, query url.Values, name, value string) string {
	query = maps.Clone(query)
	query.Del("offset")
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return localURL(path, query)
}
