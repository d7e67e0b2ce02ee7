package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

const (
	// pastedBreak stands for a line break in pasted text, so that a paste is one message.
	pastedBreak          = "↵"
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	ctrlC                = 3
	// clearLine is Ctrl-E and Ctrl-U.
	clearLine = "\x05\x15"
)

// An editor reads lines from a terminal, with history and the usual keys.
type editor struct {
	tty  *os.File
	line *term.Terminal
}

func newEditor(in *os.File, out io.Writer) *editor {
	return &editor{in, term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{in: in}, out}, "")}
}

// read returns [io.EOF] on Ctrl-D, or Ctrl-C on an empty line. The terminal is
// raw only meanwhile, so that Ctrl-C interrupts a wait for the model.
func (e *editor) read(ctx context.Context, prompt painted) (string, error) {
	fd := int(e.tty.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, cooked) //nolint:errcheck // It fails only on a terminal that is gone.
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = e.line.SetSize(width, height) // A failed redraw shows up in the read.
	}
	e.line.SetPrompt(string(prompt))
	e.line.SetBracketedPasteMode(true)
	defer e.line.SetBracketedPasteMode(false)
	line, err := interruptibly(ctx, e.line.ReadLine)
	if errors.Is(err, term.ErrPasteIndicator) {
		err = nil
	}
	return strings.TrimSpace(strings.ReplaceAll(line, pastedBreak, "\n")), err
}

// keys filters the input so that package term loses no message. It replaces a line break in a paste, which
// would send the first line alone, and Ctrl-C on a half-written line, which would quit.
type keys struct {
	in    io.Reader
	ready bytes.Buffer
	// recent is the last few bytes, enough to recognise the start or the end of a paste.
	recent  string
	pasting bool
	// typed means that the line is not empty.
	typed bool
}

func (k *keys) Read(p []byte) (int, error) {
	for k.ready.Len() == 0 {
		n, err := k.in.Read(p)
		if n == 0 {
			return 0, err
		}
		for _, key := range p[:n] {
			k.press(key)
		}
	}
	return k.ready.Read(p)
}

func (k *keys) press(key byte) {
	k.recent += string([]byte{key})
	k.recent = k.recent[max(0, len(k.recent)-len(pasteStart)):]
	switch k.recent {
	case pasteStart:
		k.pasting = true
	case pasteEnd:
		k.pasting = false
	}

	enter := key == '\r' || key == '\n'
	switch {
	case k.pasting && strings.HasSuffix(k.recent, "\r\n"):
		// The carriage return has already made the break.
	case k.pasting && enter:
		k.ready.WriteString(pastedBreak)
	case key == ctrlC && k.typed:
		k.ready.WriteString(clearLine)
		k.typed = false
	default:
		k.ready.WriteByte(key)
		k.typed = !enter
	}
}
