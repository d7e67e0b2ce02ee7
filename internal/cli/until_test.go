package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/work/task"
)

func TestUntilWaitsOutAQuota(t *testing.T) {
	t.Parallel()
	u := newUser(t, "", map[string]string{"README.md": "# Shop\n"})
	// A stand-in gives the events of a quota that returns in a moment, which a real one never does.
	write(t, filepath.Join(u.dir, "bin/claude"), `#!/bin/sh
		[ "$1" = auth ] && { echo '{"loggedIn":true,"authMethod":"claude.ai"}'; exit; }
		if mkdir "$WORK/out/spent" 2>/dev/null; then
			echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + 5))'}}'
			echo '{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"limit"}'
			exit 1
		fi
		echo made >new.md
		echo '{"type":"result","subtype":"success","is_error":false,"result":"Done.","total_cost_usd":0.25}'`)
	u.sh(`chmod +x "$WORK/bin/claude"`)
	u.env = append(u.env, fmt.Sprintf("PATH=%s/bin:%s", u.dir, u.sh("echo $PATH")))
	u.dojo(0, "task", "add", "Make it")
	out := u.sh("dojo work --agent claude --until 10m")
	if got := u.dojo(0, "task", "list").Tasks[0]; got.Status != task.Completed || got.Attempts != 1 {
		t.Errorf("got %+v", got)
	}
	if !strings.Contains(out, "waiting until") || !strings.Contains(out, "spent $0.25") {
		t.Errorf("the night's output is:\n%s", out)
	}
}

func TestUntilStopsAtItsTime(t *testing.T) {
	t.Parallel()
	u := newUser(t, `echo yes >"$WORK/out/began"; sleep 1000`, map[string]string{"README.md": "# Shop\n"})
	id := u.dojo(0, "task", "add", "Take for ever").Task.ID
	// On a busy machine the time may be up before the agent begins, which shows nothing.
	for limit := 2 * time.Second; len(u.outLines("began")) == 0; limit *= 2 {
		if limit > 2*time.Minute {
			t.Fatal("the agent never began")
		}
		u.dojo(0, "work", "--agent", "script", "--until", limit.String())
	}
	if got := u.dojo(0, "task", "show", id).Task; got.Status != task.Pending || got.Attempts != 0 {
		t.Errorf("got %+v", got)
	}
}
