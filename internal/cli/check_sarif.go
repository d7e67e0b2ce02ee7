package cli

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/check"
	"github.com/dojo/dojo/internal/sys/display"
)

// The parts of SARIF 2.1.0 that dojo writes.
type (
	sarifLog struct {
		Schema  string      `json:"$schema"`
		Version string      `json:"version"`
		Runs    [1]sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations [1]sarifInvocation `json:"invocations"`
		Results     []sarifResult      `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   map[string]string `json:"properties"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

// mostSARIFResults is GitHub's limit, past which it refuses the whole upload.
const mostSARIFResults = 25_000

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

func sarifOf(report check.Report, rules []check.Rule) sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriverOf(rules)
	run.Invocations[0] = sarifInvocation{Successful: true, Notifications: sarifNotificationsOf(report)}
	for _, g := range check.Rank(report.Findings) {
		room := mostSARIFResults - len(run.Results)
		for _, f := range g.Findings[:min(len(g.Findings), room)] {
			run.Results = append(run.Results, sarifResultOf(f, rules))
		}
	}
	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: [1]sarifRun{run}}
}

func sarifDriverOf(rules []check.Rule) sarifDriver {
	driver := sarifDriver{Name: "dojo", Version: version(), Rules: []sarifRule{}}
	for _, rule := range rules {
		opening, _, _ := strings.Cut(rule.Doc, "\n\n")
		short := sarifLiteral(strings.Join(strings.Fields(opening), " "))
		driver.Rules = append(driver.Rules, sarifRule{ID: rule.Type, Short: short, Full: short, Help: sarifLiteral(rule.Doc)})
	}
	return driver
}

// sarifNotificationsOf says what the log leaves out.
func sarifNotificationsOf(report check.Report) (all []sarifNotification) {
	for _, s := range report.Skipped {
		all = append(all, sarifNotification{"note", sarifLiteral("Skipped by " + s.Check + ": " + s.Reason)})
	}
	if over := len(report.Findings) - mostSARIFResults; over > 0 {
		text := fmt.Sprintf("Only the %d findings of highest rank are here. %d more are left out.", mostSARIFResults, over)
		all = append(all, sarifNotification{"warning", sarifLiteral(text)})
	}
	return all
}

func sarifResultOf(f check.Finding, rules []check.Rule) sarifResult {
	levels := map[check.Tier]string{check.Defect: "error", check.Question: "warning", check.Advice: "note"}
	result := sarifResult{
		RuleID:       f.Type,
		RuleIndex:    slices.IndexFunc(rules, func(rule check.Rule) bool { return rule.Type == f.Type }),
		Level:        levels[f.Tier],
		Message:      sarifLiteral(messageWithFix(f)),
		Fingerprints: map[string]string{"dojo/v1": f.ID},
		Properties:   map[string]string{"tier": string(f.Tier), "signal": string(f.Signal)},
	}
	at := &result.Locations[0].Physical
	at.Artifact.URI = (&url.URL{Path: f.Path}).String()
	at.Artifact.Base = "%SRCROOT%"
	at.Region.StartLine = max(f.Line, 1)
	return result
}

// sarifEscapes is for messages, in which brackets make a link and braces a placeholder.
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifLiteral(text string) sarifText { return sarifText{sarifEscapes.Replace(display.Drop(text))} }
