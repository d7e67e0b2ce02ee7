package markdown

import (
	"bytes"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/plaintext"
)

// Front is the front matter that decides where a generator publishes a page.
type Front struct {
	// Present is true even if the front matter is empty or malformed.
	Present bool `yaml:"-" toml:"-"`

	Title, Layout            string
	ID, Slug, URL, Permalink string
	Aliases                  List
	RedirectFrom             List `yaml:"redirect_from"`
}

// A List is a YAML value that may be written as one string or as several.
type List []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *List) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = List{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

var frontStart = lazy.New(`^(?:---|\+\+\+)[ \t]*\r?\n`)

// FrontMatter reads a document's front matter, and returns the offset of its body, past any byte order mark.
func FrontMatter(src []byte) (Front, int) {
	textStart := plaintext.Start(src)
	opener := frontStart.Find(src[textStart:])
	if opener == nil {
		return Front{}, textStart
	}
	start := textStart + len(opener)
	end := start
	for line := range bytes.Lines(src[start:]) {
		if !bytes.Equal(bytes.TrimRight(line, " \t\r\n"), opener[:3]) {
			end += len(line)
			continue
		}
		unmarshal := yaml.Unmarshal
		if opener[0] == '+' {
			unmarshal = toml.Unmarshal
		}
		front := Front{Present: true}
		_ = unmarshal(src[start:end], &front) // a field of another shape stays empty
		return front, end + len(line)
	}
	return Front{}, textStart
}
