package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is what the Go toolchain stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}

func (s *session) newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print dojo's version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			s.show(map[string]string{"version": version()}, func(p *printer) { p.linef("dojo %s", version()) })
		},
	}
}
