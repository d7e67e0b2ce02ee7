package web_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAProjectsPageIsAboutThatProject(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.run("init", "tides")
	s.run("tool", "dojo_save_artifact", `{"filename": "routes.md", "outputDir": "scouts", "content": "# Routes"}`)
	s.run("tool", "dojo_save_artifact", `{"filename": "v1.md", "outputDir": "specs", "content":
		"[up](../scouts/routes.md#top) [root](scouts/routes.md) [bare](Routes.md) [gone](gone.md) [out](//example.com/scouts/routes.md)"}`)
	s.run("tool", "dojo_update_state", `{"phase": "retrospective"}`)
	s.run("init", "shop")
	s.run("tool", "dojo_update_state", `{"addTrack": {"id": "a", "name": "Parse the tide tables of every harbour on the coast"}}`)

	page := s.serve().want(http.StatusOK, "GET /projects/tides", "", ">dojo tracks @tides<", ">dojo scout @tides<", " gone out</p>")
	for _, name := range []string{"up", "root", "bare"} {
		if !strings.Contains(page, `href="/projects/tides/artifacts/scouts/routes.md#artifacts">`+name+"</a>") {
			t.Errorf("the link %q does not lead to its artifact", name)
		}
	}
	if past, skipped := strings.Count(page, `<li class="past"`), strings.Count(page, `<li class="skipped"`); past != 3 || skipped != 3 {
		t.Errorf("%d phases are drawn as done and %d as skipped, want 3 and 3", past, skipped)
	}
	s.want(http.StatusOK, "GET /projects/shop", "", ">dojo scout<", "coast</text>")
}
