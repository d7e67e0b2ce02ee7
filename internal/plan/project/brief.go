package project

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"
)

// The bounds of a brief, in bytes.
const (
	maxSection = 3 << 10
	maxSpec    = 32 << 10
)

//go:embed brief.md.tmpl
var briefTemplate string

// Brief returns, in Markdown, what skills and agents should know of the project:
// its description, its decisions and its thinking session, in under 32 KiB.
// withSpec adds up to 32 KiB of the latest specification.
func (p *Project) Brief(withSpec bool) (string, error) {
	data := struct {
		*Project
		Decided        []string
		SpecPath, Spec string
	}{Project: p}
	for _, d := range p.Decisions {
		data.Decided = append(data.Decided, d.Text())
	}
	if withSpec {
		path, spec, err := p.Latest(Specs, "")
		if err != nil {
			return "", err
		}
		data.SpecPath, data.Spec = path, Clip(strings.TrimSpace(spec), maxSpec)
	}
	funcs := template.FuncMap{"bullets": bullets, "clip": func(text string) string { return Clip(text, maxSection) }}
	var brief strings.Builder
	err := template.Must(template.New("brief").Funcs(funcs).Parse(briefTemplate)).Execute(&brief, data)
	return strings.TrimSpace(brief.String()), err
}

// bullets lists as many of the last items as fit a section.
func bullets(items []string) (text string) {
	for _, item := range slices.Backward(items) {
		line := "\n- " + Clip(Line(item), maxSection/2)
		if len(text)+len(line) > maxSection {
			return "\n- (earlier ones are left out)" + text
		}
		text = line + text
	}
	return text
}

// Clip cuts a text to at most size bytes, and says so.
func Clip(text string, size int) string {
	const mark = " […cut]"
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size-len(mark)], "") + mark
}
