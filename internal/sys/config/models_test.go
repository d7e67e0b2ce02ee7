package config_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/fault"
)

const localModel = "[[models]]\nname = 'local'\nbase_url = 'http://localhost:11434/v1'\nmodel = 'qwen3'\n"

func TestModelsStayOutOfWhatATaskStores(t *testing.T) {
	cfg := mustLoad(t, localModel+"[prices.qwen3]\ninput = 0\noutput = 0.5", "projects_dir = 'plans'\n[check.thresholds]\nlines = 9")
	if len(cfg.Models) != 1 || *cfg.Prices["qwen3"].Output != 0.5 || cfg.ProjectsDir != "plans" || cfg.Check.Thresholds["lines"] != 9 {
		t.Fatalf("got %+v", cfg)
	}
	if stored, err := json.Marshal(cfg); err != nil || strings.Contains(string(stored), "qwen3") {
		t.Errorf("stored %s, %v", stored, err)
	}
}

func TestMisplacedAndUnusableSettingsAreRefused(t *testing.T) {
	for _, c := range []struct{ user, repo, want string }{
		{"", localModel, "repo.toml: a repository cannot name a model"},
		{"", "[prices.m]\ninput = 0\noutput = 0", "repo.toml: a repository cannot name a model or its price"},
		{"projects_dir = 'plans'", "", "user.toml: projects_dir belongs in a repository's"},
		{"", "projects_dir = '../plans'", "must be a path inside the repository"},
		{"", "[check.thresholds]\nlines = 0", "check.thresholds.lines is 0"},
		{"[[models]]\nmodel = 'm'\nbase_url = 'localhost:11434'", "", "number 1: base_url must be an address"},
		{localModel + "[[models]]\nbase_url = 'http://h'", "", "number 2: model must name"},
		{localModel + "api_key_env = 'sk-pasted-key'", "", "never the key itself"},
		{localModel + "api_key = 'sk-pasted-key'", "", `did you mean "models.api_key_env"?`},
		{localModel + "omit = ['temp']", "", `did you mean "temperature"?`},
		{"[prices.m]\ninput = 1", "", `prices."m" needs input and output`},
		{"[prices.m]\ninput = nan\noutput = 1", "", `prices."m" needs input and output`},
		{"[prices.m]\ninput = '1'", "", "prices.m.input takes a number"},
	} {
		_, err := load(c.user, c.repo)
		if class, _ := fault.Of(err); err == nil || class != fault.ClassInput || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "sk-") {
			t.Errorf("%q, %q: got %v, want an input error with %q", c.user, c.repo, err, c.want)
		}
	}
}
