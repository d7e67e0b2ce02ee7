package setup

import (
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/script"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/config"
)

// Programs lists those that the verify commands need on the PATH. Scripts are
// not followed, since they mostly call what the setup commands install.
func Programs(verify config.Verify, toolchains toolchain.Set) (programs []string) {
	for _, command := range slices.Concat(verify.Setup, verify.Commands, verify.DocsCommands) {
		for _, call := range script.Parse(".", command).Calls {
			if call.Builtin() {
				continue
			}
			if call.Words[0] == "." || call.Words[0] == "source" {
				break // the rest may come from an environment that this activates
			}
			for _, program := range append(toolchains.Needs(call.Program()), call.Words[0]) {
				if !strings.ContainsAny(program, "/$`") && !slices.Contains(programs, program) {
					programs = append(programs, program)
				}
			}
		}
	}
	return programs
}
