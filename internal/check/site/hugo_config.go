package site

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"github.com/dojo/dojo/internal/sys/plaintext"
)

// hugoConfig is what Hugo's settings say of where pages go. The raw ones have several shapes.
type hugoConfig struct {
	BaseURL, ContentDir, ThemesDir string
	DefaultContentLanguage         string
	DefaultContentLanguageInSubdir bool
	CanonifyURLs                   bool
	Theme, UglyURLs, Permalinks    json.RawMessage
	Taxonomies                     map[string]string
	Languages                      map[string]hugoLanguage
	Module                         struct {
		Mounts  []hugoMount
		Imports []struct {
			Path   string
			Mounts []hugoMount
		}
	}

	// text joins the files of settings, and unread is true if one of them could not be understood.
	text   []byte
	unread bool
}

type hugoLanguage struct {
	BaseURL, ContentDir string
	Permalinks          json.RawMessage
	Taxonomies          map[string]string
}

type hugoMount struct {
	Source, Target, Lang string
	Sites                struct{ Matrix struct{ Languages []string } }
}

// readHugoConfig merges a site's main file of settings with those in config/_default.
func readHugoConfig(c config, root string) hugoConfig {
	files := append([]string{c.path}, c.under(path.Join(root, "config/_default"))...)
	var h hugoConfig
	for _, file := range files {
		content := plaintext.Trim(c.read(file))
		h.text = append(h.text, content...)
		if slices.Contains([]string{".toml", ".yaml", ".yml", ".json"}, path.Ext(file)) && h.merge(file, content) != nil {
			h.unread = true
		}
	}
	return h
}

// merge reads one file. It goes by way of JSON, whose decoder takes keys in any case, as Hugo does.
func (h *hugoConfig) merge(file string, content []byte) error {
	unmarshal := yaml.Unmarshal
	if path.Ext(file) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	var settings map[string]any
	if err := unmarshal(content, &settings); err != nil {
		return err
	}
	// A file such as languages.fr.toml holds the settings under those keys.
	if keys := strings.Split(stem(path.Base(file)), "."); keys[0] != "hugo" && keys[0] != "config" && settings[keys[0]] == nil {
		for _, key := range slices.Backward(keys) {
			settings = map[string]any{key: settings}
		}
	}
	encoded, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, h)
}

// themes lists the names of the site's themes and modules.
func (h hugoConfig) themes() (names []string) {
	var one string
	if json.Unmarshal(h.Theme, &one) == nil {
		names = []string{one}
	} else {
		_ = json.Unmarshal(h.Theme, &names) // there may be none
	}
	for _, module := range h.Module.Imports {
		names = append(names, module.Path)
	}
	return names
}

// patterns returns the permalinks of ordinary pages by section. Unless ok, there are others that dojo does not follow.
func (h hugoConfig) patterns() (bySection map[string]string, ok bool) {
	for _, language := range h.Languages {
		if language.Permalinks != nil || language.BaseURL != "" && language.BaseURL != h.BaseURL {
			return nil, false
		}
	}
	if h.Permalinks == nil || json.Unmarshal(h.Permalinks, &bySection) == nil {
		return bySection, true
	}
	var byKind map[string]map[string]string
	err := json.Unmarshal(h.Permalinks, &byKind)
	return byKind["page"], err == nil && len(byKind) == 1 && byKind["page"] != nil
}
