package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/dojo/dojo/internal/sys/fault"
)

const (
	requestTimeout = time.Minute
	// maxReply bounds an answer in bytes. Only a log comes near it.
	maxReply = 64 << 20
)

// A client makes requests to one forge's API.
type client struct {
	http *http.Client
	// root is the URL that paths are added to.
	root   string
	paging paging
	cache  cache
	// loginFix says how to mend a login that the forge refuses.
	loginFix string
}

// A reply is a forge's answer to a request that succeeded.
type reply struct {
	ETag string `json:"etag"`
	Link string `json:"link"`
	Body []byte `json:"body"`
}

// exchange makes one request. If earlier is not nil, the forge may answer that it still holds.
func (c *client) exchange(ctx context.Context, method, address string, body []byte, earlier *reply) (reply, error) {
	if until := c.cache.pausedUntil(c.root); !until.IsZero() {
		return reply{}, rateLimited(c.root, until)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if earlier != nil {
		request.Header.Set("If-None-Match", earlier.ETag)
	}
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return reply{}, fault.Outside("forge", "cannot ask %s: %w", hostOf(c.root), failure.Err)
	}
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	switch {
	case err != nil:
		return reply{}, fault.Outside("forge", "the answer of %s broke off: %w", hostOf(c.root), err)
	case response.StatusCode == http.StatusNotModified && earlier != nil:
		return *earlier, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		return reply{}, c.refusal(request, response, content)
	}
	return reply{ETag: response.Header.Get("ETag"), Link: response.Header.Get("Link"), Body: content}, nil
}

func (c *client) address(path string, query url.Values) string {
	if len(query) == 0 {
		return c.root + path
	}
	return c.root + path + "?" + query.Encode()
}

// fetch makes a conditional request, which GitHub does not count if nothing has changed.
func (c *client) fetch(ctx context.Context, address string) (reply, error) {
	earlier := c.cache.load(address)
	answer, err := c.exchange(ctx, http.MethodGet, address, nil, earlier)
	isNew := earlier == nil || earlier.ETag != answer.ETag
	if err == nil && answer.ETag != "" && isNew {
		c.cache.store(address, answer)
	}
	return answer, err
}

func (c *client) text(ctx context.Context, path string) (string, error) {
	answer, err := c.exchange(ctx, http.MethodGet, c.address(path, nil), nil, nil)
	return string(answer.Body), err
}

func get[T any](ctx context.Context, c *client, path string, query url.Values) (value T, _ error) {
	answer, err := c.fetch(ctx, c.address(path, query))
	if err != nil {
		return value, err
	}
	return decode[T](c, answer.Body)
}

func send[T, Request any](ctx context.Context, c *client, method, path string, request Request) (value T, _ error) {
	body, err := json.Marshal(request)
	if err != nil {
		return value, err
	}
	answer, err := c.exchange(ctx, method, c.address(path, nil), body, nil)
	if err != nil {
		return value, err
	}
	return decode[T](c, answer.Body)
}

func decode[T any](c *client, body []byte) (value T, _ error) {
	if err := json.Unmarshal(body, &value); err != nil {
		return value, fault.Outside("forge", "%s did not answer as its API should: %w", hostOf(c.root), err)
	}
	return value, nil
}

// hostOf returns the name of the host in a URL.
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
