package web

import (
	"net/url"

	"github.com/dojo/dojo/internal/think/packet"
)

type sessionEntry struct{ packet.Header }

// Link returns the address of the session's page.
func (e sessionEntry) Link() string { return sessionLink(e.ID) }

// sessionLink escapes the id whole, since an imported one can hold any character.
func sessionLink(id string) string { return "/think/" + url.PathEscape(id) }

type sessionList struct {
	Sessions []sessionEntry `json:"sessions"`
	paging
}

func listSessions(c *call) (list sessionList, err error) {
	store, err := c.app.Sessions()
	if err != nil {
		return list, err
	}
	all, err := store.List(func(err error) { c.app.Warn(err.Error()) })
	if err != nil {
		return list, err
	}
	entries := make([]sessionEntry, len(all))
	for i, s := range all {
		entries[i] = sessionEntry{s.Packet.Session}
	}
	list.Sessions, list.paging, err = paged(c, entries)
	return list, err
}

// A sessionDetail is a packet, with a part of the conversation around it.
type sessionDetail struct {
	Packet packet.Packet `json:"packet"`
	Turns  []packet.Turn `json:"turns"`
	paging
}

func detailOf(c *call, s packet.Session) (d sessionDetail, err error) {
	d.Packet = s.Packet
	d.Turns, d.paging, err = paged(c, s.Turns)
	return d, err
}

func (c *call) session() (packet.Session, error) {
	store, err := c.app.Sessions()
	if err != nil {
		return packet.Session{}, err
	}
	return store.Get(c.PathValue("id"))
}

func showSession(c *call) (sessionDetail, error) {
	s, err := c.session()
	if err != nil {
		return sessionDetail{}, err
	}
	return detailOf(c, s)
}
