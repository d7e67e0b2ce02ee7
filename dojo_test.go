package dojo_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dojo/dojo"
	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/app"
	"github.com/dojo/dojo/internal/repo/forge/forgetest"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/work"
	"github.com/dojo/dojo/internal/work/attempt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, code string, kinds ...error) {
	t.Helper()
	if e, ok := errors.AsType[*dojo.Error](err); !ok || e.Code != code {
		t.Fatalf("want the code %q, got %#v: %[2]v", code, err)
	}
	for _, kind := range []error{dojo.ErrInput, dojo.ErrOutside, dojo.ErrRefused, dojo.ErrUntrusted, dojo.ErrNoAgent} {
		if is := errors.Is(err, kind); is != slices.Contains(kinds, kind) {
			t.Errorf("errors.Is(%q, %q) is %t", err, kind, is)
		}
	}
}

// options are cut off from this machine's user. With a script, that is the agent.
func options(t *testing.T, script string, rules ...dojo.Rule) dojo.Options {
	home := t.TempDir()
	opts := dojo.Options{Rules: rules, Env: []string{"PATH=" + modeltest.Path(t), "HOME=" + home, "DOJO_HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}}
	if script != "" {
		opts.Agent = "script"
		settings := fmt.Sprintf("[work]\nretries = 0\nconfine = false\n[agents.script]\ncommand = ['sh', '-c', %q]\n", script)
		must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(settings), 0o600))
	}
	return opts
}

func open(t *testing.T, git *gittest.Repo, opts dojo.Options) *dojo.Repository {
	t.Helper()
	repo, err := dojo.Open(t.Context(), git.Root, opts)
	must(t, err)
	return repo
}

// drafts reports each text file that says DRAFT.
func drafts() dojo.Rule {
	return dojo.Rule{Type: "DRAFT", Instructions: "Finish {path}.", Check: func(_ context.Context, files fs.FS) (found []dojo.Finding, _ error) {
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			text, _ := fs.ReadFile(files, name) // a folder has none
			if before, _, says := bytes.Cut(text, []byte("DRAFT")); says && strings.HasSuffix(entry.Name(), ".txt") {
				found = append(found, dojo.Finding{Path: name, Line: 1 + bytes.Count(before, []byte("\n")), Message: "it is a draft"})
			}
			return err
		})
		return found, err
	}}
}

func withDraft(t *testing.T) *gittest.Repo {
	git := gittest.New(t)
	git.Commit(gittest.Files{"a [1].txt": "Title\nDRAFT\nMore\n", "vendor/b.txt": "DRAFT\n", "c.txt": "# dojo:ignore DRAFT it is meant\n"})
	return git
}

func draft() dojo.Finding { return dojo.Finding{Type: "draft", Path: "a [1].txt"} }

func TestRuleIsRefereedLikeAnyOther(t *testing.T) {
	for script, objection := range map[string]string{
		`grep -q 'Finish a' && echo Done >'a [1].txt'`:       "",
		`echo More >>'a [1].txt'`:                            "still reported",
		`rm a*`:                                              "deleted",
		`: >'a [1].txt'`:                                     "emptied",
		`echo Done >'a [1].txt'; echo x >other.md`:           "scope",
		`printf '# dojo:ignore DRAFT\nDRAFT\n' >'a [1].txt'`: "still reported",
	} {
		t.Run(objection, func(t *testing.T) {
			t.Parallel()
			repo := open(t, withDraft(t), options(t, script, drafts()))
			task, err := repo.Fix(t.Context(), draft())
			if objection == "" {
				must(t, err)
				return
			}
			wantError(t, err, "failed", dojo.ErrRefused)
			if task.Receipt.Passed || !strings.Contains(task.Reason, objection) {
				t.Errorf("want the objection %q, got %+v", objection, task)
			}
		})
	}
}

