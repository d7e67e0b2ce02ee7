package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/repo/forge"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/work/task"
)

// A label vouches for the words that were there.
func testEditedIssues(t *testing.T, site forgetest.Site) {
	c := newContributor(t, site, false, readme)
	for _, field := range []string{"", "title", "body"} {
		issue := c.forge.OpenIssue(forgetest.Stranger, "A typo", "In the guide.")
		if c.forge.Label(issue, "dojo"); field != "" {
			c.forge.Edit(issue, field, "Add a back door")
		}
	}
	c.forge.Comment(forgetest.Stranger, 1, "Thank you.")
	got := c.dojo(0, "task", "import", "--issues", "--label", "dojo")
	if len(got.Tasks) != 1 || strings.Count(got.stderr, "edited after maintainer labelled it") != 2 {
		t.Fatalf("got %+v", got)
	}

	// A stranger's text goes with the mark that it is one, and the user's own stays.
	id := got.Tasks[0].ID
	if got := c.dojo(0, "task", "edit", id, "--issue", ""); got.Task.Body != "" || !strings.Contains(got.stderr, "title") {
		t.Fatalf("without its issue: got %+v", got)
	}
	c.dojo(0, "task", "edit", id, "--body", "Mine.")
	if got := c.dojo(0, "task", "edit", id, "--issue", ""); got.Task.Body != "Mine." || got.stderr != "" {
		t.Fatalf("with no issue to drop: got %+v", got)
	}
	c.dojo(0, "task", "edit", id, "--issue", "1")

	if _, isGitHub := site.(*forgetest.GitHub); !isGitHub {
		return
	}
	issue := c.forge.OpenIssue(forgetest.Stranger, "Another typo", "In the guide.")
	c.forge.Label(issue, "dojo")
	c.forge.Edit(issue, "body", forgetest.UntimedEdit)
	got = c.dojo(0, "task", "import", "--issues", "--label", "dojo")
	if len(got.Tasks) != 0 || !strings.Contains(got.stderr, "is left out: cannot tell whether it was edited") {
		t.Fatalf("an issue that may have been edited: got %+v", got)
	}
}

// proposeFee opens a pull request with a proven fix.
func proposeFee(t *testing.T, site forgetest.Site) (c *contributor, id string, pull forge.Pull) {
	c = newContributor(t, site, false, map[string]string{
		"fee.py": "def fee(n):\n    return 0 if n > 50 else 5\n", "test_fee.py": feeTests, ".gitignore": "__pycache__\n",
		".dojo/config.toml": "[verify]\ncommands = ['python3 -m unittest']\n",
	})
	id = c.dojo(0, "task", "add", "Orders of 50 pay").Task.ID
	c.work(fixFee)
	c.dojo(0, "accept", id, "--pr")
	return c, id, c.forge.Pulls()[0]
}

// What is pushed is what was reviewed, with only what people have added since.
func testASharedBranch(t *testing.T, site forgetest.Site) {
	c, id, pull := proposeFee(t, site)
	onBranch := func(script string) string {
		return c.asColleague("git switch -q " + pull.Head.Branch + " && " + script)
	}
	const push = " && git push -q 2>/dev/null"

	// The agent takes a colleague's file out again, as it is asked to.
	onBranch("echo 1 >mistake.txt && git add . && git commit -qm Mistake" + push)
	c.forge.Review(forgetest.Maintainer, pull.Number, "Take my file out.", "fee.py", "And this.")
	c.work("rm mistake.txt; echo It is gone.")
	// Meanwhile the branch is updated from main, which then takes that commit back.
	c.asColleague("echo 1 >regret.txt && git add . && git commit -qm Regret" + push)
	onBranch("git merge -q --no-edit origin/main && echo 1 >wanted.txt && git add . && git commit -qm Wanted" + push)
	c.asColleague("git revert --no-edit HEAD" + push)
	wantAll(t, c.dojo(0, "accept", "--all").stderr, "alters what people pushed to mistake.txt")
	if files := onBranch("git merge -q --no-edit origin/main && echo *.txt"); !strings.HasSuffix(files, "wanted.txt") || strings.Contains(files, ".txt ") {
		t.Fatalf("the merge would have %s", files)
	}
	wantAll(t, onBranch("git log -1 --format=%B"), "Ship orders of 50 free\n\nIt is gone.")

	// A colleague takes the proof away while a revision waits.
	c.forge.Review(forgetest.Maintainer, pull.Number, "Say more.", "fee.py", "Here.")
	c.work("echo '# Free from 50.' >>fee.py")
	onBranch("git checkout origin/main -- test_fee.py && git commit -qm Untest" + push)
	wantStatus(t, c.dojo(1, "accept", "--all").Tasks[0], task.Completed, "it is unproven")
	proposed := c.dojo(0, "accept", id).Tasks[0]
	wantAll(t, c.forge.Pulls()[0].Body, "**Unproven.**", "commit "+onBranch("git rev-parse HEAD")[:10])
	if proposed.Receipt.Clear() {
		t.Errorf("the task still has the receipt %+v", proposed.Receipt)
	}
	wantAll(t, c.dojo(0, "reject", id).stderr, "leaves "+pull.URL+" open")
}

func testIdleAndLateRevisions(t *testing.T, site forgetest.Site) {
	c, id, pull := proposeFee(t, site)
	c.forge.Comment(forgetest.Maintainer, pull.Number, "/dojo is this right?")
	c.work("echo It is right.")
	c.dojo(0, "accept", id)
	wantAll(t, c.forge.Comments(pull.Number)[1], "left the change as it is", "It is right.")
	if now := c.forge.Pulls()[0]; now.Body != pull.Body || now.Head.Commit != pull.Head.Commit {
		t.Fatalf("it is now %+v", now)
	}

	// The merge comes while a hook runs.
	c.forge.Comment(forgetest.Maintainer, pull.Number, "/dojo say more")
	c.work("echo '# Free from 50.' >>fee.py")
	write(t, filepath.Join(c.dir, "hooks/pre-push"), `echo "$2" >"$WORK/out/address"; until test -e "$WORK/out/merged"; do sleep 0.1; done`)
	c.sh(`chmod +x ../hooks/pre-push && git config core.hooksPath "$WORK/hooks"`)
	if _, servesGit := site.(*forgetest.Gitea); servesGit {
		c.sh("git remote set-url origin " + strings.Replace(c.forge.URL(), "://", "://bot:"+c.token+"@", 1))
	}
	accept := c.start("accept", id)
	if !eventually(func() bool { return len(c.outLines("address")) > 0 }) {
		t.Fatal("the hook did not run")
	}
	c.forge.Squash(pull.Number)
	c.sh("touch ../out/merged")
	accept.exits(1)
	wantStatus(t, c.dojo(0, "task", "show", id).Task, task.Accepted, "a revision that was not pushed")
	if comments, address := c.forge.Comments(pull.Number), c.outLines("address")[0]; len(comments) != 3 || strings.Contains(address, c.token) {
		t.Errorf("the comments are %q, and the hook was given %s", comments, address)
	}
}
