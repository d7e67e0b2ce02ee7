package capability

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
)

// These types hold the parts of SARIF 2.1.0 that dojo reads.
type (
	sarifRun struct {
		Tool struct {
			Driver struct{ Rules []sarifRule }
		}
		Invocations        []sarifInvocation
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		Results            []sarifResult
	}
	sarifInvocation struct {
		ExecutionSuccessful *bool
		WorkingDirectory    sarifArtifact
		// A notification has a level, a message and locations, as a result does.
		ToolExecutionNotifications, ToolConfigurationNotifications []sarifResult
	}
	sarifRule struct {
		ID             string
		MessageStrings map[string]struct{ Text string }
	}
	sarifArtifact struct {
		URI, URIBaseID string
		Index          *int
	}
	sarifResult struct {
		RuleID, Kind, Level, BaselineState string
		RuleIndex                          *int
		Message                            struct {
			Text, ID  string
			Arguments []string
		}
		Suppressions []struct{ Status string }
		Locations    []struct {
			PhysicalLocation struct {
				ArtifactLocation sarifArtifact
				Region           struct{ StartLine int }
			}
		}
	}
)

func readSARIF(stdout []byte) (problems []problem, err error) {
	var log struct{ Runs []sarifRun }
	// Some tools follow the log with a summary for people, so only the first value is read.
	if err := json.NewDecoder(bytes.NewReader(stdout)).Decode(&log); err != nil {
		return nil, err
	}
	if log.Runs == nil {
		return nil, errors.New("it has no runs")
	}
	for _, run := range log.Runs {
		failures, err := run.failures()
		if err != nil {
			return nil, err
		}
		problems = append(problems, failures...)
		for _, result := range run.Results {
			if result.isOpen() {
				problems = append(problems, run.problem(result))
			}
		}
	}
	return problems, nil
}

// failures returns a problem for each file that the tool says it could not check. It is an error if it failed in any other way.
func (run sarifRun) failures() (problems []problem, _ error) {
	for _, invocation := range run.Invocations {
		for _, note := range slices.Concat(invocation.ToolExecutionNotifications, invocation.ToolConfigurationNotifications) {
			if note.Level != "error" {
				continue
			}
			p := run.problem(note)
			if p.Path == "" {
				return nil, fmt.Errorf("it says that the tool failed: %s", p)
			}
			p.unparsed = true
			problems = append(problems, p)
		}
		// Some tools call a run unsuccessful merely for having findings.
		if ok := invocation.ExecutionSuccessful; ok != nil && !*ok && len(run.Results)+len(problems) == 0 {
			return nil, errors.New("it says that the tool did not finish")
		}
	}
	return problems, nil
}

func (run sarifRun) problem(r sarifResult) (p problem) {
	p.Code, p.Message = run.message(r)
	if len(r.Locations) > 0 {
		at := r.Locations[0].PhysicalLocation
		p.Path, p.Line = run.path(at.ArtifactLocation), at.Region.StartLine
	}
	if len(run.Invocations) > 0 {
		p.from = run.path(run.Invocations[0].WorkingDirectory)
	}
	return p
}

// isOpen reports whether a result is a failure that is still present and is not suppressed.
func (r sarifResult) isOpen() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool {
		return s.Status == "" || s.Status == "accepted"
	})
	return cmp.Or(r.Kind, "fail") == "fail" && r.BaselineState != "absent" && !suppressed
}

func (run sarifRun) message(r sarifResult) (code, text string) {
	rules := run.Tool.Driver.Rules
	at := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == r.RuleID })
	if r.RuleIndex != nil {
		at = *r.RuleIndex
	}
	var rule sarifRule
	if at >= 0 && at < len(rules) {
		rule = rules[at]
	}
	text = cmp.Or(r.Message.Text, rule.MessageStrings[r.Message.ID].Text)
	for i, argument := range r.Message.Arguments {
		text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", i), argument)
	}
	return cmp.Or(r.RuleID, rule.ID), text
}

// path resolves an artifact's URI through its bases. It stays relative if the log does not define one of them.
func (run sarifRun) path(a sarifArtifact) string {
	if a.URI == "" && a.Index != nil && *a.Index >= 0 && *a.Index < len(run.Artifacts) {
		a = run.Artifacts[*a.Index].Location
	}
	var name string
	for range len(run.OriginalURIBaseIDs) + 1 {
		part := a.URI
		if rest, ok := strings.CutPrefix(part, "file:"); ok {
			part = path.Clean("/" + strings.TrimPrefix(rest, "//localhost"))
		}
		// Tools also write plain paths, in which a % is only a %.
		if decoded, err := url.PathUnescape(part); err == nil {
			part = decoded
		}
		name = path.Join(part, name)
		if path.IsAbs(name) {
			break
		}
		a = run.OriginalURIBaseIDs[a.URIBaseID]
	}
	return name
}
