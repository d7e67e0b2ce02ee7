package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/llm"
)

const (
	dummyKey = "sk-dummy-0123456789"
	hello    = `{"choices": [{"message": {"content": "Hello."}}]}`
)

type headers = map[string]string

// A received request is what a recorder keeps of one.
type received struct {
	method, target, body string
	header               http.Header
	at                   time.Time
}

// A recorder is a server that keeps the requests that it gets.
type recorder struct {
	url, host string

	mu   sync.Mutex
	seen []received
}

// serve answers each request with the next handler, and repeats the last.
func serve(t *testing.T, handlers ...http.HandlerFunc) *recorder {
	t.Helper()
	rec := new(recorder)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			t.Error(err)
		}
		rec.mu.Lock()
		handler := handlers[min(len(rec.seen), len(handlers)-1)]
		rec.seen = append(rec.seen, received{r.Method, r.RequestURI, string(body), r.Header, time.Now()})
		rec.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	rec.url, rec.host = server.URL, server.Listener.Addr().String()
	return rec
}

func (r *recorder) requests() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.seen)
}

// respond sends body as JSON, unless extra gives another type.
func respond(status int, body string, extra headers) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for name, value := range extra {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func succeed(body string) http.HandlerFunc { return respond(http.StatusOK, body, nil) }

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func withKey(url string) config.Model {
	model := local(url)
	model.APIKeyEnv = "MINE"
	return model
}

// complete makes one call, without the repair and the fallback of a client.
func complete(t *testing.T, model config.Model, req llm.Request) (llm.Completion, error) {
	t.Helper()
	client := llm.New(config.Config{Models: []config.Model{model}}, []string{"MINE=" + dummyKey})
	return client.Models[0].Complete(t.Context(), req)
}

func mustComplete(t *testing.T, model config.Model, req llm.Request) {
	t.Helper()
	got, err := complete(t, model, req)
	if err != nil || got.Text != "Hello." {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("got %v\nwant %s", err, want)
	}
}

func TestTheRequestHasExactlyTheFieldsOfItsModel(t *testing.T) {
	const (
		user     = `"messages": [{"role": "user", "content": "Hi"}], `
		sampling = `"max_tokens": 8000, "temperature": 0.7`
		limit    = `"max_completion_tokens": 8000`
	)
	hi := llm.Request{Prompt: "Hi"}
	optional := []string{
		"temperature", "response_format", "max_tokens", "max_completion_tokens", "reasoning_effort", "thinking",
	}
	for name, c := range map[string]struct {
		model string
		omit  []string
		req   llm.Request
		want  string
	}{
		"any model":           {model: "qwen3", req: hi, want: user + sampling},
		"an older GPT":        {model: "gpt-4o-mini", req: hi, want: user + sampling},
		"a retired name":      {model: "ada", req: hi, want: user + sampling},
		"a name with a slash": {model: "o1-lab/qwen3", req: hi, want: user + sampling},
		"GPT-5":               {model: "gpt-5", req: hi, want: user + limit},
		"GPT-6":               {model: "gpt-6-sol", req: hi, want: user + limit},
		"o3":                  {model: "o3-mini", req: hi, want: user + limit},
		"Luna":                {model: "gpt-6-luna", req: hi, want: user + limit + `, "reasoning_effort": "none"`},
		"DeepSeek": {
			model: "deepseek-v4-pro", req: hi,
			want: user + sampling + `, "thinking": {"type": "disabled"}`,
		},
		"every option": {
			model: "qwen3",
			req:   llm.Request{System: "<é>", Prompt: "\"a\"\n", JSON: true, Temperature: 0.3, MaxTokens: 50},
			want: `"messages": [{"role": "system", "content": "<é>"}, {"role": "user", "content": "\"a\"\n"}],
				"max_tokens": 50, "temperature": 0.3, "response_format": {"type": "json_object"}`,
		},
		"DeepSeek, all omitted": {
			model: "deepseek-flash", omit: optional, req: llm.Request{Prompt: "Hi", JSON: true},
			want: strings.TrimSuffix(user, ", "),
		},
		"Luna, all omitted": {model: "gpt-6-luna", omit: optional, req: hi, want: strings.TrimSuffix(user, ", ")},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, succeed(hello))
			mustComplete(t, config.Model{BaseURL: server.url, Model: c.model, Omit: c.omit}, c.req)
			want := fmt.Sprintf(`{"model": %q, %s}`, c.model, c.want)
			if diff := cmp.Diff(decode(t, want), decode(t, server.requests()[0].body)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// decode is untyped so that a comparison sees every field, expected or not.
func decode(t *testing.T, object string) (fields map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(object), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestOnlyTheConfiguredKeyIsSent(t *testing.T) {
	other := serve(t, succeed(hello))
	t.Setenv("OPENAI_BASE_URL", other.url)
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: ambient")
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
		t.Setenv(name, "ambient")
	}
	server := serve(t, succeed(hello))
	for i, c := range []struct {
		model config.Model
		want  []string
	}{
		{withKey(server.url), []string{"Bearer " + dummyKey}},
		{local(server.url), nil},
		{local("http://me:dummy@" + server.host), []string{"Basic bWU6ZHVtbXk="}},
	} {
		mustComplete(t, c.model, question())
		header := server.requests()[i].header
		if !slices.Equal(header["Authorization"], c.want) || strings.Contains(fmt.Sprint(header), "ambient") {
			t.Errorf("case %d sent %v", i, header)
		}
		if header.Get("Content-Type") != "application/json" || header.Get("Accept") != "application/json" {
			t.Errorf("case %d did not ask in JSON: %v", i, header)
		}
	}
}

func TestThePathIsResolvedAgainstTheBaseURL(t *testing.T) {
	for base, want := range map[string]string{
		"":          "/chat/completions",
		"/":         "/chat/completions",
		"/v1":       "/v1/chat/completions",
		"/v1/":      "/v1/chat/completions",
		"/v1?a=b#c": "/v1/chat/completions",
		"/my%20v1":  "/my%20v1/chat/completions",
	} {
		server := serve(t, succeed(hello))
		mustComplete(t, local(server.url+base), question())
		if got := server.requests()[0]; got.method != http.MethodPost || got.target != want {
			t.Errorf("%q: got %s %s, want %s", base, got.method, got.target, want)
		}
	}
}

func TestARedirectIsFollowedOnlyWithinTheOrigin(t *testing.T) {
	redirect := func(to string) http.HandlerFunc {
		return respond(http.StatusTemporaryRedirect, "", headers{"Location": to})
	}
	t.Run("the same origin", func(t *testing.T) {
		server := serve(t, redirect("/moved"), succeed(hello))
		mustComplete(t, withKey(server.url), question())
		first, second := server.requests()[0], server.requests()[1]
		authorization := second.header.Get("Authorization")
		if second.target != "/moved" || second.body != first.body || authorization != "Bearer "+dummyKey {
			t.Errorf("sent %+v", second)
		}
	})
	t.Run("another port", func(t *testing.T) {
		other := serve(t, succeed(hello))
		server := serve(t, redirect(other.url))
		_, err := complete(t, withKey(server.url), question())
		wantError(t, err, "cannot reach "+server.host+
			": it redirects to another server, which must not get the key or the prompt")
		if len(server.requests()) != 1 || len(other.requests()) != 0 {
			t.Errorf("sent %d requests, and %d to the other", len(server.requests()), len(other.requests()))
		}
	})
	t.Run("a loop", func(t *testing.T) {
		server := serve(t, redirect("/again"))
		_, err := complete(t, local(server.url), question())
		wantError(t, err, "cannot reach "+server.host+": it keeps redirecting")
		if got := len(server.requests()); got != 10 {
			t.Errorf("sent %d requests", got)
		}
	})
}

func TestWhichResponsesAreRetried(t *testing.T) {
	now := headers{"Retry-After": "0"}
	date := func(in time.Duration) string { return time.Now().Add(in).UTC().Format(http.TimeFormat) }
	for name, c := range map[string]struct {
		status, requests int
		header           headers
	}{
		"408":                {408, 3, now},
		"409":                {409, 3, now},
		"502":                {502, 3, now},
		"403":                {403, 1, now},
		"422":                {422, 1, now},
		"told to":            {400, 3, headers{"X-Should-Retry": "true", "Retry-After": "0"}},
		"told not to":        {503, 1, headers{"X-Should-Retry": "false"}},
		"over 8 s":           {429, 1, headers{"Retry-After": "8.1"}},
		"over 8000 ms":       {429, 1, headers{"Retry-After-Ms": "8001", "Retry-After": "0"}},
		"milliseconds first": {429, 3, headers{"Retry-After-Ms": "1", "Retry-After": "60"}},
		"bad milliseconds":   {429, 1, headers{"Retry-After-Ms": "-1", "Retry-After": "60"}},
		"a huge number":      {429, 1, headers{"Retry-After": "1e30"}},
		"a distant date":     {429, 1, headers{"Retry-After": date(time.Hour)}},
		"a past date":        {429, 3, headers{"Retry-After": date(-time.Hour)}},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, respond(c.status, "No.", c.header))
			_, err := complete(t, local(server.url), question())
			wantError(t, err, fmt.Sprintf("HTTP %d (No.)", c.status))
			if got := len(server.requests()); got != c.requests {
				t.Errorf("sent %d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestARetryWaitsAndSendsTheSameRequest(t *testing.T) {
	busy := func(retryAfter string) http.HandlerFunc {
		return respond(http.StatusServiceUnavailable, "", headers{"Retry-After": retryAfter})
	}
	backoff := [2]time.Duration{375 * time.Millisecond, 750 * time.Millisecond}
	for name, c := range map[string]struct {
		fault   http.HandlerFunc
		atLeast [2]time.Duration
	}{
		"a lost connection": {hangUp, backoff},
		"no advice":         {busy(""), backoff},
		"words":             {busy("soon"), backoff},
		"not a number":      {busy("NaN"), backoff},
		"seconds":           {busy("1.1"), [2]time.Duration{1100 * time.Millisecond, 1100 * time.Millisecond}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, c.fault, c.fault, succeed(hello))
			mustComplete(t, withKey(server.url), question())
			sent := server.requests()
			for i, want := range c.atLeast {
				before, retry := sent[i], sent[i+1]
				if waited := retry.at.Sub(before.at); waited < want {
					t.Errorf("retry %d waited %s, want at least %s", i+1, waited, want)
				}
				if retry.body != before.body || retry.header.Get("Authorization") != "Bearer "+dummyKey {
					t.Errorf("retry %d sent %+v", i+1, retry)
				}
			}
		})
	}
}

func TestTheLastAttemptGivesTheError(t *testing.T) {
	busy := respond(http.StatusServiceUnavailable, "", headers{"Retry-After": "0", "Connection": "close"})
	server := serve(t, busy, busy, hangUp)
	_, err := complete(t, local(server.url), question())
	wantError(t, err, "cannot reach "+server.host+": EOF")
}

func TestTheDeadlineEndsTheWaitForARetry(t *testing.T) {
	server := serve(t, respond(http.StatusTooManyRequests, "", headers{"Retry-After": "8"}))
	model := local(server.url)
	model.Timeout.Duration = time.Millisecond
	_, err := complete(t, model, llm.Request{Prompt: "Hi", Timeout: 300 * time.Millisecond})
	wantError(t, err, "no answer within 300ms")
	if got := len(server.requests()); got > 1 {
		t.Errorf("sent %d requests", got)
	}
}

func TestACancelledCallIsNotRetried(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})
	models := []config.Model{local(server.url), local(server.url)}
	_, err := llm.New(config.Config{Models: models}, nil).Ask(ctx, question())
	if !errors.Is(err, context.Canceled) || len(server.requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(server.requests()))
	}
}

