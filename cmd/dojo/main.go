// Command dojo carries work from a finding to a verified commit.
package main

import (
	"os"

	"github.com/dojo/dojo/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
