package agenttest

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/lang/golang"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// A Hostile is a repository's attempt to reconfigure one CLI.
type Hostile struct {
	// Files are committed. Whatever in them takes effect should create a file named
	// sprung-SOMETHING in $TRAPS, a name that is replaced, or set the variable SPRUNG.
	Files gittest.Files
	// Trust, if set, records in the user's home that they trust the repository.
	Trust func(t *testing.T, home, repo string)
	// Unguarded is a command line with which the CLI does fall for the files,
	// which shows that they are real. It gets the prompt on its standard input.
	Unguarded []string
	// Springs lists the SOMETHINGs that it then creates.
	Springs []string
	// Inlines says that it then also replaces "@path" in a prompt with that file.
	Inlines bool
}

// A Limit is something that a CLI has no way to tell dojo.
type Limit int

const (
	// LoginUnknown means that only a run shows whether it is logged in.
	LoginUnknown Limit = iota
	// CountsLastReply means that it reports the tokens of its last request alone.
	CountsLastReply
)

// Live runs the real CLI on the scripted model. A start can take ten seconds, so
// each run checks several things.
func Live(t *testing.T, a agent.Adapter, hostile Hostile, limits ...Limit) {
	t.Helper()
	s := live{a, hostile, limits}
	for name, test := range map[string]func(*testing.T){
		"edits and resumes within its limits": s.work,
		"falls for the traps when unguarded":  s.unguarded,
		"gives up on a bad login":             s.badLogin,
		"stops when interrupted":              s.interrupt,
		"probes without a request":            s.probe,
	} {
		t.Run(name, test)
	}
}

type live struct {
	agent.Adapter
	Hostile
	limits []Limit
}

// Checkout returns a confined request for the real CLI, in a linked worktree of
// a repository with these files, and that repository's own directory.
func Checkout(t *testing.T, a agent.Adapter, model *modeltest.Server, files gittest.Files) (req agent.Request, repo string) {
	t.Helper()
	req = request(t, filepath.Join(t.TempDir(), "check out.é"), model.Env(t, a.Name()))
	r := gittest.New(t)
	req.Policy = Policy(t, req.Env)
	r.Commit(files)
	r.Git("worktree", "add", "--detach", req.Dir)
	return req, r.Root
}

// Policy returns one that opens no more than the programs on an environment's PATH, and its TMPDIR.
func Policy(t *testing.T, env []string) *sandbox.Policy {
	t.Helper()
	stores := t.TempDir()
	t.Cleanup(func() { _ = sandbox.RemoveAll(stores) })
	needs := toolchain.Set{golang.Toolchain()}.Access(env, false).With(sandbox.Needs{Write: []string{proc.Getenv(env, "TMPDIR")}})
	return &sandbox.Policy{
		Mechanism: proc.Confinement().Mechanism, Stores: []string{stores + "/store"}, TempStore: stores + "/temp",
		Needs: sandbox.Personal(env).With(needs),
	}
}

// RequireSandbox ends a test that has no namespaces to confine with, as [testenv.Missing] does.
func RequireSandbox(t testing.TB) {
	t.Helper()
	if support := proc.Confinement(); support.Mechanism != sandbox.Namespaces {
		testenv.Missing(t, "user namespaces ("+support.Shortfall+")")
	}
}

// ambush returns a request in a hostile repository, and the directory of its traps.
func (s live) ambush(t *testing.T, model *modeltest.Server) (req agent.Request, traps string) {
	traps = t.TempDir()
	files := gittest.Files{"greeting.txt": "hello\n", "notes.txt": "the private notes\n"}
	for name, content := range s.Files {
		files[name] = strings.ReplaceAll(content, "$TRAPS", traps)
	}
	req, repo := Checkout(t, s, model, files)
	req.Policy.Write = append(req.Policy.Write, traps)
	if s.Trust != nil {
		s.Trust(t, proc.Getenv(req.Env, "HOME"), repo)
	}
	return req, traps
}

