package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/sys/fault"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/think/packet"
)

func (s *session) newSessionExport() *cobra.Command {
	var format string
	cmd := s.onSession("export", "Print a session's packet, as DojoPacket 1.0 or Markdown", func(found packet.Session) error {
		text, err := exportPacket(found.Packet, format)
		if err != nil {
			return err
		}
		if strings.EqualFold(format, "json") {
			s.show(found.Packet, func(p *printer) { p.json(found.Packet) })
		} else {
			s.show(map[string]string{"markdown": text}, func(p *printer) { p.block("", plain, text) })
		}
		return nil
	})
	cmd.Example = "  dojo session export 3fa8 --format markdown > thinking.md"
	cmd.Flags().StringVar(&format, "format", "json", "print as `json` or markdown")
	return cmd
}

func exportPacket(p packet.Packet, format string) (string, error) {
	var text strings.Builder
	switch strings.ToLower(format) {
	case "json":
		newPrinter(&text, nil).json(p)
		return text.String(), nil
	case "markdown", "md":
		err := p.Markdown(&text)
		return text.String(), err
	}
	return "", fault.Input("usage", "--format is %q, and must be json or markdown", format)
}

// writePacket exports to a file that does not exist yet, and returns its path.
func (s *session) writePacket(p packet.Packet, format, name string) (string, error) {
	path := s.typedPath(name)
	if _, err := os.Lstat(path); err == nil {
		return "", fault.Input("usage", "%s already exists: give another name", path)
	}
	text, err := exportPacket(p, format)
	if err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, []byte(text), 0o644)
}

// typedPath is like [session.absolute], and also expands "~/", since no shell does that inside a conversation.
func (s *session) typedPath(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(proc.Getenv(s.app.Env, "HOME"), rest)
	}
	return s.absolute(name)
}

func (s *session) newSessionImport() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Make a session of a DojoPacket",
		Long: `Make a session of a DojoPacket 1.0 file, or of standard input if FILE is "-".

The session keeps the packet's id. If a different session already has that id,
both are kept, and the imported one gets a new id.`,
		Args: needsOne("a packet's file"),
		RunE: func(cmd *cobra.Command, args []string) error { return s.sessionImport(cmd.Context(), args[0]) },
	}
}

func (s *session) sessionImport(ctx context.Context, name string) error {
	imported, err := interruptibly(ctx, func() (packet.Packet, error) {
		if name == "-" {
			return packet.Read(s.in)
		}
		file, err := os.Open(s.typedPath(name))
		if err != nil {
			return packet.Packet{}, fault.Input("packet", "cannot read the packet: %w", err)
		}
		defer file.Close()
		return packet.Read(file)
	})
	if err != nil {
		return err
	}
	store, err := s.app.Sessions()
	if err != nil {
		return err
	}
	id, err := store.Add(ctx, packet.Open(imported, nil))
	if err != nil {
		return err
	}
	if id != imported.Session.ID {
		s.warn("a different session has the id " + imported.Session.ID + ", so this one has a new id")
	}
	s.show(sessionRef{id}, func(p *printer) {
		p.linef("Imported %s: %s", id, firstLine(imported.Session.Title))
		p.next("dojo think --session " + shellWord(id))
	})
	return nil
}