func TestRuleReportsOnlyOnTheAuthorsOwnFiles(t *testing.T) {
	report, err := open(t, withDraft(t), options(t, "", drafts())).Check(t.Context())
	must(t, err)
	found := slices.DeleteFunc(report.Findings, func(f dojo.Finding) bool { return f.Type != "DRAFT" })
	if len(found) != 1 || found[0] != (dojo.Finding{ID: found[0].ID, Type: "DRAFT", Tier: "defect", Path: "a [1].txt", Line: 2, Message: "it is a draft"}) {
		t.Errorf("got %+v", found)
	}
}

func TestRuleMayAskForAFileThatIsMissing(t *testing.T) {
	rule := dojo.Rule{Type: "NO_OWNERS", Check: func(_ context.Context, files fs.FS) ([]dojo.Finding, error) {
		if _, err := fs.Stat(files, "OWNERS"); !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		return []dojo.Finding{{Path: "OWNERS", Message: "it is missing"}}, nil
	}}
	git := withDraft(t)
	repo := open(t, git, options(t, "echo me >OWNERS", rule))
	task, err := repo.Fix(t.Context(), dojo.Finding{Type: "NO_OWNERS"})
	must(t, err)
	git.Commit(gittest.Files{"moved-on.txt": "So the referee runs again.\n"})
	must(t, repo.Accept(t.Context(), task.ID))
	if owners := git.Git("show", "HEAD:OWNERS"); owners != "me" {
		t.Errorf("OWNERS is %q", owners)
	}
}

func TestRuleSeesAWellBehavedFileSystem(t *testing.T) {
	git := gittest.New(t)
	git.Commit(gittest.Files{"a/b/c.txt": "c", "a-b.txt": "", "a/d": "d", "a0": "e", ".gitignore": "secret\n"})
	git.Write(gittest.Files{"new.txt": "not committed", "secret": "ignored"})
	must(t, os.Symlink("/etc/hostname", filepath.Join(git.Root, "link")))
	_, err := open(t, git, options(t, "", dojo.Rule{Type: "FS", Check: func(_ context.Context, files fs.FS) ([]dojo.Finding, error) {
		if names, _ := fs.Glob(files, "*"); !slices.Equal(names, []string{".gitignore", "a", "a-b.txt", "a0", "new.txt"}) {
			t.Errorf("the root holds %q", names)
		}
		return nil, fstest.TestFS(files, "a/b/c.txt", "new.txt")
	}})).Check(t.Context())
	must(t, err)
}

func TestErrorsSayWhoHasToAct(t *testing.T) {
	ctx, git := t.Context(), withDraft(t)
	for _, rules := range [][]dojo.Rule{{{Type: "NO_CHECK"}}, {{Type: "lower", Check: drafts().Check}}, {{Type: "STUB_IMPL", Check: drafts().Check}}, {drafts(), drafts()}} {
		_, err := dojo.Open(ctx, git.Root, options(t, "", rules...))
		wantError(t, err, "rule", dojo.ErrInput)
	}
	opts := options(t, "")
	opts.Agent = "hal"
	_, err := dojo.Open(ctx, git.Root, opts)
	wantError(t, err, "agent", dojo.ErrInput)

	mine := errors.New("the rule's own error")
	_, err = open(t, git, options(t, "", dojo.Rule{Type: "BAD", Check: func(context.Context, fs.FS) ([]dojo.Finding, error) { return nil, mine }})).Check(ctx)
	if wantError(t, err, "failed", dojo.ErrOutside); !errors.Is(err, mine) {
		t.Errorf("%v does not wrap the rule's error", err)
	}

	repo := open(t, git, options(t, "", drafts()))
	task, err := repo.Fix(ctx, draft())
	wantError(t, err, "no_agent", dojo.ErrRefused, dojo.ErrNoAgent)
	wantError(t, repo.Accept(ctx, task.ID), "status", dojo.ErrInput)
	wantError(t, repo.Accept(ctx, ""), "id", dojo.ErrInput)
	_, err = repo.Run(ctx, dojo.Request{Title: "Anything"})
	wantError(t, err, "no_agent", dojo.ErrRefused, dojo.ErrNoAgent)
	_, err = repo.Fix(ctx, dojo.Finding{})
	wantError(t, err, "usage", dojo.ErrInput)
	_, err = repo.Check(ctx, "nowhere")
	wantError(t, err, "usage", dojo.ErrInput)

	git.Write(gittest.Files{"uncommitted.txt": "DRAFT\n"})
	_, err = repo.Fix(ctx, dojo.Finding{Type: "DRAFT", Path: "uncommitted.txt"})
	wantError(t, err, "empty", dojo.ErrRefused)

	git.Write(gittest.Files{".dojo/config.toml": "[verify]\ncommands = ['true']\n"})
	_, err = repo.Fix(ctx, draft())
	wantError(t, err, "untrusted", dojo.ErrInput, dojo.ErrUntrusted)
}

