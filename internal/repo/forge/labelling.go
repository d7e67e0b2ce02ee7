package forge

import (
	"context"
	"slices"
	"strings"
	"time"
)

// An issueEvent is something that happened to an issue.
type issueEvent struct {
	login string
	at    time.Time
	// label is the one that it added, if any.
	label    string
	retitled bool
}

// A Labelling is the last time that an issue was given some label.
type Labelling struct {
	// By is "" if the forge does not say.
	By string

	at    time.Time
	since []issueEvent
}

// Labelling returns how an issue came by a label.
func (f *Forge) Labelling(ctx context.Context, issue int, label string) (Labelling, error) {
	events, err := f.dialect.events(ctx, f, issue)
	for i, e := range slices.Backward(events) {
		if strings.EqualFold(e.label, label) {
			return Labelling{By: e.login, at: e.at, since: events[i:]}, err
		}
	}
	return Labelling{}, err
}

// RewrittenSince reports whether an issue's text was edited after a labelling, or its author changed its title.
func (f *Forge) RewrittenSince(ctx context.Context, issue Issue, l Labelling) (bool, error) {
	if slices.ContainsFunc(l.since, func(e issueEvent) bool { return e.retitled && e.login == issue.User.Login }) {
		return true, nil
	}
	if l.at.IsZero() || !issue.Updated.After(l.at) {
		return false, nil
	}
	edited, err := f.dialect.lastEdit(ctx, f, issue, l.since)
	return edited.After(l.at), err
}
