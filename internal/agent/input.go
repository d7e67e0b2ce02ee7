package agent

import "io"

// mostUnread is how many messages wait for a CLI. One that is further behind has stopped reading.
const mostUnread = 4096

// An Input is a [Launch.Stdin] that the launch's functions write to while the CLI runs.
// [Run] closes it, if they have not.
type Input struct {
	messages chan []byte
	closed   bool
	// rest is what the reader has yet to take of a message.
	rest []byte
}

// NewInput returns an open input.
func NewInput() *Input { return &Input{messages: make(chan []byte, mostUnread)} }

// Send never waits, so that a CLI which does not read cannot hold up the run's limits.
func (in *Input) Send(message []byte) {
	if !in.closed && len(in.messages) < mostUnread {
		in.messages <- message
	}
}

// End closes the CLI's standard input after what has been sent.
func (in *Input) End() {
	if !in.closed {
		in.closed = true
		close(in.messages)
	}
}

func (in *Input) Read(p []byte) (int, error) {
	if len(in.rest) == 0 {
		var open bool
		in.rest, open = <-in.messages
		if !open {
			return 0, io.EOF
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	return n, nil
}
