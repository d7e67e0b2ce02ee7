package llm

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxRetries   = 2
	firstBackoff = 500 * time.Millisecond
	// longestWait is the Retry-After beyond which it is quicker to ask the next model.
	longestWait = 8 * time.Second
)

var errOtherOrigin = errors.New("requestconfig: request URL origin must match the configured base URL")

// sameOrigin is a transport that reaches one scheme, host and port, so that a
// redirect cannot carry the key or the prompt to another server.
type sameOrigin struct{ base *url.URL }

func (t sameOrigin) RoundTrip(r *http.Request) (*http.Response, error) {
	if strings.EqualFold(origin(r.URL), origin(t.base)) {
		return http.DefaultTransport.RoundTrip(r)
	}
	if r.Body != nil {
		_ = r.Body.Close() // A transport must close the body, sent or not.
	}
	return nil, errOtherOrigin
}

func origin(u *url.URL) string {
	defaultPort := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return u.Scheme + "://" + u.Hostname() + ":" + cmp.Or(u.Port(), defaultPort)
}

// sendWithRetries returns the result of the last attempt. The request must have a GetBody.
func sendWithRetries(r *http.Request) (*http.Response, error) {
	client := http.Client{Transport: sameOrigin{r.URL}}
	for retries := 0; ; retries++ {
		response, err := client.Do(r)
		if retries == maxRetries || !retryable(response, err) {
			return response, err
		}
		wait := backoff(retries)
		if response != nil {
			if asked, ok := retryAfter(response.Header); ok {
				wait = asked
			}
			if wait > longestWait {
				return response, err
			}
			_ = response.Body.Close() // The next attempt replaces this response.
		}
		if err := sleep(r.Context(), wait); err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		if r.Body, err = r.GetBody(); err != nil {
			return nil, err
		}
	}
}

// retryable is true of a lost connection, 408, 409, 429 and 5xx, unless the server says otherwise.
func retryable(response *http.Response, err error) bool {
	if response == nil {
		return !errors.Is(err, errOtherOrigin)
	}
	switch response.Header.Get("X-Should-Retry") {
	case "true":
		return true
	case "false":
		return false
	}
	switch response.StatusCode {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return response.StatusCode >= http.StatusInternalServerError
}

// backoff doubles with each retry, less up to a quarter so that clients do not retry together.
func backoff(retries int) time.Duration {
	wait := firstBackoff << retries
	return wait - rand.N(wait/4)
}

// retryAfter returns the wait that the server asks for: in milliseconds, in seconds or until a date.
func retryAfter(header http.Header) (time.Duration, bool) {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	value := header.Get("Retry-After")
	if date, err := time.Parse(time.RFC1123, value); err == nil {
		return time.Until(date), true
	}
	return parseWait(value, time.Second)
}

// parseWait reads a number of units from 0 up. One too large for a duration gives the longest duration.
func parseWait(value string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(value, 64)
	overflowed := errors.Is(err, strconv.ErrRange)
	finite := err == nil && !math.IsNaN(count) && !math.IsInf(count, 0)
	if count < 0 || !finite && !overflowed {
		return 0, false
	}
	if wait := count * float64(unit); wait < math.MaxInt64 {
		return time.Duration(wait), true
	}
	return math.MaxInt64, true
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err()
}
