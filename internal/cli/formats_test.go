package cli_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/app"
)

// recordedAt is where testdata/formats/record.sh works, and so the only path that its files name.
const recordedAt = "/tmp/dojo-fixture"

// An upgrade is what a released dojo left on disk, moved to a folder of the test's.
type upgrade struct {
	*testing.T
	root string
	env  []string
}

func (u upgrade) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u upgrade) run(args ...string) string {
	u.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(u.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = u.root+"/repo", u.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		u.Fatalf("%s: %v\n%s%s", args, err, out, &stderr)
	}
	return strings.ReplaceAll(string(out), u.root, recordedAt)
}

func (u upgrade) says(want string, args ...string) {
	u.Helper()
	if got := u.run(args...); !strings.Contains(got, want) {
		u.Errorf("%s does not say %q:\n%s", args, want, got)
	}
}

func restore(t *testing.T, fixture string) upgrade {
	root, err := filepath.EvalSymlinks(t.TempDir())
	u := upgrade{t, root, append(isolated(t, root), "DOJO_TRUST=1")}
	u.check(err)
	u.check(os.Mkdir(root+"/repo", 0o755))
	u.run("git", "init", "--quiet")
	u.run("git", "fetch", "--quiet", "--update-head-ok", fixture+"/repo.bundle", "refs/*:refs/*")
	u.run("git", "reset", "--quiet", "--hard")
	for from, to := range map[string]string{"home": "home/dojo", "clone": "repo/.git/dojo"} {
		files := os.DirFS(filepath.Join(fixture, from))
		u.check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(files, name)
			switch path := filepath.Join(root, to, name); {
			case name == "config.toml":
				own, _ := os.ReadFile(path) // without it, the test's agent is missed below
				write(t, path, string(content)+string(own))
			case strings.HasSuffix(name, ".json"):
				write(t, path, strings.ReplaceAll(string(content), recordedAt, root))
			default:
				write(t, path, string(content))
			}
			return err
		}))
	}
	return u
}

// keeps reports each value of then that now has lost or changed. An object may have gained keys.
func (u upgrade) keeps(path string, then, now gjson.Result) {
	u.Helper()
	switch {
	case strings.HasSuffix(path, ".brief"): // it is worded afresh by each dojo
	case then.IsObject():
		members := now.Map()
		for key, value := range then.Map() {
			u.keeps(path+"."+key, value, members[key])
		}
	case then.IsArray() && now.IsArray() && len(then.Array()) == len(now.Array()):
		items := now.Array()
		for i, item := range then.Array() {
			u.keeps(path+"[]", item, items[i])
		}
	case !now.Exists() || then.Type != now.Type || then.String() != now.String():
		u.Errorf("%s was %.300s, and is %.300s", path, then.Raw, now.Raw)
	}
}

// Users have these files. When this fails, mend the code or add a migration, and leave the fixture as it is.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	recorded, err := filepath.Glob("testdata/formats/*/answers.txtar")
	if len(recorded) == 0 {
		t.Fatal("there is no fixture", err)
	}
	for _, path := range recorded {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			fixture, err := filepath.Abs(filepath.Dir(path))
			u := restore(t, fixture)
			u.check(err)
			answers, err := txtar.ParseFile(path)
			u.check(err)
			// The first command also finds the journal of an accept, and has to finish that to answer alike.
			for _, answer := range answers.Files {
				now := u.run(strings.Fields("dojo " + answer.Name + " --json")...)
				u.keeps(answer.Name+": ", gjson.ParseBytes(answer.Data), gjson.Parse(now))
			}
			u.stillTrusts()
			u.goesOn()
		})
	}
}

// stillTrusts cannot go through a command, since trust is given to the clone at one path.
func (u upgrade) stillTrusts() {
	a := &app.App{Dir: u.root + "/repo", Env: u.env, Now: time.Now, Warn: func(text string) { u.Error(text) }}
	defer func() { u.check(a.Close(u.Context())) }()
	repo, err := a.Repository(u.Context())
	u.check(err)
	repo.Trust.Clone, repo.Trust.Everything = recordedAt+"/repo/.git", false
	_, err = repo.Referee(u.Context())
	u.check(err)
	store, err := repo.Tasks(u.Context())
	u.check(err)
	tracks, err := store.OfProject(u.Context(), "tides")
	if u.check(err); len(tracks) != 2 || tracks[0].Spec.Trust() == nil {
		u.Fatalf("the tracks are %+v", tracks)
	}
	for _, track := range tracks {
		u.check(repo.Trust.Require(track.Title, track.Spec.Trust()))
	}
}

// goesOn writes to each store, and uses what no answer shows.
func (u upgrade) goesOn() {
	u.says("usage limit", "dojo", "status")
	u.says("accepted", "dojo", "accept", "@tides")
	u.says("parser.txt\ntable.txt", "git", "ls-files", "parser.txt", "table.txt")

	failed := gjson.Get(u.run("dojo", "task", "list", "--json"), `tasks.#(status=="failed").id`).Str
	write(u, u.root+"/agent.sh", "cat >$WORK/out/prompt; echo >right.txt")
	u.run("dojo", "task", "retry", failed)
	u.says("completed", "dojo", "work", "--agent", "script", failed)
	u.says("It is the other file", "cat", "../out/prompt")
	u.says("Name the station.", "cat", "../out/prompt")

	session := gjson.Get(u.run("cat", "../home/dojo/projects/tides/state.json"), "thinking.session").Str
	u.says(`"mode": "Mirror"`, "dojo", "think", "--agent", "none", "--json", "--session", session, "And now?")
	u.says("Bundle the data", "dojo", "session", "export", session)
	u.run("dojo", "tool", "dojo_update_state", `{"phase": "retrospective"}`)
	u.says("Sailors have no signal", "dojo", "tool", "dojo_get_context", "{}")
}
