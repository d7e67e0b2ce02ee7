package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/fault"
)

// CodeRateLimit is the code of the error for a forge that wants no requests for now.
const CodeRateLimit = "rate-limit"

// A statusError is a forge's refusal of a request.
type statusError struct {
	status int
	text   string
}

func (e *statusError) Error() string { return e.text }

func hasStatus(err error, status int) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status == status
}

// isRefusal reports whether a host did answer, and said that it has no such thing or will not show it.
func isRefusal(err error) bool {
	e, ok := errors.AsType[*statusError](err)
	return ok && e.status < http.StatusInternalServerError
}

// refusal returns the error for a response that is no success. After a rate limit, no request is made until it lifts.
func (c *client) refusal(request *http.Request, response *http.Response, body []byte) error {
	message := messageOf(body)
	if until := c.limitLifts(response, message); !until.IsZero() {
		c.cache.pause(c.root, until)
		return rateLimited(c.root, until)
	}
	text := fmt.Sprintf("%s answered %d to %s %s: %.400s", request.URL.Hostname(), response.StatusCode,
		request.Method, request.URL.Path, cmp.Or(message, http.StatusText(response.StatusCode)))
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		text += ". " + c.loginFix
	case http.StatusNotFound:
		text += ". A forge also says that of what your login may not see. " + c.loginFix
	}
	return fault.Outside("forge", "%w", &statusError{response.StatusCode, text})
}

// limitLifts returns when requests may go on, if a response is a rate limit. It follows GitHub's rules, in their order.
func (c *client) limitLifts(response *http.Response, message string) time.Time {
	status, header, now := response.StatusCode, response.Header, c.cache.now()
	if status != http.StatusForbidden && status != http.StatusTooManyRequests {
		return time.Time{}
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	// Its message is all that tells a secondary limit from a lack of rights.
	if status == http.StatusTooManyRequests || strings.Contains(message, "rate limit") {
		return now.Add(time.Minute)
	}
	return time.Time{}
}

func rateLimited(root string, until time.Time) error {
	return fault.Outside(CodeRateLimit, "the rate limit of %s is reached, so dojo asks it nothing until %s",
		hostOf(root), until.Local().Format(time.TimeOnly))
}

// messageOf returns what an error's body says, on one line.
func messageOf(body []byte) string {
	var answer struct {
		Message string `json:"message"`
		Errors  []struct {
			Message string `json:"message"`
			Field   string `json:"field"`
			Code    string `json:"code"`
		} `json:"errors"`
	}
	_ = json.Unmarshal(body, &answer) // a proxy's page says nothing, and other shapes of errors leave the message
	parts := []string{answer.Message}
	for _, e := range answer.Errors {
		if detail := cmp.Or(e.Message, strings.TrimSpace(e.Field+" "+e.Code)); detail != "" {
			parts = append(parts, detail)
		}
	}
	return strings.TrimSuffix(display.OneLine(strings.Join(parts, ": ")), ".")
}
