package secret

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// readStructured returns the settings in a JSON, YAML or TOML file. ok is false for any other, and for one with a mistake.
func readStructured(name, text string) (settings []setting, ok bool) {
	var document any
	var err error
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		document, err = yamlDocuments(text)
	case ".toml":
		err = toml.Unmarshal([]byte(text), &document)
	default:
		if !json.Valid([]byte(text)) {
			return nil, false
		}
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&document)
	}
	return leaves(stem(name), document), err == nil
}

func yamlDocuments(text string) (documents []any, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}

// leaves returns the strings and whole numbers in a document, each under its nearest key.
func leaves(name string, node any) (settings []setting) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			settings = append(settings, leaves(key, child)...)
		}
	case map[any]any:
		for key, child := range node {
			settings = append(settings, leaves(fmt.Sprint(key), child)...)
		}
	case []any:
		for _, child := range node {
			settings = append(settings, leaves(name, child)...)
		}
	case string, json.Number, int, int64, uint64:
		settings = append(settings, setting{name, fmt.Sprint(node)})
	}
	return settings
}