func TestAnHTTPErrorIsQuotedInAnyForm(t *testing.T) {
	padding := strings.Repeat("x", 230)
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"standard":   {400, `{"error": {"message": "Too\n long"}}`, "HTTP 400 (Too long)"},
		"odd fields": {400, `{"error": {"message": "No.", "type": 1, "code": {}, "param": []}}`, "HTTP 400 (No.)"},
		"a list":     {422, `{"error": {"message": ["a"]}}`, `HTTP 422 ({"error": {"message": ["a"]}})`},
		"a string":   {404, `{"error": "No."}`, `HTTP 404 ({"error": "No."}); check its base URL and model`},
		"detail":     {402, `{"detail": "No."}`, `HTTP 402 ({"detail": "No."}); top up the account`},
		"HTML":       {403, "<p>\n  No.\n</p>", "HTTP 403 (<p> No. </p>)"},
		"empty":      {403, "", "HTTP 403 (Forbidden)"},
		"too large":  {403, strings.Repeat("x", 8<<20+1), "HTTP 403 (Forbidden)"},
		"a key":      {401, padding + dummyKey + " is bad", "HTTP 401 (" + padding + "[masked] i); check MINE"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := complete(t, withKey(serve(t, respond(c.status, c.body, nil)).url), question())
			wantError(t, err, c.want)
		})
	}
}

