package cli_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/work/task"
)

var (
	kills    = flag.Int("kills", 12, "how many times the crash test kills dojo")
	killSeed = flag.Uint64("killseed", 1, "the seed of the moments at which it does")
)

// busyUser has two built-in fixes and two tasks, one after the other, for an agent that leaves a process behind.
func busyUser(t *testing.T) *user {
	u := newUser(t, `echo "$DOJO_TASK" >>"$WORK/out/runs"
		setsid sleep 1000 </dev/null >/dev/null 2>&1 &
		echo made >"$(sed -n 's/^Make //p')"`,
		map[string]string{
			"a.md": "[Guide](old.md)\n", "b.md": "[Guide](old.md)\n", "old.md": "# Guide\n\nWords for the reader.\n",
			".dojo/config.toml": "[verify]\ncommands = ['test -f new.md']\n",
		})
	u.sh("git mv old.md new.md && git commit -q -m Rename")
	first := u.dojo(0, "task", "add", "Make one.txt", "--accept", "test -f one.txt").Task
	u.dojo(0, "task", "add", "Make two.txt", "--accept", "test -f two.txt -a -f one.txt", "--after", first.ID)
	return u
}

func TestKillingDojoAtAnyMomentLosesNothing(t *testing.T) {
	t.Parallel()
	steps := [][]string{{"work", "--agent", "script"}, {"accept", "--all", "--unproven"}}
	// An undisturbed run shows how long a stretch the moments are drawn from.
	var spans []time.Duration
	calm := busyUser(t)
	for _, step := range steps {
		start := time.Now()
		calm.dojo(0, step...)
		spans = append(spans, time.Since(start))
	}

	random := rand.New(rand.NewPCG(*killSeed, 0))
	for n := range *kills {
		victim, share := n%len(steps), random.Float64()
		t.Run(fmt.Sprintf("%s at %.3f", steps[victim][0], share), func(t *testing.T) {
			u, delay := busyUser(t), time.Duration(share*float64(spans[victim]))
			for !u.killDuring(steps[:victim+1], delay) {
				u, delay = busyUser(t), delay*3/4 // it had already ended, which is no test
			}
			// Work that reached a branch is verified, so no agent may do it again.
			verified, runs := u.sh("git for-each-ref refs/heads/dojo"), len(u.outLines("runs"))
			for _, step := range steps {
				u.dojo(0, step...)
			}
			for _, id := range u.outLines("runs")[runs:] {
				if strings.Contains(verified, id) {
					t.Errorf("the verified work of %s was done again", id)
				}
			}
			u.wantAllLandedOnce(4)
			if got := u.sh("cat a.md b.md one.txt two.txt"); got != "[Guide](new.md)\n[Guide](new.md)\nmade\nmade" {
				t.Errorf("the files hold %q", got)
			}
			u.wantTidy()
		})
	}
}

// killDuring runs the steps, kills the last after delay, and reports whether it was still running then.
func (u *user) killDuring(steps [][]string, delay time.Duration) bool {
	for _, step := range steps[:len(steps)-1] {
		u.dojo(0, step...)
	}
	cmd := u.command("dojo", steps[len(steps)-1]...)
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	defer time.AfterFunc(delay, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }).Stop()
	return cmd.Wait() != nil && cmd.ProcessState.ExitCode() == -1
}

func (u *user) wantAllLandedOnce(n int) {
	u.t.Helper()
	var want []string
	for _, t := range u.dojo(0, "task", "list").Tasks {
		if want = append(want, t.ID); t.Status != task.Accepted {
			u.t.Errorf("%s is %s: %s", t.Title, t.Status, t.Reason)
		}
	}
	landed := strings.Fields(u.sh("git log --format='%(trailers:key=Dojo-Task,valueonly)'"))
	slices.Sort(want)
	slices.Sort(landed)
	if len(want) != n || !slices.Equal(want, landed) {
		u.t.Errorf("want %d tasks landed once each: the tasks are %v and the commits are of %v", n, want, landed)
	}
}

func TestFourProcessesShareTheTasksAndTheCap(t *testing.T) {
	t.Parallel()
	const tasks, limit = 16, 3
	// The first agents wait for one another, which shows that the cap is reached as well as kept.
	u := newUser(t, `echo "+$DOJO_TASK" >>"$WORK/out/log"
		until [ "$(grep -c + "$WORK/out/log")" -ge 3 ]; do sleep 0.05; done
		sleep 0.2; echo made >"$DOJO_TASK.md"
		echo "-$DOJO_TASK" >>"$WORK/out/log"`, map[string]string{"README.md": "# Shop\n"})
	u.set(fmt.Sprint("max_concurrent_agents = ", limit))
	for i := range tasks {
		u.dojo(0, "task", "add", fmt.Sprint("Task ", i))
	}
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() {
			if out, err := u.command("dojo", "work", "--agent", "script", "--parallel", "2").CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
	processes.Wait()

	running, most, started := 0, 0, map[string]int{}
	for _, event := range u.outLines("log") {
		if event[0] == '+' {
			running++
			started[event]++
		} else {
			running--
		}
		most = max(most, running)
	}
	if events := len(u.outLines("log")); most != limit || len(started) != tasks || events != 2*tasks {
		t.Errorf("%d agents ran at once, want %d; %d tasks ran %d times, want %d once each", most, limit, len(started), events/2, tasks)
	}
	u.dojo(0, "accept", "--all", "--unproven")
	u.wantAllLandedOnce(tasks)
	u.wantTidy()
}
