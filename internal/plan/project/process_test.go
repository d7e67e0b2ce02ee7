package project_test

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/plan/project"
)

var kills = flag.Int("kills", 40, "how many writers the crash test kills")

// TestMain lets the test binary stand in for a process that writes to a store.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "write" {
		os.Exit(m.Run())
	}
	store := project.Store{Dir: os.Args[2], Now: time.Now}
	times, _ := strconv.Atoi(os.Args[4])
	for i := range times {
		mark := fmt.Sprintf("%s-%d", os.Args[3], i)
		_, err := store.Update(context.Background(), "demo", func(p *project.Project) error {
			return errors.Join(decide(mark)(p), save(project.Specs, "shared.md", version(mark))(p), p.SetPhase(project.Phases()[len(p.Decisions)%7]))
		})
		if err == nil && i%3 == 2 {
			_, err = store.Create(context.Background(), mark, "", nil)
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(mark)
	}
}

func version(mark string) string { return strings.Repeat(mark+"\n", 2000) }

func (f *fixture) writer(name string, times int) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), os.Args[0], "write", f.Dir, name, strconv.Itoa(times))
	cmd.Stderr, cmd.Env = os.Stderr, []string{"GORACE=atexit_sleep_ms=0"}
	return cmd
}

// wantKept fails unless each write is in the state, in decisions.md and, whole, among the artifact's versions.
func (f *fixture) wantKept(marks []string) {
	f.t.Helper()
	p, page := f.get("demo"), f.read("projects/demo/decisions.md")
	contents := map[string]bool{}
	for _, content := range f.files() {
		contents[content] = true
	}
	for _, mark := range marks {
		decided := slices.ContainsFunc(p.Decisions, func(d project.Decision) bool { return d.Topic == mark })
		if logged := strings.Contains(page, " "+mark+"\n"); !decided || !logged || !contents[version(mark)] {
			f.t.Errorf("%s: in the state %v, on the page %v, among the versions %v", mark, decided, logged, contents[version(mark)])
		}
	}
}

func TestFiftyProcessesAtOnceLoseNothing(t *testing.T) {
	f := open(t, "")
	var writers []*exec.Cmd
	var marks []string
	for i := range 50 {
		name := fmt.Sprint("w", i)
		writers, marks = append(writers, f.writer(name, 2)), append(marks, name+"-0", name+"-1")
		f.must(writers[i].Start())
	}
	for _, w := range writers {
		f.must(w.Wait())
	}
	f.wantKept(marks)
}

func TestAKilledWriterLeavesEveryProjectReadable(t *testing.T) {
	f := open(t, "")
	random := rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for i := range *kills {
		w := f.writer(fmt.Sprint("w", i), 1000)
		out, err := w.StdoutPipe()
		f.must(errors.Join(err, w.Start()))
		lines, start := bufio.NewScanner(out), time.Now()
		if !lines.Scan() {
			t.Fatal("a writer could not write after the last was killed")
		}
		// The first write shows how long one takes, so that the kills fall all through the next few.
		time.Sleep(time.Duration(random.Int64N(int64(2 * time.Since(start)))))
		f.must(w.Process.Kill())
		for more := true; more; more = lines.Scan() {
			acknowledged = append(acknowledged, lines.Text())
		}
		if err := w.Wait(); w.ProcessState.Exited() {
			t.Fatalf("the writer ended by itself: %v", err)
		}

		if _, err := f.List(true); err != nil || len(f.warnings) > 0 {
			t.Fatal(err, f.warnings)
		}
		_, content, err := f.get("demo").Latest(project.Specs, "")
		if mark, _, _ := strings.Cut(content, "\n"); err != nil || content != version(mark) {
			t.Fatalf("the artifact is torn: %d bytes, %v", len(content), err)
		}
	}
	f.wantKept(acknowledged)
	t.Logf("%d kills, %d acknowledged writes", *kills, len(acknowledged))
}

func TestAWriterThatGivesUpWaitingLeavesTheLockFree(t *testing.T) {
	f := open(t, "")
	f.update("", func(*project.Project) error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := f.Update(ctx, "", decide("Too late")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		return nil
	})
	if p := f.update("", decide("In time")); len(p.Decisions) != 1 {
		t.Errorf("got %v", p.Decisions)
	}
}
