package cli_test

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dojo/dojo/internal/agent/modeltest"
	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestAConversationOnATerminal(t *testing.T) {
	t.Parallel()
	model := modeltest.New(t, modeltest.Say(reflection), modeltest.Say(reflection), modeltest.Hang())
	u := newThinker(t, append(model.DeepSeekEnv(), "NO_COLOR=1")...)
	keyboard, device := testenv.OpenTerminal(t)
	cmd := u.command("dojo", "think")
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = device, device, device, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// The deadline is there only so that a fault cannot hang the suite.
	_ = keyboard.SetDeadline(time.Now().Add(2 * time.Minute))
	screen := ""
	press := func(keys string, awaited ...string) {
		t.Helper()
		_, err := keyboard.WriteString(keys)
		for _, text := range awaited {
			for err == nil && !strings.Contains(screen, text) {
				chunk, n := make([]byte, 4096), 0
				n, err = keyboard.Read(chunk)
				screen += string(chunk[:n])
			}
			if err != nil {
				t.Fatalf("after %q, waiting for %q: %v\n%s", keys, text, err, screen)
			}
			_, screen, _ = strings.Cut(screen, text)
		}
	}
	press("", "What is on your mind?", "› ")
	press("dropped\x03Two \x1b[200~pasted\r\nlines\x1b[201~\r", "Mirror ·", "Next move", "› ")
	press("/challenge\r", "1. It will sell", "› ")
	press("/challenge 1\r", "Challenged: It will sell", "› ")
	press("/stak\r", "did you mean /stake?", "› ")
	press("/stake hous\x01\x05e\r", "The stake is set", "› ")
	press("/perspective Rent it\r", "Added", "› ")
	press("/mode mirror\r", "until /mode auto", "Mirror › ")
	press("I've decided to sell because it is time\r", "Mirror · you chose it", "Record it? [y/N] ")
	press("y\r", "Recorded", "› ")
	press("/export out.json\r", "Wrote", "› ")
	press("/export out.json\r", "already exists", "› ")
	press("Still there?\r", "Thinking")
	press("\x03", "Next: dojo think --session")
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("dojo ended with %v", err)
	}

	s := u.onlySession()
	p := s.Packet
	if p.Situation != "Two pasted\nlines" || *p.Stake != "house" || !p.Assumptions[0].Challenged || p.UserPerspectives()[0].Text != "Rent it" ||
		p.Decisions[0].Rationale != "it is time" || s.Turns[2].Message != "Still there?" {
		t.Errorf("%+v", s)
	}
	u.dojo(0, "session", "import", filepath.Join(u.dir, "out.json"))
}
