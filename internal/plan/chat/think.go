package chat

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// A turn is what follows /dojo think.
type turn struct {
	think.Request
	session string
	afresh  bool
}

func parseTurn(text string) (t turn, err error) {
	message, given := options(text, "new", "mode", "session", "challenge", "stake", "perspective", "decide", "because")
	// The message may also follow a flag that takes one word, or none.
	parts := append([]string{message}, given["new"]...)
	word := func(name string) string {
		value, rest := firstWord(given.text(name))
		if parts = append(parts, rest); given[name] != nil && value == "" {
			err = fault.Input("usage", "--%s needs a value: `/dojo help` shows how", name)
		}
		return value
	}
	t.Mode, t.session, t.afresh = packet.Mode(word("mode")), word("session"), given["new"] != nil
	if number := word("challenge"); number != "" {
		if t.Challenge, _ = strconv.Atoi(number); t.Challenge < 1 {
			err = fault.Input("usage", "--challenge takes the number of an assumption, and %.40q is none", number)
		}
	}
	t.Message = unquote(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
	t.Stake, t.Perspectives, t.Decision, t.Because = given.text("stake"), given["perspective"], given.text("decide"), given.text("because")
	for name, values := range given {
		if len(values) > 1 && name != "perspective" {
			return t, fault.Input("usage", "--%s can be given only once in a message", name)
		}
	}
	switch {
	case err != nil:
	case t.afresh && t.session != "":
		err = fault.Input("usage", "give either --new or --session")
	case t.Message == "" && t.Mode == "" && !t.HasNotes():
		err = fault.Input("usage", "say what is on your mind, as in `/dojo think should we split the service`")
	}
	return t, err
}

func (r Router) think(ctx context.Context, text string) (Reply, error) {
	t, err := parseTurn(text)
	if err != nil {
		return Reply{}, err
	}
	thread, err := r.thread(t)
	if err != nil {
		return Reply{}, err
	}
	thought, failure := thread.Say(ctx, t.Request)
	if thought.Detail == nil {
		return Reply{}, failure
	}
	reply, err := render("think", page{Thought: thought})
	return reply, errors.Join(failure, err)
}

// thread opens the session of a turn. The ids of one conversation's sessions begin alike, so nothing else has to remember them.
func (r Router) thread(t turn) (*think.Thread, error) {
	prefix := fmt.Sprintf("%.4x-", sha256.Sum256([]byte(r.Conversation)))
	if t.session == "" && !t.afresh {
		sessions, err := r.Partner.Store.List(func(err error) { r.Projects.Warn(err.Error()) })
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(sessions, func(s packet.Session) bool { return strings.HasPrefix(s.Packet.Session.ID, prefix) }); i >= 0 {
			t.session = sessions[i].Packet.Session.ID
		}
	}
	thread, err := r.Partner.Open(t.session, true)
	if err == nil && t.session == "" {
		thread.Session.Packet.Session.ID = prefix + thread.Session.Packet.Session.ID
	}
	return thread, err
}
