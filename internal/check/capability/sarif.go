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

	"github.com/dojo/dojo/internal/check"
)

// These types hold the parts of SARIF 2.1.0 that dojo reads.
type (
	sarifRun struct {
		Tool struct {
			Driver struct{ Rules []sarifRule }
		}
		Invocations        []struct{ ExecutionSuccessful *bool }
		OriginalURIBaseIDs map[string]sarifArtifact
		Artifacts          []struct{ Location sarifArtifact }
		Results            []sarifResult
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
		RuleID, Kind, BaselineState string
		RuleIndex                   *int
		Message                     struct {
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

func readSARIF(stdout []byte, root string) (findings []check.Finding, err error) {
	var log struct{ Runs []sarifRun }
	// Some tools follow the log with a summary for people, so only the first value is read.
	if err := json.NewDecoder(bytes.NewReader(stdout)).Decode(&log); err != nil {
		return nil, err
	}
	if log.Runs == nil {
		return nil, errors.New("it has no runs")
	}
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			// Some tools call a run unsuccessful merely for having findings.
			if ok := invocation.ExecutionSuccessful; ok != nil && !*ok && len(run.Results) == 0 {
				return nil, errors.New("it says that the tool did not finish")
			}
		}
		for _, result := range run.Results {
			if !result.isOpen() {
				continue
			}
			f := check.Finding{Message: run.message(result)}
			if len(result.Locations) > 0 {
				at := result.Locations[0].PhysicalLocation
				f.Path, f.Line = run.path(at.ArtifactLocation, root), at.Region.StartLine
			}
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// isOpen reports whether a result is a failure that is still present and is not suppressed.
func (r sarifResult) isOpen() bool {
	suppressed := slices.ContainsFunc(r.Suppressions, func(s struct{ Status string }) bool {
		return s.Status == "" || s.Status == "accepted"
	})
	return cmp.Or(r.Kind, "fail") == "fail" && r.BaselineState != "absent" && !suppressed
}

func (run sarifRun) message(r sarifResult) string {
	rules := run.Tool.Driver.Rules
	at := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == r.RuleID })
	if r.RuleIndex != nil {
		at = *r.RuleIndex
	}
	var rule sarifRule
	if at >= 0 && at < len(rules) {
		rule = rules[at]
	}
	text := cmp.Or(r.Message.Text, rule.MessageStrings[r.Message.ID].Text)
	for i, argument := range r.Message.Arguments {
		text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", i), argument)
	}
	return strings.Trim(cmp.Or(r.RuleID, rule.ID)+": "+text, ": ")
}

// path resolves an artifact's URI through its bases. A base that the log does not define is the root.
func (run sarifRun) path(a sarifArtifact, root string) string {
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
	return strings.TrimPrefix(name, root+"/")
}