func TestCancelledTaskGoesBackToTheQueue(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	must(t, syscall.Mkfifo(started, 0o600))
	git := withDraft(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_, _ = os.ReadFile(started) // it returns when the agent has opened and closed the pipe
	}()
	first, err := open(t, git, options(t, ": >"+started+"; exec sleep 600", drafts())).Fix(ctx, draft())
	if !errors.Is(err, context.Canceled) || errors.Is(err, dojo.ErrOutside) || first.Status != "pending" {
		t.Fatalf("got %+v, %v", first, err)
	}
	second, err := open(t, git, options(t, "echo Done >'a [1].txt'", drafts())).Fix(t.Context(), draft())
	if err != nil || second.ID != first.ID {
		t.Errorf("got %+v, %v", second, err)
	}
}

func TestFixIsSafeToCallAtOnceAndAgain(t *testing.T) {
	git, rule := gittest.New(t), drafts()
	git.Commit(gittest.Files{"a.txt": "DRAFT a\n", "b.txt": "DRAFT b\n", "c.txt": "DRAFT c\n"})
	rule.Fix = func(_ context.Context, _ string, text []byte) ([]byte, error) { return text[len("DRAFT "):], nil }
	repo := open(t, git, options(t, "", rule))
	report, err := repo.Check(t.Context(), "*.txt")
	if must(t, err); len(report.Findings) != 3 {
		t.Fatalf("got %+v", report)
	}
	var all sync.WaitGroup
	for _, f := range report.Findings {
		all.Go(func() {
			first, err := repo.Fix(t.Context(), f)
			again, againErr := repo.Fix(t.Context(), f)
			if err := errors.Join(err, againErr, repo.Accept(t.Context(), first.ID)); err != nil || again.Commit != first.Commit || !f.Fixable {
				t.Errorf("%+v: %+v, then %+v: %v", f, first, again, err)
			}
		})
	}
	all.Wait()
	if texts := git.Git("show", "HEAD:a.txt", "HEAD:b.txt", "HEAD:c.txt"); texts != "a\nb\nc" {
		t.Errorf("the files hold %q", texts)
	}
}

func TestThinkCarriesAPacketThroughJSONAndLeavesItUnchanged(t *testing.T) {
	model := modeltest.New(t, modeltest.Say(`{"summary": "Two ways.", "smallest_test": "Ask a sailor.", "routes": [`+
		`{"name": "Bundle", "description": "a", "tradeoffs": "a"}, {"name": "Fetch", "description": "b", "tradeoffs": "b"}]}`), modeltest.Fail(401))
	opts := options(t, "")
	opts.Env = append(opts.Env, model.DeepSeekEnv()...)
	reply, err := dojo.Think(t.Context(), dojo.Query{Stake: "the season", History: []dojo.Message{
		{Role: "user", Content: "It is about tides."}, {Role: "assistant", Content: "Go on."}, {Role: "user", Content: "What are my options?"},
	}}, opts)
	must(t, err)
	if reply.Mode != dojo.Scout || reply.NextMove != "Ask a sailor." || !bytes.Contains(reply.Detail, []byte("Bundle")) || !model.Saw("about tides") || !model.Saw("the season") {
		t.Errorf("got %+v", reply)
	}

	saved, err := json.Marshal(reply.Packet)
	must(t, err)
	var packet dojo.Packet
	must(t, json.Unmarshal(saved, &packet))
	reply, err = dojo.Think(t.Context(), dojo.Query{Packet: packet, Decision: "Bundle it"}, opts)
	if wantError(t, err, "model", dojo.ErrOutside); reply.Source != "offline" || reply.Mode != dojo.Implementation {
		t.Errorf("got %+v", reply)
	}
	if after, _ := json.Marshal(packet); !bytes.Equal(after, saved) {
		t.Errorf("the packet changed from %s to %s", saved, after)
	}
	wantError(t, json.Unmarshal([]byte(`{"version": "1.0"}`), &packet), "packet", dojo.ErrInput)
}

