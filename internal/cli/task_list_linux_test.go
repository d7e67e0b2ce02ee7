package cli_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestOnlyATerminalIsSparedALongList(t *testing.T) {
	t.Parallel()
	u := newUser(t, "", nil)
	var items strings.Builder
	for i := range 103 {
		fmt.Fprintf(&items, "- [ ] Item %d.\n", i)
	}
	write(t, filepath.Join(u.dir, "tasks.md"), items.String())
	u.dojo(0, "task", "import", "../tasks.md")
	onTerminal := func(args ...string) string {
		screen, device := testenv.OpenTerminal(t)
		cmd := u.command("dojo", args...)
		cmd.Stdout = device
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_ = device.Close()
		shown, _ := io.ReadAll(screen) // it ends with an error once dojo has gone
		if err := cmd.Wait(); err != nil {
			t.Fatal(err)
		}
		return string(shown)
	}

	if short := onTerminal("task", "list"); strings.Count(short, "Item") != 100 || strings.Contains(short, "Item 2.") || !strings.Contains(short, "newest 100 of 103") {
		t.Errorf("the terminal shows:\n%s", short)
	}
	for _, whole := range []string{onTerminal("task", "list", "--all"), u.sh("dojo task list")} {
		if strings.Count(whole, "Item") != 103 || strings.Contains(whole, "newest") {
			t.Errorf("the whole list is:\n%s", whole)
		}
	}
}
