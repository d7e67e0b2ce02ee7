package cli

import (
	"context"
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"

	"github.com/dojo/dojo/internal/sys/config"
	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/think"
	"github.com/dojo/dojo/internal/think/packet"
)

//go:embed think_help.txt
var conversationHelp string

// slashCommand matches a command's name and its text. It does not match a message that begins with a path, like /etc/hosts.
var slashCommand = lazy.New(`(?s)^/([\pL?]*)(?:\s+(.*))?$`)

// A conversation is `dojo think` on a terminal.
type conversation struct {
	*session
	thread *think.Thread
	// mode is empty unless the user has forced one.
	mode packet.Mode
	// offer is the last reply, while its stated decision awaits a yes or no.
	offer *think.Reply
	// hinted means that the hint on how to connect a model has been shown.
	hinted bool
}

func (s *session) converse(ctx context.Context, thread *think.Thread, req think.Request) error {
	c := &conversation{session: s, thread: thread, mode: req.Mode}
	if req.HasNotes() {
		if err := thread.Note(ctx, req.Notes); err != nil {
			return err
		}
	}
	if p := thread.Session.Packet; p.Situation != "" {
		s.out.prose("Resuming: ", strong, p.Session.Title)
		s.out.nextMove(p.NextMove)
		s.out.blank()
	}
	s.out.linef("What is on your mind? %s", s.out.paint(quiet, "/help lists the commands, and Ctrl-D leaves."))
	err := c.loop(ctx, newEditor(s.in.(*os.File), s.err.w))
	s.out.blank()
	if thread.Saved() {
		s.out.next("dojo think --session " + shellWord(thread.Session.Packet.Session.ID))
	}
	return err
}

func (c *conversation) loop(ctx context.Context, lines *editor) error {
	for {
		prompt := strings.TrimLeft(string(c.mode)+" › ", " ")
		c.out.blank()
		if c.offer != nil {
			c.out.prose("Decision: ", strong, c.offer.Stated.Text)
			prompt = "Record it? [y/N] "
		}
		line, err := lines.read(ctx, c.err.paint(strong, prompt))
		if err == nil {
			err = c.handle(ctx, line)
		} else if !errors.Is(err, io.EOF) {
			return err
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			c.warn(err.Error())
		}
	}
}

// handle returns [io.EOF] when the user leaves.
func (c *conversation) handle(ctx context.Context, line string) error {
	if offer := c.offer; offer != nil {
		// Anything but a yes or a no is the next message.
		c.offer = nil
		switch strings.ToLower(line) {
		case "y", "yes":
			return c.note(ctx, think.Notes{Decision: offer.Stated.Text, Because: offer.Stated.Rationale}, "Recorded.")
		case "n", "no":
			return nil
		}
	}
	if command := slashCommand.FindStringSubmatch(line); command != nil {
		return c.command(ctx, strings.ToLower(command[1]), command[2])
	}
	if line == "" {
		return nil
	}
	return c.say(ctx, line, c.mode)
}

func (c *conversation) say(ctx context.Context, message string, mode packet.Mode) error {
	c.out.blank()
	stop := c.err.spin("Thinking")
	reply, err := c.thread.Say(ctx, think.Request{Message: message, Mode: mode})
	stop()
	if reply.Detail == nil {
		return err
	}
	c.warnAll(reply.Warnings)
	if c.hinted {
		reply.Hint = ""
	}
	c.out.reply(reply)
	if err != nil {
		c.out.blank()
	}
	c.hinted = true
	if reply.Stated != nil {
		c.offer = &reply
	}
	return err
}

// tell prints what a command has done.
func (c *conversation) tell(text string) { c.out.prose("", quiet, text) }

// note adds to the packet, and then prints done.
func (c *conversation) note(ctx context.Context, n think.Notes, done string) error {
	if err := c.thread.Note(ctx, n); err != nil {
		return err
	}
	c.tell(done)
	return nil
}

func (c *conversation) command(ctx context.Context, name, text string) error {
	note := func(n think.Notes, done string) error {
		if !n.HasNotes() {
			return fault.Input("usage", "/%s needs its text after it, on the same line", name)
		}
		return c.note(ctx, n, done)
	}
	switch name {
	case "perspective", "p":
		return note(think.Notes{Perspectives: []string{text}}, "Added.")
	case "stake":
		return note(think.Notes{Stake: text}, "The stake is set.")
	case "decide":
		decision := think.Decided(text)
		return note(think.Notes{Decision: decision.Text, Because: decision.Rationale},
			"Recorded. The next reply is a plan, or /implementation gives one now.")
	case "challenge":
		return c.challenge(ctx, text)
	case "mode":
		return c.setMode(text)
	case "mirror", "scout", "gardener", "implementation":
		return c.say(ctx, text, packet.Mode(name))
	case "show":
		c.out.blank()
		c.out.packet(c.thread.Session.Packet)
	case "export":
		return c.export(text)
	case "help", "?", "":
		c.out.block("", plain, conversationHelp)
	case "quit", "exit", "q":
		return io.EOF
	default:
		known := lazy.New(`/\w+`).FindAllString(conversationHelp, -1)
		return fault.Input("usage", "there is no command /%s: did you mean %s?", name, config.Nearest("/"+name, known))
	}
	return nil
}

func (c *conversation) challenge(ctx context.Context, text string) error {
	p := c.thread.Session.Packet
	if len(p.Assumptions) == 0 {
		return fault.Input("usage", "there is no assumption to challenge yet: Mirror's replies find them")
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		c.out.assumptions(p)
		c.tell("Choose one by its number, as in /challenge 1.")
		return nil
	}
	if err := c.thread.Note(ctx, think.Notes{Challenge: n}); err != nil {
		return err
	}
	c.tell("Challenged: " + c.thread.Session.Packet.Assumptions[n-1].Text)
	return nil
}

func (c *conversation) setMode(name string) error {
	if name == "" || strings.EqualFold(name, "auto") {
		c.mode = ""
		c.tell("Your words choose the mode.")
		return nil
	}
	mode, err := packet.ParseMode(name)
	if err != nil {
		return err
	}
	c.mode = mode
	c.tell("Replies are in this mode until /mode auto.")
	return nil
}

func (c *conversation) export(name string) error {
	p := c.thread.Session.Packet
	format := "markdown"
	if strings.EqualFold(name, "json") {
		name = filepath.Base(p.Session.ID) + ".json"
	} else if name == "" || strings.EqualFold(name, format) {
		name = filepath.Base(p.Session.ID) + ".md"
	}
	if strings.EqualFold(filepath.Ext(name), ".json") {
		format = "json"
	}
	path, err := c.writePacket(p, format, name)
	if err != nil {
		return err
	}
	c.tell("Wrote " + path)
	return nil
}
