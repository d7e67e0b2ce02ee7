package capability

import (
	"cmp"
	"encoding/json"
	"fmt"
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

// read turns what a check printed in a checkout into findings.
func (c Check) read(ran workspace.Execution, at site) (findings []check.Finding, err error) {
	// These are the shell's codes for a command that could not run or was killed. What it printed until then is not all.
	if (ran.Exit >= 126 || ran.Exit < 0) && (c.Format == Exit || c.Format == Lines) {
		return nil, fmt.Errorf("it crashed or could not run, with exit code %d", ran.Exit)
	}
	stdout := plaintext.Trim(ran.Stdout)
	switch c.Format {
	case SARIF, Lines:
		findings, err = c.readProblems(ran.Exit, stdout, at)
	case Signal:
		findings, err = readSignal(stdout, at)
		err = c.misread(ran.Exit, err)
	case Exit:
		if ran.Exit != 0 {
			output := strings.TrimSpace(string(stdout) + "\n" + ran.Stderr)
			message := fmt.Sprintf("%s exited with code %d\n%s", c.Name, ran.Exit, agent.Tail(output, maxMessage/2))
			findings = []check.Finding{{Message: message}}
		}
	}
	if err != nil {
		return nil, err
	}
	if ran.Exit != 0 && len(findings) == 0 {
		return nil, fmt.Errorf("it exited with code %d, and reported no finding to explain that", ran.Exit)
	}
	return c.tidy(findings, at.root, ran.Mask), nil
}

// misread describes an error in reading the check's output, if there is one.
func (c Check) misread(exit int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("it exited with code %d, and its output is not in the %s format: %w", exit, c.Format, err)
}

// tidy cleans findings' messages and sets their keys. Those of a tier that have no path are merged into one.
func (c Check) tidy(findings []check.Finding, root string, mask func(string) string) (kept []check.Finding) {
	general := map[check.Tier]int{}
	for _, f := range findings {
		f.Message = mask(strings.TrimSpace(strings.ReplaceAll(f.Message, root+"/", "")))
		f.Line, f.Class = max(f.Line, 0), mask(f.Class)
		switch first, merges := general[f.Tier]; {
		case f.Path != "":
			// Numbers in a message tend to be lines and counts, which shift.
			f.Key = c.key(strings.Join(strings.FieldsFunc(f.Message, unicode.IsDigit), "#"))
			if c.Format == Lines {
				f.Key += "\x00" + f.Class // two codes may differ in nothing but their numbers
			}
		case merges:
			kept[first].Message += "\n" + f.Message
			continue
		default:
			general[f.Tier] = len(kept)
			f.Line, f.Class, f.Key = 0, "", c.key(string(f.Tier))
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

func readSignal(stdout []byte, at site) (findings []check.Finding, err error) {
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
		// A signal may be about a file that is missing. One about a file elsewhere is about the repository as a whole.
		message := cmp.Or(f.Message, general)
		name, inside := at.relative(at.dir, f.Path)
		if !inside {
			name, message = "", f.Path+": "+message
		}
		findings = append(findings, check.Finding{Signal: signal, Path: name, Line: f.Line, Message: message})
	}
	if len(findings) == 0 {
		findings = []check.Finding{{Signal: signal, Message: general}}
	}
	return findings, nil
}
