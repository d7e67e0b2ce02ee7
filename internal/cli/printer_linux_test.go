package cli

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

func TestTheLiveLinesEraseNoWarning(t *testing.T) {
	t.Parallel()
	screen, stdout := testenv.OpenTerminal(t)
	stderr, err := os.OpenFile(stdout.Name(), os.O_WRONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	var s session
	s.out, s.err = newPrinters(stdout, stderr, []string{"NO_COLOR=1"})
	s.out.setFooter([]string{"working"})
	s.warn("look out")
	s.out.setFooter(nil)
	_, _ = stdout.Close(), stderr.Close()

	shown, _ := io.ReadAll(screen) // it ends with an error once the other end is closed
	const drawnAndErased = "working\r\n\r\x1b[1A\x1b[J"
	if left := strings.ReplaceAll(string(shown), drawnAndErased, ""); left != "warning: look out\r\n" {
		t.Errorf("the terminal got %q", shown)
	}
}
