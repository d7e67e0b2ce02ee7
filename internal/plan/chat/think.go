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

func parseTurn(text string) (turn, error) {
	message, given := parseFlags(text, "new", "mode", "session", "challenge", "stake", "perspective", "decide", "because")
	for name, values := range given {
		if len(values) > 1 && name != "perspective" {
			return turn{}, fault.Input("usage", "--%s can be given only once in a message", name)
		}
	}

	// The message may also follow a flag that takes one word, or none.
	parts := append([]string{message}, given["new"]...)
	words := map[string]string{}
	for _, name := range []string{"mode", "session", "challenge"} {
		word, rest := firstWord(given.text(name))
		if given[name] != nil && word == "" {
			return turn{}, fault.Input("usage", "--%s needs a value: `/dojo help` shows how", name)
		}
		words[name] = word
		parts = append(parts, rest)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })

	t := turn{session: words["session"], afresh: given["new"] != nil}
	t.Message = unquote(strings.Join(parts, " "))
	t.Mode = packet.Mode(words["mode"])
	t.Notes = think.Notes{
		Stake: given.text("stake"), Perspectives: given["perspective"], Decision: given.text("decide"), Because: given.text("because"),
	}
	if number := words["challenge"]; number != "" {
		t.Challenge, _ = strconv.Atoi(number) // what is no number gives 0
		if t.Challenge < 1 {
			return turn{}, fault.Input("usage", "--challenge takes the number of an assumption, and %.40q is none", number)
		}
	}
	switch {
	case t.afresh && t.session != "":
		return turn{}, fault.Input("usage", "give either --new or --session")
	case t.Empty():
		return turn{}, fault.Input("usage", "say what is on your mind, as in `/dojo think should we split the service`")
	}
	return t, nil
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
		ours := func(s packet.Session) bool { return strings.HasPrefix(s.Packet.Session.ID, prefix) }
		if i := slices.IndexFunc(sessions, ours); i >= 0 {
			t.session = sessions[i].Packet.Session.ID
		}
	}
	thread, err := r.Partner.Open(t.session, true)
	if err == nil && t.session == "" {
		thread.Session.Packet.Session.ID = prefix + thread.Session.Packet.Session.ID
	}
	return thread, err
}