func TestASuccessWithoutAReplyIsAnErrorAndIsNotRetried(t *testing.T) {
	const (
		noReply = "HOST sent a response with no reply in it"
		notChat = "HOST sent no chat completion, so check its base URL: "
	)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"an error":    {succeed(`{"error": {"message": "Overloaded"}}`), noReply},
		"null":        {succeed(`null`), noReply},
		"no choices":  {succeed(`{"choices": []}`), noReply},
		"empty":       {succeed(""), notChat + "EOF"},
		"half":        {succeed(hello[:30]), notChat + "unexpected EOF"},
		"prose":       {succeed("Hello."), notChat + "invalid character 'H' looking for beginning of value"},
		"too large":   {succeed(hello + strings.Repeat(" ", 8<<20)), notChat + "http: request body too large"},
		"interrupted": {respond(200, hello, headers{"Content-Length": "999"}), notChat + "unexpected EOF"},
		"a refusal": {
			succeed(`{"choices": [{"message": {"refusal": "Not for ` + dummyKey + `"}}]}`),
			"it declined to answer: Not for [masked]",
		},
		"a filter": {
			succeed(`{"choices": [{"finish_reason": "content_filter"}]}`),
			"it declined to answer: content filter",
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serve(t, c.handler)
			_, err := complete(t, withKey(server.url), question())
			wantError(t, err, strings.Replace(c.want, "HOST", server.host, 1))
			if got := len(server.requests()); got != 1 {
				t.Errorf("sent %d requests", got)
			}
		})
	}
}

