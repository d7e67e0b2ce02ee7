// Command manual writes what is generated from the commands' own help. It is a
// program of its own so that the Markdown renderer stays out of dojo.
//
//	go generate ./internal/cli/manual    updates docs/commands.md
//	go run ./internal/cli/manual -man DIR    writes the man pages
package main

//go:generate go run . -reference ../../../docs/commands.md

import (
	"flag"
	"log"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/dojo/dojo/internal/cli"
)

func main() {
	page := flag.String("reference", "", "write the command reference to `FILE`")
	dir := flag.String("man", "", "write the man pages into `DIR`")
	version := flag.String("version", "", "the `VERSION` in their footers")
	flag.Parse()
	var err error
	switch {
	case *page != "":
		err = os.WriteFile(*page, reference(cli.Commands()), 0o644)
	case *dir != "":
		err = manPages(cli.Commands(), *dir, *version)
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func manPages(root *cobra.Command, dir, version string) error {
	for _, cmd := range visible(root) {
		cmd.Long = description(cmd)
		cmd.Use = escape(cmd.Use)
		cmd.DisableAutoGenTag = true
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "dojo " + version, Manual: "dojo manual"}, dir)
}

// visible returns cmd and all that its help lists, in the help's order.
func visible(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	ungrouped := &cobra.Group{ID: ""}
	for _, group := range append(cmd.Groups(), ungrouped) {
		for _, sub := range cmd.Commands() {
			if sub.GroupID == group.ID && sub.IsAvailableCommand() {
				all = append(all, visible(sub)...)
			}
		}
	}
	return all
}
