package forge_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/config"
)

func TestATokenThatCannotCommentIsFoundOutBeforeAnyPush(t *testing.T) {
	t.Parallel()
	site, repo := forgetest.StartGitea(t), gittest.New(t)
	site.Do(t, forgetest.Bot, "POST /user/repos", `{"name":"shop","auto_init":true,"readme":"Default"}`)
	repo.Git("remote", "add", "origin", site.URL+"/bot/shop.git")
	checkPulls := func(token string) error {
		settings := map[string]config.Forge{"127.0.0.1": {Kind: "gitea"}}
		f, err := forge.NewFinder(repo.WithEnv("GITEA_TOKEN="+token), settings, t.TempDir(), time.Now).Find(t.Context(), "origin")
		if err != nil {
			t.Fatal(err)
		}
		_, err = f.CheckPulls(t.Context(), f.Repository)
		return err
	}

	if err := checkPulls(site.Login(t, "").Token); err != nil {
		t.Errorf("with both scopes: %v", err)
	}
	var narrow struct{ SHA1 string }
	made := site.Do(t, forgetest.Bot, "POST /users/bot/tokens", `{"name":"narrow","scopes":["write:repository"]}`)
	if err := json.Unmarshal(made, &narrow); err != nil {
		t.Fatal(err)
	}
	if err := checkPulls(narrow.SHA1); err == nil || !strings.Contains(err.Error(), "write:issue") {
		t.Errorf("with no scope for issues: %v", err)
	}
}
