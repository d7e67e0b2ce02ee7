package forge

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A paging is the way that a forge splits a list.
type paging int

const (
	// byLink is GitHub's: each page but the last links to the next.
	byLink paging = iota
	// byNumber is Gitea's, where some lists have no links and the size of a page is the site's choice: an empty page ends it.
	byNumber
)

const (
	pageSize  = 100
	mostPages = 200
)

var nextLink = lazy.New(`<([^>]*)>;\s*rel="next"`)

// list returns all the pages of a list.
func list[T any](ctx context.Context, c *client, path string, query url.Values) ([]T, error) {
	return listUnder[T](ctx, c, path, query, "")
}

// listUnder is like [list], for pages that are objects with the items under a key.
func listUnder[T any](ctx context.Context, c *client, path string, filter url.Values, key string) (all []T, _ error) {
	query := url.Values{"per_page": {decimal(pageSize)}}
	if c.paging == byNumber {
		query = url.Values{"limit": {decimal(pageSize)}, "page": {"1"}}
	}
	maps.Copy(query, filter)
	for page := 1; page <= mostPages; page++ {
		address := c.address(path, query)
		answer, err := c.fetch(ctx, address)
		if err != nil {
			return nil, err
		}
		items, err := itemsOf[T](c, answer.Body, key)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)

		link := nextLink.FindStringSubmatch(answer.Link)
		switch {
		case len(items) == 0:
			return all, nil
		case c.paging == byNumber:
			query.Set("page", decimal(page+1))
		case link == nil:
			if len(items) == pageSize {
				c.cache.remove(address) // a full last page keeps its ETag when it gains a next page
			}
			return all, nil
		default:
			// Only the link's query is taken, so that no answer can send the login elsewhere.
			next, err := url.Parse(link[1])
			if err != nil {
				return nil, fault.Outside("forge", "%s linked to a next page that is no URL: %w", hostOf(c.root), err)
			}
			query = next.Query()
		}
	}
	return nil, fault.Outside("forge", "%s%s has more than the %d pages that dojo reads", c.root, path, mostPages)
}

func itemsOf[T any](c *client, body []byte, key string) ([]T, error) {
	if key != "" {
		page, err := decode[map[string]json.RawMessage](c, body)
		body = page[key]
		if body == nil {
			return nil, err
		}
	}
	return decode[[]T](c, body)
}
