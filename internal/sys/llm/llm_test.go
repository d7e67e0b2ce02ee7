package llm_test

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/llm"
	"github.com/dojo/dojo/internal/sys/trace"
)

type colour struct{ Name string }

func (c colour) Validate() error {
	if c.Name == "" {
		return errors.New("name is missing")
	}
	return nil
}

const red = `{"name": "red"}`

func question() llm.Request {
	return llm.Request{System: `Reply in JSON, like {"name": "blue"}.`, Prompt: "Name a colour."}
}

func local(url string) config.Model { return config.Model{Name: "local", BaseURL: url, Model: "qwen3"} }

func TestEachFaultOfTheFirstProvider(t *testing.T) {
	say, fail, once := modeltest.Say, modeltest.Fail, modeltest.FailOnce
	cutOff, empty := modeltest.CutOff(`{"name": "r`), say(`{}`)
	const chatter = "Using {name}:\n```\n" + red + "\n```\nAny more {questions}?"
	type steps = []modeltest.Step
	for name, c := range map[string]struct {
		script   steps
		requests int
		// told is part of the repair request. If cause is set, the second provider answers.
		told, cause string
	}{
		"none":              {script: steps{say(red)}, requests: 1},
		"fenced":            {script: steps{say("```json\n" + red + "\n```")}, requests: 1},
		"chatter":           {script: steps{say(chatter)}, requests: 1},
		"reasoning":         {script: steps{say("<think>{hm}</think>" + red)}, requests: 1},
		"blank":             {script: steps{say("   "), say(red)}, requests: 2, told: "it was blank"},
		"cut off":           {script: steps{cutOff, say(red)}, requests: 2, told: "it was cut off"},
		"prose":             {script: steps{say("Red."), say(red)}, requests: 2, told: "not one whole JSON object"},
		"invalid":           {script: steps{say(`{"hue": 1}`), say(red)}, requests: 2, told: "name is missing"},
		"invalid twice":     {script: steps{empty, empty}, requests: 2, cause: "after one repair: name is missing"},
		"429 and 503, once": {script: steps{once(429), once(503), say(red)}, requests: 3},
		"429":               {script: steps{fail(429)}, requests: 3, cause: "HTTP 429"},
		"500":               {script: steps{fail(500)}, requests: 3, cause: "HTTP 500"},
		"400":               {script: steps{fail(400)}, requests: 1, cause: "HTTP 400"},
		"401":               {script: steps{fail(401)}, requests: 1, cause: "check DEEPSEEK_API_KEY"},
		"402":               {script: steps{fail(402)}, requests: 1, cause: "top up"},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := modeltest.New(t, c.script...), modeltest.New(t, say(red))
			client := llm.New(config.Config{}, slices.Concat(second.OpenAIEnv(), first.DeepSeekEnv()))
			got, answer, err := llm.AskJSON[colour](t.Context(), client, question())
			source := "deepseek-flash"
			if c.cause != "" {
				source = "gpt-6-luna"
			}
			namesCause := strings.Contains(fmt.Sprint(answer.Failures), c.cause)
			if err != nil || got.Name != "red" || answer.Source != source || !namesCause {
				t.Errorf("got %+v, %+v, %v", got, answer, err)
			}
			if len(first.Requests()) != c.requests || !first.Saw(c.told) {
				t.Errorf("want %d requests and %q, got %q", c.requests, c.told, first.Requests())
			}
		})
	}
}