func TestTheCommandLeavesTheTaskOfARuleThatItLacks(t *testing.T) {
	git, opts := withDraft(t), options(t, "echo Done >'a [1].txt'", drafts())
	opts.Agent = "none"
	left, err := open(t, git, opts).Fix(t.Context(), draft())
	if !errors.Is(err, dojo.ErrNoAgent) {
		t.Fatal(err)
	}
	command := &app.App{Dir: git.Root, Env: opts.Env, Now: time.Now, Warn: func(text string) { t.Log(text) }}
	defer command.Close(t.Context())
	repo, err := command.Repository(t.Context())
	must(t, err)
	chooser, err := command.Chooser(t.Context(), app.AgentFlags{Agent: "script"}, nil)
	must(t, err)
	service, err := repo.Work(t.Context(), func(attempt.Event) {})
	must(t, err)
	result, err := service.Run(t.Context(), work.Options{IDs: []string{left.ID}}, chooser)
	if must(t, err); result.Tasks[0].Status != "pending" || !strings.Contains(result.Held[0].Reason, "the rule DRAFT") {
		t.Fatalf("got %+v", result)
	}
}

func TestFixWaitsForATaskThatAnotherCallIsRunning(t *testing.T) {
	git := withDraft(t)
	repo := open(t, git, options(t, "sleep 1; echo Done >'a [1].txt'", drafts()))
	tasks := make([]dojo.Task, 3)
	var all sync.WaitGroup
	for i := range tasks {
		all.Go(func() {
			var err error
			if tasks[i], err = repo.Fix(t.Context(), draft()); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if tasks[0].Commit == "" || tasks[1].Commit != tasks[0].Commit || tasks[2].Commit != tasks[0].Commit {
		t.Errorf("got %+v", tasks)
	}
}

func TestFixByPlaceRunsTheTaskOfThatPlaceAndFindsItAgain(t *testing.T) {
	git, rule := gittest.New(t), drafts()
	git.Commit(gittest.Files{"a.txt": "DRAFT a\n", "docs/b.txt": "DRAFT b\n"})
	rule.Scope = []string{"docs/b.txt"}
	_, err := open(t, git, options(t, "", rule)).Fix(t.Context(), dojo.Finding{Type: "DRAFT", Path: "a.txt"})
	wantError(t, err, "no_agent", dojo.ErrRefused, dojo.ErrNoAgent)

	repo := open(t, git, options(t, "echo Done >docs/b.txt", rule))
	first, err := repo.Fix(t.Context(), dojo.Finding{Type: "DRAFT", Path: "docs"})
	if err != nil || !strings.Contains(first.Title, "docs/b.txt") {
		t.Fatalf("got %+v, %v", first, err)
	}
	for _, path := range []string{"docs/b.txt", "docs", "docs/*.txt"} {
		if again, err := repo.Fix(t.Context(), dojo.Finding{Type: "DRAFT", Path: path}); err != nil || again.ID != first.ID {
			t.Errorf("%s: got %+v, %v", path, again, err)
		}
	}
}

func TestAHookThatRefusesCanBePassedOver(t *testing.T) {
	t.Parallel()
	git := withDraft(t)
	repo := open(t, git, options(t, "echo Done >'a [1].txt'", drafts()))
	task, err := repo.Fix(t.Context(), draft())
	must(t, err)
	hooks := t.TempDir()
	must(t, os.WriteFile(filepath.Join(hooks, "pre-commit"), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	git.Git("config", "core.hooksPath", hooks)

	wantError(t, repo.Accept(t.Context(), task.ID), "hook", dojo.ErrRefused)
	if task, err = repo.AcceptWith(t.Context(), task.ID, dojo.AcceptOptions{NoVerify: true}); err != nil || task.Status != "accepted" {
		t.Errorf("got %+v, %v", task, err)
	}
}

func TestTheTaskOfAnIssueIsNotRunOnOtherTerms(t *testing.T) {
	t.Parallel()
	git, site, opts := gittest.New(t), forgetest.StartGitHub(t), options(t, "sed -i s/nine/eight/ hours.md")
	git.Commit(gittest.Files{"hours.md": "Open at nine.\n"})
	home := t.TempDir()
	login, remote := site.Login(t, home), site.Create(t, "shop", false)
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(login.GitConfig), 0o600))
	opts.Env = append(opts.Env, "HOME="+home, "PATH="+os.Getenv(forgetest.ProgramsVariable)+":"+modeltest.Path(t))
	opts.Env = append(opts.Env, login.Env...)
	git.Git("remote", "add", "origin", remote.URL())
	remote.OpenIssue(forgetest.Stranger, "Open earlier", "At eight.")
	repo := open(t, git, opts)
	first, err := repo.Run(t.Context(), dojo.Request{Issue: "1", Title: "Open at eight", Paths: []string{"hours.md"}})
	must(t, err)

	for _, same := range []dojo.Request{{}, {Title: "Open at eight ", Kind: "change", Paths: []string{"./hours.md"}}} {
		same.Issue = "1"
		if again, err := repo.Run(t.Context(), same); err != nil || again.ID != first.ID {
			t.Errorf("%+v: got %+v, %v", same, again, err)
		}
	}
	for _, other := range []dojo.Request{
		{Title: "Close"}, {Kind: "refactor"}, {Acceptance: "false"}, {Paths: []string{"docs"}}, {AllowTestChanges: true},
	} {
		other.Issue = "1"
		_, err := repo.Run(t.Context(), other)
		wantError(t, err, "source", dojo.ErrInput)
	}
}

func TestAProposalIsFollowedAndRevised(t *testing.T) {
	t.Parallel()
	upstream := gittest.New(t)
	upstream.Commit(gittest.Files{"hours.md": "Open at nine.\n"})
	git := upstream.Clone()
	git.Git("config", "user.name", "Test")
	git.Git("config", "user.email", "test@example.com")
	repo := open(t, git, options(t, "sed -i s/nine/eight/ hours.md"))
	_, err := repo.Run(t.Context(), dojo.Request{Issue: "7"})
	wantError(t, err, "forge", dojo.ErrInput)
	task, err := repo.Run(t.Context(), dojo.Request{Title: "Open earlier"})
	must(t, err)

	wantStatus := func(status string, tasks ...dojo.Task) {
		t.Helper()
		if must(t, err); len(tasks) != 1 || tasks[0].Status != status {
			t.Fatalf("got %+v, want one that is %s", tasks, status)
		}
	}
	branch := task.Branch
	task, err = repo.Propose(t.Context(), task.ID)
	wantStatus("proposed", task)
	upstream.Commit(gittest.Files{"hours.md": "We open at nine.\n"})
	changed, err := repo.Follow(t.Context())
	wantStatus("pending", changed...)
	task, err = repo.Resume(t.Context(), task.ID)
	wantStatus("completed", task)
	must(t, repo.Accept(t.Context(), task.ID))
	upstream.Git("merge", "--ff-only", branch)
	changed, err = repo.Follow(t.Context())
	wantStatus("accepted", changed...)
}
