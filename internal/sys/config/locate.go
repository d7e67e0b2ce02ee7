package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// A setting is a heading or a key as a file has it. The decoder keeps no positions.
type setting struct {
	key   []string
	value string
	line  int
}

// settings lists what a text sets, as far as it can be parsed.
func settings(text []byte) (all []setting) {
	var visit func(n *unstable.Node, key []string) []string
	visit = func(n *unstable.Node, key []string) []string {
		if n.Kind == unstable.Array || n.Kind == unstable.InlineTable {
			for children := n.Children(); children.Next(); {
				visit(children.Node(), key)
			}
		}
		if n.Kind != unstable.KeyValue && n.Kind != unstable.Table && n.Kind != unstable.ArrayTable {
			return key
		}
		s := setting{key: slices.Clone(key)}
		for parts := n.Key(); parts.Next(); {
			s.key = append(s.key, string(parts.Node().Data))
			s.line = plaintext.Line(text, int(parts.Node().Raw.Offset))
		}
		if n.Kind == unstable.KeyValue {
			s.value = string(n.Value().Data)
			defer visit(n.Value(), s.key)
		}
		all = append(all, s)
		return s.key
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset(text); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(n, table)
		} else {
			table = visit(n, nil)
		}
	}
	return all
}

// Where returns "file:line" for the first of the files that sets a dotted key
// or anything under it. If none does, it returns the name of the first.
func Where(key string, files ...File) string {
	for _, f := range files {
		text, _ := plaintext.Read(bytes.NewReader(f.Content), MaxFileSize) // what cannot be read sets nothing
		for _, s := range settings(text) {
			if strings.HasPrefix(strings.ToLower(strings.Join(s.key, "."))+".", strings.ToLower(key)+".") {
				return fmt.Sprintf("%s:%d", f.Name, s.line)
			}
		}
	}
	return files[0].Name
}
