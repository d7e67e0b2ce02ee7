package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const (
	maxTries    = 3
	maxResponse = 8 << 20
	// longestWait is the Retry-After beyond which it is quicker to ask the next model.
	longestWait = 8 * time.Second
)

// usedFields selects what dojo reads of a reply, in gjson's syntax. Compatible servers
// differ in the types of the other fields, and the library refuses a whole reply over one.
const usedFields = `{"choices":choices.#.{finish_reason,"message":message.{content,refusal}},` +
	`"usage":usage.{prompt_tokens,completion_tokens,"prompt_tokens_details":prompt_tokens_details.{cached_tokens}}}`

var errOtherServer = errors.New("it redirects to another server, which must not get the key or the prompt")

// A transport is the library's HTTP client. It adds what the library lacks: retries,
// a limit on a response's size, and the fields in which compatible servers differ.
type transport struct {
	// set holds the values to put in a request by their paths, and omit the fields to take out.
	set  map[string]string
	omit []string
}

// A statusError is a response with a status from 400 up, whatever the form of its body.
type statusError struct {
	status int
	body   []byte
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d", e.status) }

// Do implements [openai.HTTPDoer].
func (t transport) Do(request *http.Request) (*http.Response, error) {
	body, err := t.edit(request.Body)
	if err != nil {
		return nil, err
	}
	waits := &backoff.ExponentialBackOff{
		InitialInterval: time.Second / 2, Multiplier: 2, RandomizationFactor: 0.25, MaxInterval: longestWait,
	}
	try := func() ([]byte, error) { return send(request, body) }
	reply, err := backoff.Retry(request.Context(), try, backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries))
	if err != nil {
		return nil, backoff.AsRetryError(err).LastErr
	}
	// Anything but a whole object is left for the library to refuse.
	if json.NewDecoder(bytes.NewReader(reply)).Decode(new(struct{})) == nil {
		reply = []byte(gjson.GetBytes(reply, usedFields).Raw)
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(reply))}, nil
}

func (t transport) edit(draft io.Reader) ([]byte, error) {
	body, err := io.ReadAll(draft)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.Sorted(maps.Keys(t.set)) {
		if body, err = sjson.SetBytes(body, path, t.set[path]); err != nil {
			return nil, err
		}
	}
	for _, field := range t.omit {
		if body, err = sjson.DeleteBytes(body, field); err != nil {
			return nil, err
		}
	}
	return body, nil
}

// send makes one try at a request, with another body. Its error tells [backoff.Retry] whether and when to try again.
func send(draft *http.Request, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(draft.Context(), draft.Method, draft.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header = draft.Header.Clone()
	request.Header.Set("User-Agent", "dojo")

	client := http.Client{CheckRedirect: stayOnServer}
	response, err := client.Do(request)
	if err != nil && response != nil {
		return nil, backoff.Permanent(err) // only a refused redirect gives both
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()

	reply, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponse))
	if response.StatusCode < http.StatusBadRequest {
		return reply, backoff.Permanent(err)
	}
	if err != nil {
		reply = nil // a part of a body may end in half a key, which cannot be masked
	}
	return nil, retryPolicy(response, &statusError{response.StatusCode, reply})
}

func stayOnServer(next *http.Request, earlier []*http.Request) error {
	const mostRequests = 10
	switch {
	case !strings.EqualFold(origin(next.URL), origin(earlier[0].URL)):
		return errOtherServer
	case len(earlier) >= mostRequests:
		return errors.New("it keeps redirecting")
	}
	return nil
}

func origin(u *url.URL) string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return u.Scheme + "://" + u.Hostname() + ":" + cmp.Or(u.Port(), defaultPort)
}

// retryPolicy marks the error of a response. 408, 409, 429 and 5xx are tried
// again, unless the server says otherwise or asks for too long a wait.
func retryPolicy(response *http.Response, refusal error) error {
	passing := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}
	again := response.StatusCode >= http.StatusInternalServerError || slices.Contains(passing, response.StatusCode)
	if told, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		again = told
	}
	seconds, asked := retryAfter(response.Header)
	switch {
	case !again || seconds > longestWait.Seconds():
		return backoff.Permanent(refusal)
	case asked:
		return backoff.RetryAfter(time.Duration(seconds*float64(time.Second)), refusal)
	}
	return refusal
}

// retryAfter returns the wait that a server asks for, which it gives in milliseconds, in seconds or as a date.
func retryAfter(header http.Header) (seconds float64, asked bool) {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return ms / 1000, true
	}
	value := header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date).Seconds(), true
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return seconds, true
	}
	return 0, false
}
