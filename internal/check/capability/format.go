package capability

import (
	"bytes"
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
)

// maxMessage is the size in bytes of the longest message that a finding keeps.
const maxMessage = 4 << 10

// read turns what a check printed in the checkout at root into findings.
func (c Check) read(ran workspace.Execution, root string) (findings []check.Finding, err error) {
	stdout := bytes.TrimPrefix(ran.Stdout, []byte("\ufeff"))
	switch c.Format {
	case SARIF:
		findings, err = readSARIF(stdout, root)
	case Signal:
		findings, err = readSignal(stdout)
	case Exit:
		// These are the shell's codes for a command that could not run or was killed.
		if ran.Exit >= 126 || ran.Exit < 0 {
			return nil, fmt.Errorf("it crashed or could not run, with exit code %d", ran.Exit)
		} else if ran.Exit != 0 {
			output := strings.TrimSpace(string(stdout) + "\n" + ran.Stderr)
			findings = []check.Finding{{Message: fmt.Sprintf("%s exited with code %d\n%s", c.Name, ran.Exit, agent.Tail(output, maxMessage/2))}}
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

// tidy gives findings their paths from the root and their keys, and makes one of all those with no path.
func (c Check) tidy(findings []check.Finding, root string, mask func(string) string) (kept []check.Finding) {
	general := -1
	for _, f := range findings {
		f.Message = mask(strings.TrimSpace(strings.ReplaceAll(f.Message, root+"/", "")))
		f.Path = strings.TrimPrefix(f.Path, root+"/")
		switch f.Path = filepath.Clean(f.Path); {
		case f.Path != "." && f.Path != root && !filepath.IsLocal(f.Path):
			continue // a dependency's or the toolchain's, which no task could repair
		case f.Path != "." && f.Path != root:
			// Numbers in a message tend to be lines and counts, which shift.
			f.Key = ownerMark + c.Name + ownerMark + strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "#")
		case general < 0:
			general, f.Path, f.Line, f.Key = len(kept), "", 0, ownerMark+c.Name+ownerMark
		default:
			kept[general].Message += "\n" + f.Message
			continue
		}
		if f.Line = max(f.Line, 0); len(c.Fix) > 0 {
			f.Fix = &check.Fix{Description: fmt.Sprintf("try `%s`", strings.Join(c.Fix, " "))}
		}
		kept = append(kept, f)
	}
	for i, f := range kept {
		kept[i].Message = strings.ToValidUTF8(f.Message[:min(len(f.Message), maxMessage)], "")
	}
	return kept
}

// ownerMark brackets the name of the check at the start of a finding's key.
const ownerMark = "\x00"

// Owner returns the name of the check that has just reported a finding, or "" for a built-in rule.
func Owner(f check.Finding) string {
	if rest, ok := strings.CutPrefix(f.Key, ownerMark); ok {
		name, _, _ := strings.Cut(rest, ownerMark)
		return name
	}
	return ""
}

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
		findings = append(findings, check.Finding{Signal: signal, Path: f.Path, Line: f.Line, Message: cmp.Or(f.Message, general)})
	}
	if len(findings) == 0 {
		findings = []check.Finding{{Signal: signal, Message: general}}
	}
	return findings, nil
}
