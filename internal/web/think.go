package web

import (
	"bytes"
	"encoding/json"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

// notes are a person's own additions to a packet.
type notes struct {
	Stake        string   `json:"stake"`
	Perspectives []string `json:"perspectives"`
	Decision     string   `json:"decision"`
	Because      string   `json:"because"`
	Challenge    int      `json:"challenge"`
}

// A question is one turn: in a stored session, or on a packet and a history that the caller keeps.
type question struct {
	Message   string      `json:"message"`
	SessionID string      `json:"session_id"`
	Mode      packet.Mode `json:"mode"`
	notes

	Packet  json.RawMessage `json:"packet"`
	History json.RawMessage `json:"conversation_history"`
}

func given(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// query takes a turn. If every model fails, the reply is the worksheet, and its warnings say why.
func (s *Server) query(c *call) (reply think.Reply, err error) {
	q, err := decode[question](c)
	if err != nil {
		return reply, err
	}
	req := think.Request{Message: q.Message, Mode: q.Mode, Notes: think.Notes(q.notes)}
	switch {
	case given(q.Packet) && q.SessionID != "":
		return reply, fault.Input("usage", "give either session_id or packet, not both")
	case given(q.History) && !given(q.Packet):
		return reply, fault.Input("usage", "conversation_history needs the packet that it belongs to")
	case !given(q.Packet) && req.Empty():
		return reply, errNoMessage()
	}
	partner, err := c.app.Partner(c.Context(), s.agent, nil)
	if err != nil {
		return reply, err
	}
	if given(q.Packet) {
		reply, err = queryPacket(c, partner, q, req)
	} else {
		var thread *think.Thread
		thread, err = partner.Open(q.SessionID, true)
		if err == nil {
			reply, err = thread.Say(c.Context(), req)
		}
	}
	if err != nil && reply.Detail != nil {
		reply.Warnings = []string{err.Error()}
		err = nil
	}
	return reply, err
}

func errNoMessage() error {
	return fault.Input("usage", "there is no message: say what is on your mind")
}

// queryPacket takes a turn on a packet that the caller keeps, and stores nothing.
func queryPacket(c *call, partner think.Partner, q question, req think.Request) (think.Reply, error) {
	bare, err := packet.Read(bytes.NewReader(q.Packet))
	if err != nil {
		return think.Reply{}, err
	}
	var history []packet.Message
	if given(q.History) && json.Unmarshal(q.History, &history) != nil {
		return think.Reply{}, fault.Input("usage", `conversation_history must be a list of {"role", "content"}, both strings`)
	}
	return partner.Query(c.Context(), bare, history, req)
}

func (s *Server) addNotes(c *call) (sessionDetail, error) {
	n, err := decode[notes](c)
	if err != nil {
		return sessionDetail{}, err
	}
	session, err := s.note(c, n)
	if err != nil {
		return sessionDetail{}, err
	}
	return detailOf(c, session)
}

func (s *Server) note(c *call, n notes) (packet.Session, error) {
	if !think.Notes(n).HasNotes() {
		return packet.Session{}, fault.Input("usage",
			"there is nothing to add: give a stake, a perspective, a decision or an assumption to challenge")
	}
	partner, err := c.app.Partner(c.Context(), s.agent, nil)
	if err != nil {
		return packet.Session{}, err
	}
	thread, err := partner.Open(c.PathValue("id"), true)
	if err != nil {
		return packet.Session{}, err
	}
	err = thread.Note(c.Context(), think.Notes(n))
	return thread.Session, err
}

func listModes(*call) (map[string][]think.ModeGuide, error) {
	return map[string][]think.ModeGuide{"modes": think.Guide()}, nil
}
