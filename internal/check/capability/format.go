package capability

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/dojo/dojo/internal/agent"
	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/repo/workspace"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// maxMessage is the size in bytes of the longest message that a finding keeps.
const maxMessage = 4 << 10

// read turns what a check printed in the checkout at root into findings.
func (c Check) read(ran workspace.Execution, root string) (findings []check.Finding, err error) {
	stdout := plaintext.Trim(ran.Stdout)
	switch c.Format {
	case SARIF:
		findings, err = readSARIF(stdout, root)
	case Signal:
		findings, err = readSignal(stdout)
	case Exit:
		// These are the shell's codes for a command that could not run or was killed.
		if ran.Exit >= 126 || ran.Exit < 0 {
			return nil, fmt.Errorf("it crashed or could not run, with exit code %d", ran.Exit)
		}
		if ran.Exit != 0 {
			output := strings.TrimSpace(string(stdout) + "\n" + ran.Stderr)
			message := fmt.Sprintf("%s exited with code %d\n%s", c.Name, ran.Exit, agent.Tail(output, maxMessage/2))
			findings = []check.Finding{{Message: message}}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it exited with code %d, and its output is not in the %s format: %w", ran.Exit, c.Format, err)
	}
	if ran.Exit != 0 && len(findings) == 0 {
		return nil, fmt.Errorf("it exited with code %d, and reported no finding to explain that", ran.Exit)
	}
	return c.tidy(findings, root, ran.Mask), nil
}

// tidy makes findings' paths relative to root and sets their keys. Those with no path are merged into one.
func (c Check) tidy(findings []check.Finding, root string, mask func(string) string) (kept []check.Finding) {
	general := -1
	for _, f := range findings {
		f.Message = mask(strings.TrimSpace(strings.ReplaceAll(f.Message, root+"/", "")))
		f.Path = strings.TrimPrefix(f.Path, root+"/")
		f.Path = filepath.Clean(f.Path)
		switch {
		case f.Path != "." && f.Path != root && !filepath.IsLocal(f.Path):
			continue // a dependency's or the toolchain's, which no task could repair
		case f.Path != "." && f.Path != root:
			// Numbers in a message tend to be lines and counts, which shift.
			f.Key = c.key(strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "#"))
		case general < 0:
			general = len(kept)
			f.Path = ""
			f.Line = 0
			f.Key = c.key("")
		default:
			kept[general].Message += "\n" + f.Message
			continue
		}
		f.Line = max(f.Line, 0)
		if len(c.Fix) > 0 {
			f.Fix = &check.Fix{Description: fmt.Sprintf("try `%s`", strings.Join(c.Fix, " "))}
		}
		kept = append(kept, f)
	}
	for i, f := range kept {
		kept[i].Message = strings.ToValidUTF8(f.Message[:min(len(f.Message), maxMessage)], "")
	}
	return kept
}

// key returns the [check.Finding.Key] of one of the check's findings. Fingerprints are stored, so its form is fixed.
func (c Check) key(text string) string { return "\x00" + c.Name + "\x00" + text }

func readSignal(stdout []byte) (findings []check.Finding, err error) {
	var result struct {
		Signal, Message string
		Findings        []struct {
			Path, Message string
			Line          int
		}
	}
	if err := json.Unmarshal(stdout, &result); err != nil {
		return nil, err
	}
	signal := check.Signal(strings.ToLower(result.Signal))
	switch {
	case signal == "healthy" && len(result.Findings) == 0:
		return nil, nil
	case !slices.Contains([]check.Signal{check.Degraded, check.Critical}, signal):
		return nil, fmt.Errorf("the signal is %q, and must be degraded, critical, or healthy with no findings", result.Signal)
	}
	general := cmp.Or(result.Message, "the check reports "+string(signal))
	for _, f := range result.Findings {
		message := cmp.Or(f.Message, general)
		findings = append(findings, check.Finding{Signal: signal, Path: f.Path, Line: f.Line, Message: message})
	}
	if len(findings) == 0 {
		findings = []check.Finding{{Signal: signal, Message: general}}
	}
	return findings, nil
}
