package cli

import (
	"context"
	"io"
	"testing"
)

// A stalledInput interrupts dojo when it is read, and gives nothing until the test ends.
type stalledInput struct {
	interrupt context.CancelFunc
	ended     <-chan struct{}
}

func (in stalledInput) Read([]byte) (int, error) {
	in.interrupt()
	<-in.ended
	return 0, io.EOF
}

func TestAnInterruptEndsAWaitForStandardInput(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{"task", "add", "-"},
		{"task", "edit", "3fa9", "-"},
		{"chat"},
		{"think"},
		{"session", "import", "-"},
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		env := []string{"DOJO_HOME=" + t.TempDir()}
		exit := run(ctx, args, env, stalledInput{interrupt, t.Context().Done()}, io.Discard, io.Discard)
		if exit != exitInterrupted {
			t.Errorf("dojo %v exits with %d", args, exit)
		}
	}
}
