package think

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestAStoredReplyIsLaidOutAsItWasGiven(t *testing.T) {
	want := Recalled{
		Summary: "Two things:\nboth matter.",
		Sections: []Section{
			{"Routes", true, []Item{{"Ship — or not", []string{"now — today", "Trade-offs: rough"}}, {Head: "Wait"}}},
			{"Keep", false, []Item{{Head: "This one:"}, {"That one", []string{"For this reason:"}}, {Head: "A third"}}},
		},
		NextMove: "Ask\nsomeone",
	}
	if diff := cmp.Diff(want, Recall(want.text()), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	if got := Recall("Steps:\nsaid elsewhere"); got.Summary != "Steps:\nsaid elsewhere" || got.Sections != nil {
		t.Errorf("%+v", got)
	}
}