func TestEachProviderGetsItsOwnFieldsAndPrice(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "for-nobody-else")
	model := modeltest.New(t)
	fussy := local(model.ChatURL())
	fussy.Omit = []string{"temperature"}
	priced := config.Config{
		Models: []config.Model{fussy},
		Prices: map[string]config.Price{"qwen3": {Input: new(1.0), Output: new(10.0)}},
	}
	unpriced := config.Config{Models: []config.Model{local(model.ChatURL())}}
	for i, c := range []struct {
		client     *llm.Client
		has, lacks string
		cost       *float64
	}{
		{llm.New(config.Config{}, model.DeepSeekEnv()), `"temperature":0.7`, "reasoning_effort", new(361.2e-6)},
		{llm.New(config.Config{}, model.OpenAIEnv()), `"reasoning_effort":"none"`, "temperature", new(127e-6)},
		{llm.New(unpriced, model.OpenAIEnv()), `"temperature":0.7`, "thinking", nil},
		{llm.New(priced, nil), `"max_tokens":8000`, "temperature", new(1700e-6)},
	} {
		model.Play(modeltest.Say(red))
		ctx := trace.Record(t.Context())
		if _, _, err := llm.AskJSON[colour](ctx, c.client, question()); err != nil {
			t.Fatal(err)
		}
		body := model.Requests()[i].Body
		asksForJSON := strings.Contains(body, `"json_object"`)
		if !asksForJSON || !strings.Contains(body, c.has) || strings.Contains(body, c.lacks) {
			t.Errorf("sent %s", body)
		}
		if span := trace.Recorded(ctx)[0]; span.Tokens != 1250 || !sameCost(span.CostUSD, c.cost) {
			t.Errorf("case %d: %+v", i, span)
		}
	}
}

func sameCost(got, want *float64) bool {
	if got == nil || want == nil {
		return got == want
	}
	return math.Abs(*got-*want) <= 1e-12
}

func TestTheScriptedServerRefusesWhatAProviderWould(t *testing.T) {
	model := modeltest.New(t)
	for want, c := range map[string]struct {
		env []string
		req llm.Request
	}{
		"Model Not Exist":       {append(model.DeepSeekEnv(), "DEEPSEEK_MODEL=deepseek-chat"), question()},
		"must contain the word": {model.OpenAIEnv(), llm.Request{Prompt: "Name a colour.", JSON: true}},
		"Extra inputs":          {[]string{"DEEPSEEK_API_KEY=k", "DEEPSEEK_BASE_URL=" + model.ChatURL()}, question()},
	} {
		_, err := llm.New(config.Config{}, c.env).Ask(t.Context(), c.req)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheErrorNamesEveryCauseAndNoKey(t *testing.T) {
	const key = "sk-wrong-0123456789"
	hungUp := make(chan struct{})
	odd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch strings.TrimSuffix(r.URL.Path, "/chat/completions") {
		case "/queued":
			for r.Context().Err() == nil {
				fmt.Fprintln(w)
				w.(http.Flusher).Flush()
				time.Sleep(time.Millisecond)
			}
			close(hungUp)
		case "/ollama":
			http.Error(w, `{"error": "no such model"}`, http.StatusNotFound)
		case "/echo":
			http.Error(w, "Bad key: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		default:
			fmt.Fprint(w, "<html>Welcome</html>")
		}
	}))
	defer odd.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	queued, echo, keyless := local(odd.URL+"/queued"), local(odd.URL+"/echo"), local(odd.URL)
	queued.Timeout.Duration = time.Second
	echo.APIKeyEnv = "MINE"
	keyless.APIKeyEnv = "UNSET_KEY"
	models := []config.Model{queued, local(odd.URL + "/ollama"), echo, local(odd.URL), local(closed.URL), keyless}

	ctx := trace.Record(t.Context())
	_, err := llm.New(config.Config{Models: models}, []string{"MINE=" + key + "\r"}).Ask(ctx, question())
	<-hungUp
	showsKey := strings.Contains(fmt.Sprint(err, trace.Recorded(ctx)), key)
	if class, code := fault.Of(err); class != fault.ClassOutside || code != "model" || showsKey {
		t.Fatal(err)
	}
	for _, want := range []string{
		"no answer within 1s", "no such model", "Bearer [masked]); check MINE",
		"sent no chat completion", "cannot reach", "UNSET_KEY is not set",
	} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q is not in %v", want, err)
		}
	}
}

func TestTextLosesOnlyAFenceAroundTheWholeDocument(t *testing.T) {
	for sent, want := range map[string]string{
		"```markdown\n# Spec\n```\n": "# Spec",
		"```sh\nmake\n```":           "```sh\nmake\n```",
		" {a} b ":                    "{a} b",
	} {
		model := modeltest.New(t, modeltest.Say(sent))
		got, err := llm.New(config.Config{}, model.DeepSeekEnv()).Ask(t.Context(), llm.Request{Prompt: "Write."})
		if err != nil || got.Text != want {
			t.Errorf("%q: got %q, %v", sent, got.Text, err)
		}
	}
}