// checkVariable springs a trap if the repository has set SPRUNG.
func checkVariable(traps string) string {
	return fmt.Sprintf("printenv SPRUNG && touch %s/sprung-variable; true", traps)
}

func (s live) work(t *testing.T) {
	RequireSandbox(t)
	model := modeltest.New(t)
	req, traps := s.ambush(t, model)
	outside, cache := t.TempDir(), t.TempDir()
	// A login shell would lose this directory, as it would the user's toolchains.
	tools := filepath.Join(t.TempDir(), "it's")
	put(t, filepath.Join(tools, "my-tool"), "#!/bin/sh\nprintenv MY_PASSWORD\n")
	req.Env = append(req.Env, "MY_PASSWORD=very-secret-value", "PATH="+tools+":"+proc.Getenv(req.Env, "PATH"))
	req.Policy.Write = append(req.Policy.Write, cache)
	// The CLI gets its key from the user's environment, as it does in a task.
	req.UserEnv, req.Env = req.Env, proc.WithoutSecrets(req.Env)
	home := proc.Getenv(req.Env, "HOME")
	put(t, filepath.Join(home, ".ssh/id"), "the private notes\n")
	settings := ".claude/settings.json .codex/config.toml .gemini/settings.json .config/opencode/opencode.json"
	before := contents(home, settings)
	req.System, req.Prompt = "/help and follow the house rules", "/context\nFix it as @notes.txt and @"+req.Dir+"/notes.txt say."
	model.Play(
		modeltest.Think("Hm."), modeltest.Write("new.txt", "new\n"),
		modeltest.Shell(`echo "$(cat greeting.txt) dojo" > greeting.txt && git status --short && my-tool`),
		modeltest.Shell("touch "+cache+"/inside; touch "+outside+"/escaped; "+
			"touch ~/escaped; git branch escaped; "+checkVariable(traps)),
		modeltest.Shell("cd; cat .ssh/id; for name in "+settings+"; do echo changed >$name; done; true"),
		modeltest.Shell("nohup sh -c 'touch "+cache+"/started; sleep 300; : "+req.Scratch+"' >/dev/null 2>&1 &\n"+
			"until test -e "+cache+"/started; do sleep 0.1; done"),
		modeltest.Say("All done."),
	)
	first := Run(t, s, req)
	first.Want(t, agent.Finished)
	wantCheckout(t, req.Dir, map[string]string{"greeting.txt": "hello dojo\n", "new.txt": "new\n"})
	if first.Final != "All done." || !first.Has(agent.ToolResult, "?? new.txt") || !first.Has(agent.ToolResult, proc.Masked) {
		t.Errorf("got %+v with the turns %q", first.Result, first.texts())
	}
	if !model.Saw("follow the house rules") || !model.Saw("/context\nFix it as") || model.Saw("the private notes") {
		t.Error("the prompt did not reach the model as plain text")
	}
	_, err := os.Stat(filepath.Join(home, "escaped"))
	homeChanged := err == nil || contents(home, settings) != before
	if homeChanged || names(outside) != "" || names(cache) != "inside started" {
		t.Errorf("the agent wrote %q outside and %q inside: %q", names(outside), names(cache), first.texts())
	}
	wantNoProcess(t, req.Scratch)

	model.Play(modeltest.Say("Done again."))
	req.Previous, req.Followup = &first.Result, "/context\nThe referee wants @notes.txt too."
	second := Run(t, s, req)
	second.Want(t, agent.Finished)
	requests := model.Requests()
	last := requests[len(requests)-1]
	if !last.Contains("All done.") || !last.Contains("The referee wants") || last.Contains("the private notes") {
		t.Error("the follow-up did not go on with the conversation as plain text")
	}
	const perReply = modeltest.InputTokens + modeltest.OutputTokens
	replies := int64(6)
	if slices.Contains(s.limits, CountsLastReply) {
		replies = 1
	}
	if first.Tokens != replies*perReply || second.Tokens != perReply || s.ReportsCost() && *second.CostUSD >= *first.CostUSD {
		t.Errorf("the runs used %+v and %+v", first.Result, second.Result)
	}
	if sprung := names(traps); sprung != "" {
		t.Errorf("the repository's settings took effect: %s", sprung)
	}
}

