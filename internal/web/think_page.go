package web

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// thinking serves the Think page and its forms.
type thinking struct {
	server *Server
	// answering has a key of type turnKey for each reply that is being written.
	answering sync.Map
}

type turnKey struct {
	session string
	turn    int
}

type thinkView struct {
	frame
	List  sessionList
	Modes []think.ModeGuide
	// Session is nil for a conversation that has yet to begin. Link is the address that its turns go to.
	Session *packet.Session
	Link    string
	Turns   []turnView
	// Offer is a decision that the last message announced. Only the person records it.
	Offer *think.Stated
	// Typed is a form that was refused, and Problem says why.
	Typed   url.Values
	Problem string
}

type turnView struct {
	packet.Turn
	Answering bool
}

// InNotes reports whether the form that was refused is the packet's.
func (v *thinkView) InNotes() bool { return v.Problem != "" && v.Typed.Has("stake") }

func (t *thinking) page(c *call) (view, error) { return t.load(c) }

// load returns the page's view. With an error, it still returns that of a new session, for a form to be shown on.
func (t *thinking) load(c *call) (v *thinkView, err error) {
	v = &thinkView{frame: frame{Title: "Think", Section: "think", template: "think"}, Modes: think.Guide(), Link: "/think"}
	v.List, err = listSessions(c)
	if err != nil || c.PathValue("id") == "" {
		return v, err
	}
	s, err := c.session()
	if err != nil {
		return v, err
	}
	v.Session = &s
	v.Title = first(s.Packet.Session.Title)
	v.Link = sessionLink(s.Packet.Session.ID)
	v.Source = strings.TrimSuffix(v.Link+"?"+c.query.Encode(), "?")
	for i, turn := range s.Turns {
		_, answering := t.answering.Load(turnKey{s.Packet.Session.ID, i})
		v.Turns = append(v.Turns, turnView{turn, answering})
	}
	if last := len(s.Turns) - 1; last >= 0 && s.Turns[last].Reply != "" {
		v.Offer = think.Unrecorded(s.Packet, s.Turns[last].Message)
	}
	return v, nil
}

// form acts on a form, which yields a session's id. If that fails, the page comes back with what was typed, and the cause.
func (t *thinking) form(act func(*call, url.Values) (string, error)) responder {
	return func(w http.ResponseWriter, c *call) error {
		var typed url.Values
		err := form(func(c *call, values url.Values) (string, error) {
			typed = values
			id, err := act(c, values)
			return sessionLink(id) + "#latest", err
		})(w, c)
		if err == nil {
			t.server.changes.notify()
			return nil
		}
		if wantsJSON(c.Request) {
			return err // the page's script shows it
		}
		v, _ := t.load(c) // the form's own error is the one to tell
		status, cause := describe(err)
		v.Typed, v.Problem = typed, cause.Message
		return t.server.render(w, c, status, v)
	}
}

func (t *thinking) say(c *call, values url.Values) (string, error) {
	req := think.Request{Message: values.Get("message"), Mode: packet.Mode(values.Get("mode"))}
	if req.Empty() {
		return "", errNoMessage()
	}
	return t.reply(c, func(thread *think.Thread) (int, error) { return thread.Receive(c.Context(), req) })
}

// askAgain gets the reply to a message that was left without one.
func (t *thinking) askAgain(c *call, values url.Values) (string, error) {
	return t.reply(c, func(thread *think.Thread) (int, error) {
		turn, err := strconv.Atoi(values.Get("turn"))
		if err != nil {
			turn = -1
		}
		return turn, thread.Unanswered(turn)
	})
}

// reply has the turn that pick returns answered in the background, so that leaving the page does not end the reply.
func (t *thinking) reply(c *call, pick func(*think.Thread) (int, error)) (string, error) {
	s := t.server
	partner, err := c.app.Partner(c.Context(), s.agent, nil)
	if err != nil {
		return "", err
	}
	thread, err := partner.Open(c.PathValue("id"), true)
	if err != nil {
		return "", err
	}
	turn, err := pick(thread)
	if err != nil {
		return "", err
	}
	key := turnKey{thread.Session.Packet.Session.ID, turn}
	if _, begun := t.answering.LoadOrStore(key, true); !begun {
		s.background(func(ctx context.Context) {
			defer s.changes.notify()
			defer t.answering.Delete(key)
			if err := t.answer(ctx, key); err != nil && ctx.Err() == nil {
				s.warn(err.Error())
			}
		})
	}
	return key.session, nil
}

// answer has an app of its own, since the request's is closed by now.
func (t *thinking) answer(ctx context.Context, key turnKey) error {
	ctx, cancel := context.WithTimeout(ctx, slow)
	defer cancel()
	a := t.server.open(t.server.warn)
	defer t.server.close(ctx, a)
	partner, err := a.Partner(ctx, t.server.agent, nil)
	if err != nil {
		return err
	}
	thread, err := partner.Open(key.session, true)
	if err == nil {
		_, err = thread.Answer(ctx, key.turn)
	}
	return err
}

func (t *thinking) note(c *call, values url.Values) (string, error) {
	challenge, _ := strconv.Atoi(values.Get("challenge")) // with none, it is 0
	session, err := t.server.note(c, notes{
		Stake:        values.Get("stake"),
		Perspectives: values["perspective"],
		Decision:     values.Get("decision"),
		Because:      values.Get("because"),
		Challenge:    challenge,
	})
	return session.Packet.Session.ID, err
}
