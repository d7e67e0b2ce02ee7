package acp

import (
	"encoding/json"
	"strconv"

	protocol "github.com/coder/acp-go-sdk"

	"github.com/dojo/dojo/internal/agent"
)

// A message is one line of JSON-RPC, in either direction.
type message struct {
	Version string                 `json:"jsonrpc"`
	ID      json.RawMessage        `json:"id,omitempty"`
	Method  string                 `json:"method,omitempty"`
	Params  json.RawMessage        `json:"params,omitempty"`
	Result  json.RawMessage        `json:"result,omitempty"`
	Error   *protocol.RequestError `json:"error,omitempty"`
}

// A peer is the agent's end of the connection. dojo has one request open at a time.
//
// The SDK's own connection is not used. It reads ahead of its handlers, and hangs up
// once 1024 updates wait or a line passes 10 MB, which a slow database or a large
// edit brings about. [agent.Run] reads a line at a time, and holds the agent back.
type peer struct {
	input *agent.Input
	// requests counts those sent, and answered takes the answer to the last.
	requests int
	answered func(message)
}

// call sends a request. Its answer goes to one of the two functions.
func call[Params, Result any](p *peer, method string, params Params, done func(Result), failed func(*protocol.RequestError)) {
	encoded, err := json.Marshal(params)
	if err != nil {
		failed(protocol.NewInvalidParams(err.Error()))
		return
	}
	p.requests++
	p.answered = func(m message) {
		var result Result
		if m.Error != nil {
			failed(m.Error)
		} else if err := decodeResult(m.Result, &result); err != nil {
			failed(protocol.NewParseError("its answer to " + method + ": " + err.Error()))
		} else {
			done(result)
		}
	}
	p.send(message{ID: json.RawMessage(strconv.Itoa(p.requests)), Method: method, Params: encoded})
}

// decodeResult reads null as an empty object, since an agent may answer session/load with null.
func decodeResult[Result any](raw json.RawMessage, result *Result) error {
	if len(raw) == 0 || string(raw) == "null" {
		raw = json.RawMessage("{}")
	}
	return json.Unmarshal(raw, result)
}

// deliver passes on the answer to the open request, and drops any other.
func (p *peer) deliver(m message) {
	if answered := p.answered; answered != nil && string(m.ID) == strconv.Itoa(p.requests) {
		p.answered = nil
		answered(m)
	}
}

func (p *peer) send(m message) {
	m.Version = "2.0"
	line, _ := json.Marshal(m) // Its parts are JSON already.
	p.input.Send(append(line, '\n'))
}
