package tamper

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/lang/syntax"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// A setting is one value in a configuration file, under its keys joined by dots. A list gives one for each item.
type setting struct{ key, value string }

func (s setting) String() string { return diff.Clip(s.key + " = " + s.value) }

// line guesses where a setting is written.
func (s setting) line(v version) int {
	key := leaf(s.key)
	for _, words := range [][]string{{key, s.value}, {s.value}, {key}} {
		for _, l := range v.lines {
			if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(l.Text, word) }) {
				return l.Number
			}
		}
	}
	return 1
}

// flatten reads a configuration file in any of the usual formats.
func flatten(name string, v version) (settings []setting) {
	add := func(key, value string) { settings = append(settings, setting{strings.TrimLeft(key, "."), value}) }
	var document map[string]any
	var list []any
	switch ext := path.Ext(name); {
	case syntax.DialectOf(name) != "":
		flattenCode("", v.Root, add)
	case ext == ".xml":
		flattenXML(v.text, add)
	case ext == ".toml" && toml.Unmarshal([]byte(v.text), &document) == nil:
		flattenData("", document, add)
	case ext != ".ini" && ext != ".cfg" && yaml.Unmarshal([]byte(jsonComment.ReplaceAllString(v.text, " ")), &document) == nil:
		flattenData("", document, add)
	case slices.Contains([]string{".json", ".yml", ".yaml"}, ext) && yaml.Unmarshal([]byte(v.text), &list) == nil:
		flattenData(path.Base(name), list, add)
	default:
		flattenINI(path.Base(name), v.text, add)
	}
	return settings
}

// jsonComment matches what tsconfig.json may hold and YAML, which reads plain JSON, may not.
var jsonComment = lazy.New(`(?m)(?:^|\s)//.*$|(?:^|\s)/\*\s(?s:.*?)\*/|\t`)

func flattenData(key string, data any, add func(key, value string)) {
	switch data := data.(type) {
	case map[string]any:
		// Only a file's first remark is kept, so the order has to be the same each time.
		for _, inner := range slices.Sorted(maps.Keys(data)) {
			flattenData(key+"."+inner, data[inner], add)
		}
	case []any:
		for _, item := range data {
			flattenData(key, item, add)
		}
	default:
		add(key, fmt.Sprint(data))
	}
}

func flattenCode(key string, n *syntax.Node, add func(key, value string)) {
	switch {
	case n.Is(syntax.Import):
	case n.Is(syntax.Pair):
		flattenCode(key+"."+n.Kids[0].Text, n.Kids[1], add)
	case n.Is(syntax.Call, "") && strings.Contains(n.Dotted(), "Ignores"):
		flattenCode(key+".ignores", &syntax.Node{Kids: n.Kids[1:]}, add)
	case len(n.Kids) == 0 && key != "" && !n.Is(syntax.List):
		add(key, n.Text)
	default:
		for _, kid := range n.Kids {
			flattenCode(key, kid, add)
		}
	}
}

var xmlTag = lazy.New(`(?s)<!--.*?-->|<(/?)([\w.:-]+)[^>]*?(/?)>([^<]*)`)

// flattenXML puts a Maven plugin's settings under its name.
func flattenXML(text string, add func(key, value string)) {
	keys := []string{""}
	for _, tag := range xmlTag.FindAllStringSubmatch(text, -1) {
		closes, name, isEmpty, value := tag[1] == "/", tag[2], tag[3] == "/", strings.TrimSpace(tag[4])
		last := len(keys) - 1
		switch {
		case name == "" || isEmpty:
		case closes:
			keys = keys[:max(last, 1)]
		default:
			if name == "artifactId" && keys[last] == "plugin" {
				keys[last] = value
			}
			keys = append(keys, name)
			if value != "" {
				add(strings.Join(keys, "."), value)
			}
		}
	}
}

var iniSetting = lazy.New(`^([\w.-]+)\s*[=:](.*)`)

// flattenINI takes each line of a file that has no keys, such as an ignore file, for a value of its name.
func flattenINI(section, text string, add func(key, value string)) {
	key := section
	for l := range strings.Lines(text) {
		l, _, _ = strings.Cut(l, "#")
		if header, ok := strings.CutPrefix(l, "["); ok {
			section = strings.Trim(header, "] \r\n")
			continue
		}
		if match := iniSetting.FindStringSubmatch(l); match != nil {
			key, l = section+"."+match[1], match[2]
		}
		for value := range strings.FieldsSeq(strings.ReplaceAll(l, ",", " ")) {
			add(key, value)
		}
	}
}
