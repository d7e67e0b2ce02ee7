package cli

import (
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

func sarifOf(report check.Report, rules []check.Rule) sarifLog {
	// In a message, brackets make a link and braces a placeholder.
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	literal := func(text string) sarifText { return sarifText{escape.Replace(display.Drop(text))} }
	levels := map[check.Tier]string{check.Defect: "error", check.Question: "warning", check.Advice: "note"}

	run := sarifRun{Invocations: [1]sarifInvocation{{Successful: true}}, Results: []sarifResult{}}
	driver := sarifDriver{Name: "dojo", Version: version(), Rules: []sarifRule{}}
	for _, rule := range rules {
		opening, _, _ := strings.Cut(rule.Doc, "\n\n")
		short := literal(strings.Join(strings.Fields(opening), " "))
		driver.Rules = append(driver.Rules, sarifRule{rule.Type, short, short, literal(rule.Doc)})
	}
	run.Tool.Driver = driver
	for _, s := range report.Skipped {
		note := sarifNotification{"note", literal("Skipped by " + s.Check + ": " + s.Reason)}
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, note)
	}
	for _, g := range check.Rank(report.Findings) {
		for _, f := range g.Findings {
			if f.Fix != nil {
				f.Message += "\nfix: " + f.Fix.Description
			}
			result := sarifResult{
				RuleID: f.Type, RuleIndex: slices.IndexFunc(rules, func(rule check.Rule) bool { return rule.Type == f.Type }),
				Level: levels[f.Tier], Message: literal(f.Message),
				Fingerprints: map[string]string{"dojo/v1": f.ID},
				Properties:   map[string]string{"tier": string(f.Tier), "signal": string(f.Signal)},
			}
			at := &result.Locations[0].Physical
			at.Artifact.URI = (&url.URL{Path: f.Path}).String()
			at.Artifact.Base = "%SRCROOT%"
			at.Region.StartLine = max(f.Line, 1)
			run.Results = append(run.Results, result)
		}
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return sarifLog{Schema: schema, Version: "2.1.0", Runs: [1]sarifRun{run}}
}
