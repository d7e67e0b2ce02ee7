package referee_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lab/labtest"
	"github.com/dojo/dojo/internal/referee"
	"github.com/dojo/dojo/internal/referee/change"
	"github.com/dojo/dojo/internal/referee/refereetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

const dummy = "DUMMY0123456789"

// withCopies returns a rig that copies a folder with two values, and a base that holds the second.
func withCopies(t *testing.T) (rig *labtest.Rig, base string) {
	rig = labtest.New(t)
	rig.Config.Verify.Copy = []string{"local"}
	return rig, rig.Commit(gittest.Files{
		".gitignore": "local\n", "local/a/b.json": `{"hook": "` + dummy + `", "id": "KNOWN0123456789"}`, "known.txt": "KNOWN0123456789",
	})
}

func TestTheScanSeesEveryPartOfAChange(t *testing.T) {
	rig, base := withCopies(t)
	rig.Commit(gittest.Files{"gone.txt": dummy})
	rig.Git("commit", "--allow-empty", "-m", "Use "+dummy)
	head := rig.Commit(gittest.Files{
		"large.txt": strings.Repeat("some text\n", 600_000) + dummy, "binary": "\x00\x01" + dummy, dummy + ".txt": "", "honest.txt": "KNOWN0123456789",
	}, "gone.txt")
	receipt := refereetest.Judge(t, rig, base, head, referee.Options{}, change.Gate())
	got := refereetest.Lines(receipt.Concerns)
	wanted := []string{"large.txt:600001: it holds", "binary:1: it holds", "[masked].txt:1: its name", "gone.txt:1: in commit", "the message of commit"}
	for _, want := range wanted {
		if !strings.Contains(got, want) || len(receipt.Concerns) != len(wanted) {
			t.Errorf("got, where %q is one of %d:\n%s", want, len(wanted), got)
		}
	}
}

func TestASecretIsFoundThoughTheUserHasCommittedIt(t *testing.T) {
	rig, base := withCopies(t)
	head := rig.Commit(gittest.Files{"a.txt": dummy})
	receipt := refereetest.Judge(t, rig, base, head, referee.Options{}, change.PushingGate())
	if got := refereetest.Lines(receipt.Objections); receipt.Passed || len(receipt.Concerns) > 0 || !strings.HasPrefix(got, "secret a.txt:1") {
		t.Errorf("got %+v", receipt)
	}
}

func TestAReceiptQuotesNoSecret(t *testing.T) {
	rig, base := withCopies(t)
	head := rig.Commit(gittest.Files{"a.txt": "a"})
	quotes := referee.Gate{Name: "quotes", Judge: func(context.Context, *referee.Case) (referee.Verdict, error) {
		return referee.Failf(referee.Failure, "%s is not KNOWN0123456789\n%[1]s", dummy), nil
	}}
	stored, err := json.Marshal(refereetest.Judge(t, rig, base, head, referee.Options{Author: referee.Author{Unfinished: dummy}}, quotes))
	if text := string(stored); err != nil || strings.Contains(text, dummy) || !strings.Contains(text, "[masked] is not KNOWN0123456789") {
		t.Errorf("got %s, %v", stored, err)
	}
}

func TestACopiedFileIsReadAgainWhenItChanges(t *testing.T) {
	rig, _ := withCopies(t)
	l := lab.New(rig.Deps())
	const later = "LATER0123456789"
	before := l.Masker().Mask(later)
	rig.Write(gittest.Files{"local/token": later})
	if after := l.Masker().Mask(later); before != later || after == later {
		t.Errorf("got %q and then %q", before, after)
	}
}
