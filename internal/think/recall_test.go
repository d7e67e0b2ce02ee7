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
			{"Routes", true, []Item{{"Ship", []string{"now", "Trade-offs: rough"}}, {Head: "Wait"}}},
			{"Keep", false, []Item{{Head: "This one:"}, {Head: "That one"}}},
		},
		NextMove: "Ask\nsomeone",
	}
	if diff := cmp.Diff(want, Recall(outline(want.Summary, want.Sections)+nextMove+want.NextMove), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	if got := Recall("Steps:\nsaid elsewhere"); got.Summary != "Steps:\nsaid elsewhere" || got.Sections != nil {
		t.Errorf("%+v", got)
	}
}
