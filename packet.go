package dojo

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/dojo/dojo/internal/think/packet"
)

// A Packet is the portable record of a line of thought, and never changes once made.
// Its JSON is DojoPacket 1.0, as `dojo session export` writes and `dojo session import`
// reads it. The zero Packet is a blank one, which gets its id when it is first used.
type Packet struct{ held *packet.Packet }

func (p Packet) value() packet.Packet {
	if p.held == nil {
		return packet.New(time.Now())
	}
	return p.held.Clone()
}

// MarshalJSON implements [json.Marshaler].
func (p Packet) MarshalJSON() ([]byte, error) { return json.Marshal(p.value()) }

// UnmarshalJSON implements [json.Unmarshaler]. It refuses a bad packet with an [ErrInput] that names the field.
func (p *Packet) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	read, err := packet.Read(bytes.NewReader(text))
	if err == nil {
		p.held = &read
	}
	return public(context.Background(), err)
}