func TestEveryJSONMediaTypeIsRead(t *testing.T) {
	for _, mediaType := range []string{"Application/JSON; charset=utf-8", "application/vnd.chat+json"} {
		server := serve(t, respond(http.StatusCreated, hello, headers{"Content-Type": mediaType}))
		mustComplete(t, local(server.url), question())
	}
}

func TestAReplySurvivesUnusedFieldsOfAnyType(t *testing.T) {
	type reply struct {
		body string
		want llm.Completion
	}
	plain := llm.Completion{Text: "Hello."}
	choice := func(fields string) string { return `{"choices": [{` + fields + `}]}` }
	usage := func(value string) string { return `{"usage": ` + value + `, ` + hello[1:] }
	costing := func(tokens int64, cost float64) llm.Completion {
		return llm.Completion{Text: "Hello.", Tokens: tokens, CostUSD: &cost}
	}
	replies := map[string]reply{
		"unused fields":    {`{"id": 7, "created": "today", "model": {}, "error": "x", ` + hello[1:], plain},
		"unused in choice": {choice(`"index": "0", "logprobs": [], "message": {"content": "Hello."}`), plain},
		"unused in reply":  {choice(`"message": {"role": 1, "tool_calls": {}, "content": "Hello."}`), plain},
		"trailing text":    {hello + "\ndata: [DONE]", plain},
		"two choices":      {`{"choices": [{"message": {"content": "Hello."}}, {"finish_reason": "length"}]}`, plain},
		"null content":     {choice(`"message": {"content": null, "refusal": null}`), llm.Completion{}},
		"cut off":          {choice(`"finish_reason": "length"`), llm.Completion{CutOff: true}},

		// Luna's prices for a million tokens are 0.01 cached, 0.10 in and 0.50 out.
		"null usage":      {usage(`null`), plain},
		"usage as a list": {usage(`[]`), plain},
		"only a total":    {usage(`{"total_tokens": 9, "cost": 1}`), plain},
		"no details":      {usage(`{"prompt_tokens": 100, "completion_tokens": 10}`), costing(110, 15e-6)},
		"odd details":     {usage(`{"prompt_tokens": 100, "prompt_tokens_details": 0}`), costing(100, 10e-6)},
		"too many cached": {
			usage(`{"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 500}}`), costing(100, 1e-6),
		},
	}
	for name, c := range replies {
		t.Run(name, func(t *testing.T) {
			model := config.Model{BaseURL: serve(t, succeed(c.body)).url, Model: "gpt-6-luna"}
			got, err := complete(t, model, question())
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
				t.Error(diff)
			}
		})
	}
}
