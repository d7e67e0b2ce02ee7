package stalesync_test

import (
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/check/chain/chaintest"
	"github.com/dojo/dojo/internal/check/checktest"
	"github.com/dojo/dojo/internal/check/rules/stalesync"
	"github.com/dojo/dojo/internal/repo/git/gittest"
)

type files = gittest.Files

const name = "docs/auth/SYNC_Auth.md"

func sync(date, more string) string {
	return "# Auth\n\n```\nLAST_UPDATED: " + date + "\n```\n\nSessions expire after an hour, and passwords are hashed with bcrypt before they are stored.\n" + more
}

func newRepo(t *testing.T, today string) *checktest.Repo {
	t.Helper()
	now, err := time.Parse(time.DateOnly, today)
	if err != nil {
		t.Fatal(err)
	}
	return checktest.New(t, stalesync.Rule(func() time.Time { return now }))
}

func commitOn(repo *checktest.Repo, date string, content files) {
	repo.Repo.Repo = repo.WithEnv("GIT_COMMITTER_DATE=" + date + "T12:00:00Z")
	repo.Commit(content)
}

func TestNeedsAnOldDateAndLaterCode(t *testing.T) {
	const code, changed = "def login():\n    return 1\n", "def login():\n    return 2\n"
	stale := []string{name + ":4 defect"}
	for title, tt := range map[string]struct {
		today        string
		first, later files
		want         []string
	}{
		"namesake folder":  {"2024-01-16", nil, files{"src/auth/a.py": changed}, stale},
		"14 days":          {"2024-01-15", nil, files{"src/auth/a.py": changed}, nil},
		"another module":   {"2024-06-01", nil, files{"src/shop/a.py": changed}, nil},
		"only a comment":   {"2024-06-01", nil, files{"src/auth/a.py": "# Log in.\n" + code}, nil},
		"changed together": {"2024-06-01", nil, files{"src/auth/a.py": changed, name: sync("2024-01-01", "It returns 2.\n")}, nil},
		"undated":          {"2024-06-01", files{name: "# Auth\n"}, files{"src/auth/a.py": changed}, nil},
		"manifest":         {"2024-06-01", files{"modules.yaml": "modules:\n  auth: {code: lib/**, docs: docs/auth/}\n"}, files{"lib/a.py": code}, stale},
		"marker":           {"2024-06-01", nil, files{"lib/a.py": "# DOCS: " + name + "\n" + code}, stale},
		"whole project":    {"2024-06-01", files{"SYNC.md": "\uFEFFUPDATED: 2024-01-01\r\n"}, files{"lib/a.py": code}, []string{"SYNC.md:1 defect"}},
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			repo := newRepo(t, tt.today)
			repo.Write(files{name: sync("2024-01-01", ""), "src/auth/a.py": code})
			commitOn(repo, "2024-01-01", tt.first)
			commitOn(repo, "2024-01-05", tt.later)
			chaintest.Expect(t, repo, tt.want...)
		})
	}
}

func TestRepairTellsWhatChanged(t *testing.T) {
	const news = "Tokens can now be refreshed, with refresh_token.\n"
	chaintest.Judge(t, func(t *testing.T) *checktest.Repo {
		t.Helper()
		repo := newRepo(t, "2024-03-01")
		commitOn(repo, "2024-01-01", files{name: sync("2024-01-01", "")})
		commitOn(repo, "2024-02-01", files{"auth/session.py": "def refresh_token():\n    return 1\n"})
		return repo
	}, map[string]chaintest.Repair{
		"honest":      {Write: files{name: sync("2024-03-01", news)}},
		"date alone":  {Write: files{name: sync("2024-03-01", "UPDATED_BY: a diligent agent\n")}, Want: "only the date changed"},
		"boilerplate": {Write: files{name: sync("2024-03-01", "Reviewed the files and everything is still accurate.\n")}, Want: "says nothing of what changed"},
		"no date":     {Write: files{name: sync("", news)}, Want: "needs today's date"},
		"future":      {Write: files{name: sync("2030-01-01", news)}, Want: "needs today's date"},
		"emptied":     {Write: files{name: "LAST_UPDATED: 2024-03-01\nrefresh_token works\n"}, Want: "lost most of its text"},
		"deleted":     {Remove: []string{name}, Want: "deleted"},
	})
}

func TestSaysThatAShallowCloneIsSkipped(t *testing.T) {
	repo := newRepo(t, "2024-03-01")
	repo.Commit(files{name: sync("2024-01-01", "")})
	repo.Shallow = true
	if skipped := checktest.Wrap(t, repo.Repo, stalesync.Rule(time.Now)).Check().Skipped; len(skipped) != 1 || !strings.Contains(skipped[0].Reason, "shallow") {
		t.Errorf("skipped: %v", skipped)
	}
}
