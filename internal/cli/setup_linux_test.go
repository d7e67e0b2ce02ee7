package cli_test

import (
	"io"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestTheFirstWorkOnATerminalOffersSetupOnce(t *testing.T) {
	t.Parallel()
	project := map[string]string{
		"go.mod": "module shop\n", "fee.go": "package shop\n",
		"fee_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestFee(*testing.T) {}\n",
	}
	work := func(u *user, typed string) string {
		screen, device := testenv.OpenTerminal(t)
		cmd := u.command("dojo", "work", "--agent", "script")
		cmd.Stdin, cmd.Stdout, cmd.Stderr = device, device, device
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_ = device.Close()
		if _, err := screen.WriteString(typed); err != nil {
			t.Fatal(err)
		}
		shown, _ := io.ReadAll(screen) // it ends with an error once dojo has gone
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, shown)
		}
		return string(shown)
	}

	u := newUser(t, "echo '// More.' >more.go; echo 'package shop' >>more.go", project)
	id := u.dojo(0, "task", "add", "Add more").Task.ID
	if shown := work(u, "y\n"); strings.Count(shown, "[y/N]") != 1 || !strings.Contains(shown, "fee.go is broken") {
		t.Errorf("the terminal shows:\n%s", shown)
	}
	if receipt := u.dojo(0, "task", "show", id).Task.Receipt; !receipt.PassedCommands() {
		t.Errorf("the run did not use the new commands: %+v", receipt)
	}

	u = newUser(t, "", project)
	u.dojo(0, "work") // with no terminal, it neither asks nor counts as having asked
	if first, second := work(u, "n\n"), work(u, ""); !strings.Contains(first, "[y/N]") || strings.Contains(second, "[y/N]") {
		t.Errorf("the terminal shows:\n%s\nand then:\n%s", first, second)
	}
	u.sh("test ! -e .dojo")
}
