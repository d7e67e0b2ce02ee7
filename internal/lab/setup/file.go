package setup

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"os"
	"path"
	"strings"
	"text/template"

	"github.com/google/renameio/v2"

	"github.com/dojo/dojo/internal/sys/config"
)

//go:embed config.toml.tmpl
var fileTemplate string

// Render returns a settings file that is existing, unchanged, and then a [verify] table.
func Render(existing []byte, plan Plan) ([]byte, error) {
	page, err := template.New("").Funcs(template.FuncMap{"list": List}).Parse(fileTemplate)
	if err != nil {
		return nil, err
	}
	var table bytes.Buffer
	if len(existing) > 0 {
		table.WriteString("\n")
	}
	err = page.Execute(&table, plan)
	added := table.String()
	if bytes.Contains(existing, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return append(bytes.Clone(existing), added...), err
}

// Write replaces the settings file of the working tree at dir.
func Write(dir string, content []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(config.RepoFile), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(config.RepoFile, content, 0o644, renameio.WithRoot(root))
}

// Quote writes a TOML string. A JSON string is also one, which a Go one need not be.
func Quote(value string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string always encodes
	return strings.TrimSpace(text.String())
}

// List writes strings as a TOML array.
func List(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = Quote(value)
	}
	if line := "[" + strings.Join(quoted, ", ") + "]"; len(line) <= 80 {
		return line
	}
	return "[\n  " + strings.Join(quoted, ",\n  ") + ",\n]"
}
