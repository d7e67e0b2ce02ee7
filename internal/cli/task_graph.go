package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/dojo/dojo/internal/work/task"
)

func (s *session) newTaskGraph() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "graph [ID...]",
		Short: "Print tasks, actors, targets and moments as a graph",
		Long:  "Print the graph of some tasks, or of all, as a Mermaid flowchart or as JSON.",
		RunE: func(cmd *cobra.Command, ids []string) error {
			if err := s.format(format, "mermaid"); err != nil {
				return err
			}
			_, store, err := s.tasks(cmd.Context())
			if err != nil {
				return err
			}
			graph, err := store.Graph(cmd.Context(), ids...)
			if err == nil {
				s.show(graph, func(p *printer) { p.mermaid(graph) })
			}
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "mermaid", "output `FORMAT`: mermaid or json")
	return cmd
}

func (p *printer) mermaid(graph task.Graph) {
	p.linef("flowchart LR")
	numbers := map[string]int{}
	for i, node := range graph.Nodes {
		label := node.Label
		if node.Kind == "task" {
			label = strings.TrimPrefix(node.ID, "task:") + " " + firstLine(label)
		}
		if node.Status != "" {
			label += " (" + node.Status + ")"
		}
		numbers[node.ID] = i
		p.linef(`  n%d["%s"]`, i, mermaidText(label))
	}
	for _, link := range graph.Links {
		p.linef("  n%d -->|%s| n%d", numbers[link.From], link.Type, numbers[link.To])
	}
}

// mermaidText writes as entity codes the characters that Mermaid or HTML would act on.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-_/()'", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
