package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
)

// A printer writes to one stream. Whatever it is given to print loses its
// unsafe characters, so no text from a repository or an agent can drive the terminal.
type printer struct {
	mu sync.Mutex
	w  io.Writer
	// terminal is the stream, if it is one that can redraw.
	terminal *os.File
	colour   bool
	// spells means that unsafe characters are spelt out and not dropped, for a reader who is to judge the text.
	spells bool
	// footer is the live part of the screen, which stays below what is printed.
	footer []string
}

func newPrinter(w io.Writer, env []string) *printer {
	p := &printer{w: w}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && proc.Getenv(env, "TERM") != "dumb" {
		p.terminal = f
		p.colour = proc.Getenv(env, "NO_COLOR") == ""
	}
	return p
}

// newPrinters returns the printers of standard output and standard error. On one terminal they
// are one printer, since a footer would erase whatever another had written below it.
func newPrinters(stdout, stderr io.Writer, env []string) (out, err *printer) {
	out, err = newPrinter(stdout, env), newPrinter(stderr, env)
	if out.terminal != nil && err.terminal != nil && sameFile(out.terminal, err.terminal) {
		return out, out
	}
	return out, err
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (p *printer) clean(text string) string {
	if p.spells {
		return display.Spell(text)
	}
	return display.Drop(text)
}

// painted text is already clean, and may hold the printer's own escape codes.
type painted string

type tone int

const (
	plain tone = iota
	strong
	quiet
	good
	caution
	bad
)

func (p *printer) paint(t tone, text string) painted {
	text = p.clean(text)
	if !p.colour || text == "" {
		return painted(text)
	}
	style := lipgloss.NewStyle().TabWidth(lipgloss.NoTabConversion)
	switch t {
	case plain:
	case strong:
		style = style.Bold(true)
	case quiet:
		style = style.Faint(true)
	case good:
		style = style.Foreground(lipgloss.Green)
	case caution:
		style = style.Foreground(lipgloss.Yellow)
	case bad:
		style = style.Foreground(lipgloss.Red)
	}
	return painted(style.Render(text))
}

// firstLine is for text that has to fit a row.
func firstLine(text string) string {
	first, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if more {
		return strings.TrimSuffix(first, "\r") + " …"
	}
	return first
}

// linef prints a line. Every argument that is not painted is cleaned.
func (p *printer) linef(format string, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case painted, int, int64, float64:
		default:
			args[i] = p.clean(fmt.Sprint(arg))
		}
	}
	p.redraw(fmt.Sprintf(format, args...)+"\n", nil)
}

func (p *printer) blank() { p.redraw("\n", nil) }

// block prints text of any number of lines behind an indent.
func (p *printer) block(indent string, t tone, text string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		p.linef("%s%s", indent, p.paint(t, strings.TrimSuffix(line, "\n")))
	}
}

// table prints rows with their columns lined up.
func (p *printer) table(rows [][]painted) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(string(cell)))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(string(cell) + strings.Repeat(" ", widths[i]-lipgloss.Width(string(cell))+2))
			}
		}
		p.linef("%s", painted(strings.TrimRight(line.String(), " ")))
	}
}

// next ends the output with the next useful command.
func (p *printer) next(command string) { p.linef("\nNext: %s", p.paint(strong, command)) }

func (p *printer) json(value any) {
	encoder := json.NewEncoder(p.w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // dojo's own types always encode, and a failed write cannot be reported
}

// setFooter replaces the live lines, cutting them to the terminal's size.
func (p *printer) setFooter(lines []string) {
	width, height, err := term.GetSize(int(p.terminal.Fd()))
	if err != nil || width < 2 || height < 2 {
		width, height = 80, 24
	}
	footer := []string{}
	for _, line := range lines[:min(len(lines), height-1)] {
		footer = append(footer, lipgloss.NewStyle().MaxWidth(width-1).Render(line))
	}
	p.redraw("", footer)
}

// redraw writes text above the footer, which it replaces unless footer is nil.
func (p *printer) redraw(text string, footer []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.footer) > 0 {
		text = fmt.Sprintf("\r\x1b[%dA\x1b[J", len(p.footer)) + text
	}
	if footer != nil {
		p.footer = footer
	}
	for _, line := range p.footer {
		text += line + "\n"
	}
	fmt.Fprint(p.w, text)
}
