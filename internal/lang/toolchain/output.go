package toolchain

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// MaxReport is the size in bytes of the largest file of results that dojo reads.
const MaxReport = 256 << 20

// ReadFile reads a report that a command left under dir. One that cannot be read is unfinished.
func ReadFile(dir, name string, read func(io.Reader) report.Report) report.Report {
	// Opening a pipe would wait for ever.
	info, err := os.Lstat(filepath.Join(dir, name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxReport {
		return report.Report{Unfinished: "the results in " + name + " are not a plain file of at most 256 MiB"}
	}
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return report.Report{Unfinished: "the results cannot be read: " + err.Error()}
	}
	defer file.Close()
	return read(file)
}

var colour = lazy.New(`\x1b(\[[0-9;?]*[A-Za-z]|\(B)`)

// Plain returns what a runner printed, without colours.
func Plain(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colour.ReplaceAllString(text, "")
}

// Lines yields the lines of a runner's output, without colours. One of over 1 MiB comes in pieces.
func Lines(from io.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		reader := bufio.NewReaderSize(from, 1<<20)
		for {
			line, _, err := reader.ReadLine()
			if err != nil || !yield(Plain(string(line))) {
				return
			}
		}
	}
}

// Merge joins the reports of a runner that writes a file for each unit into one.
func Merge(runner string, reports []report.Report) report.Report {
	merged := report.Report{Runner: runner}
	for _, r := range reports {
		merged.Tests = append(merged.Tests, r.Tests...)
		merged.Unfinished = cmp.Or(merged.Unfinished, r.Unfinished)
	}
	return merged
}
