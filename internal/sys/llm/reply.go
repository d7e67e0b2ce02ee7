package llm

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A Schema is the type of a JSON reply.
type Schema interface {
	// Validate checks what decoding cannot: that fields are there, and their counts.
	Validate() error
}

// AskJSON is [Client.Ask] for a reply that decodes into a valid T.
func AskJSON[T Schema](ctx context.Context, c *Client, req Request) (T, Answer, error) {
	var reply T
	req.JSON = true
	req.Check = func(text string) error {
		var candidate T
		// A decoder stops at the end of the object, before any closing remark.
		err := json.NewDecoder(strings.NewReader(text)).Decode(&candidate)
		if bad, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && bad.Field != "" {
			return plaintext.WrongType(bad)
		}
		if err != nil {
			return errors.New("it was not one whole JSON object")
		}
		if err := candidate.Validate(); err != nil {
			return err
		}
		reply = candidate
		return nil
	}
	answer, err := c.Ask(ctx, req)
	return reply, answer, err
}

var objectStart = lazy.New(`\{\s*"`)

// unwrap removes what models put around an answer: their reasoning, a fence, or a preamble to JSON.
func unwrap(text string, wantJSON bool) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
		text = strings.TrimSpace(text)
	}
	if wantJSON {
		// A preamble may have braces of its own, so the object starts at the first brace before a quote.
		if at := objectStart.FindStringIndex(text); at != nil {
			return text[at[0]:]
		}
		return text
	}
	opening, body, _ := strings.Cut(text, "\n")
	language := strings.TrimLeft(opening, "`")
	fence := strings.TrimSuffix(opening, language)
	if len(fence) >= 3 && (language == "markdown" || language == "md") {
		return strings.TrimSpace(strings.TrimSuffix(body, fence))
	}
	return text
}
