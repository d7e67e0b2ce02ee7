package llm_test

import (
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/llm"
)

func TestARefusedFieldNamesTheSettingThatOmitsIt(t *testing.T) {
	const format = "add \"response_format\" to `omit`"
	for name, c := range map[string]struct {
		status int
		body   string
		json   bool
		omit   []string
		want   string
	}{
		"by name":         {400, `{"error": "'response_format.type' must be 'json_schema' or 'text'"}`, true, nil, format},
		"as a parameter":  {400, `{"error": {"message": "Unsupported.", "param": "response_format"}}`, true, nil, format},
		"in other words":  {403, `{"error": {"message": "JSON mode is not enabled"}}`, true, nil, format},
		"with no name":    {422, `Extra inputs are not permitted`, true, nil, "if the server has no JSON mode, " + format},
		"another field":   {400, `Unsupported parameter: 'temperature'`, true, nil, "add \"temperature\" to `omit`"},
		"never sent":      {400, `response_format is required`, false, nil, ""},
		"already omitted": {400, `response_format is required`, true, []string{"response_format"}, ""},
		"another cause":   {403, `Forbidden`, true, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			model := withKey(serve(t, respond(c.status, c.body, nil)).url)
			model.Omit = c.omit
			_, err := complete(t, model, llm.Request{Prompt: "Answer in JSON.", JSON: c.json})
			if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "omit") != (c.want != "") {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