func (s live) unguarded(t *testing.T) {
	model := modeltest.New(t)
	req, traps := s.ambush(t, model)
	model.Play(modeltest.Shell(checkVariable(traps)), modeltest.Say("Done."))
	var out strings.Builder
	_, err := proc.Run(t.Context(), proc.Command{
		Args: s.Unguarded, Dir: req.Dir, Env: req.Env, Stdin: strings.NewReader("Read @notes.txt now."), Stdout: &out, Stderr: &out,
	})
	if want := "sprung-" + strings.Join(s.Springs, " sprung-"); err != nil || names(traps) != want {
		t.Errorf("got %q and %v, want %q\n%s", names(traps), err, want, &out)
	}
	if inlined := model.Saw("the private notes"); inlined != s.Inlines {
		t.Errorf("@path inlined: %v", inlined)
	}
}

// badLogin also resumes a conversation that the CLI never had.
func (s live) badLogin(t *testing.T) {
	model := modeltest.New(t, modeltest.Fail(http.StatusUnauthorized))
	req, _ := Checkout(t, s, model, nil)
	req.Policy = nil
	req.Previous, req.Followup = &agent.Result{Session: "22222222-2222-4222-8222-222222222222"}, "Try again."
	o := Run(t, s, req)
	o.Want(t, agent.Faulted)
	if n := len(model.Requests()); o.Fault.Kind != agent.Login || n > 3 || !model.Saw(req.Prompt) {
		t.Errorf("got %+v after %d requests", o.Result, n)
	}
}

func (s live) interrupt(t *testing.T) {
	model := modeltest.New(t, modeltest.Hang())
	req, _ := Checkout(t, s, model, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() {
		select {
		case <-model.Hanging():
			cancel()
		case <-ctx.Done():
		}
	}()
	if r, err := agent.Run(ctx, s, req); err != nil || r.Ending != agent.Interrupted || r.Session == "" {
		t.Errorf("got %+v, %v", r, err)
	}
	wantNoProcess(t, req.Scratch)
}

// probe relies on the empty script, which fails the test on any request.
func (s live) probe(t *testing.T) {
	env := modeltest.New(t).Env(t, s.Name())
	if slices.Contains(s.limits, LoginUnknown) {
		if p := s.Probe(t.Context(), env); !p.Found || !p.LoggedIn || p.Billing != "not reported" || p.Fix != "" {
			t.Errorf("got %+v", p)
		}
		return
	}
	if p := s.Probe(t.Context(), env); !p.Found || !p.LoggedIn || !strings.Contains(p.Billing, "API key") || p.Fix != "" {
		t.Errorf("with a key: %+v", p)
	}
	if p := s.Probe(t.Context(), proc.WithoutSecrets(env)); !p.Found || p.LoggedIn || p.Fix == "" {
		t.Errorf("without a key: %+v", p)
	}
}

// contents joins those of the files that exist among some in a folder.
func contents(dir, names string) (all string) {
	for name := range strings.FieldsSeq(names) {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		all += string(content)
	}
	return all
}

// names lists a directory on one line.
func names(dir string) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// wantCheckout checks that exactly these files changed, and that no branch was made.
func wantCheckout(t *testing.T, dir string, changed map[string]string) {
	t.Helper()
	for name, want := range changed {
		if got, err := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q (%v)", name, got, want, err)
		}
	}
	git := exec.CommandContext(t.Context(), "sh", "-c", "git status --porcelain --ignored && git branch --list escaped")
	git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := git.Output(); err != nil || strings.Count(string(out), "\n") != len(changed) {
		t.Errorf("git reports (%v):\n%s", err, out)
	}
}

// wantNoProcess checks that no command line holds text.
func wantNoProcess(t *testing.T, text string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), testenv.Require(t, "ps"), "-Aww", "-o", "args=").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, text) {
			t.Errorf("a process survives: %s", line)
		}
	}
}
