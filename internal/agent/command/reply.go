package command

import (
	"context"
	"strings"

	"github.com/dojo/dojo/internal/agent"
)

// maxReply bounds the memory that a program which never stops printing can take.
const maxReply = 8 << 20

// LaunchReply implements [agent.Responder], with the whole standard output as
// the answer. dojo cannot take away the tools of a program that it does not know.
func (a adapter) LaunchReply(req agent.Request, rec *agent.Record) (agent.Launch, error) {
	l, err := a.Launch(context.Background(), req, rec)
	var reply strings.Builder
	l.Stdout = func(lines []byte) {
		if reply.Len() < maxReply {
			reply.Write(lines)
			rec.Final = reply.String()
		}
	}
	return l, err
}
