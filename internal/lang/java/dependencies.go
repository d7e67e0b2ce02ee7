package java

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path"
	"slices"

	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	coordinates = lazy.New(`["'][\w.-]+:([\w.-]+):([\w.+-]+)["']`)
	// catalogued matches a version in a catalogue, or in a property that is named for one.
	catalogued = lazy.New(`(?m)^\s*([\w.-]+?)(?:[._-]?[vV]ersion)?\s*=\s*(?:\{.*version\s*=\s*)?"?(\d+\.[\w.+-]+)`)
)

func dependencies(name string, content []byte) toolchain.Versions {
	if path.Base(name) == "pom.xml" {
		return mavenDependencies(content)
	}
	versions := toolchain.Versions{}
	text := string(content)
	for _, match := range slices.Concat(coordinates.FindAllStringSubmatch(text, -1), catalogued.FindAllStringSubmatch(text, -1)) {
		if match[1] != "version" { // the project's own
			versions.Add(match[1], match[2])
		}
	}
	return versions
}

func mavenDependencies(content []byte) toolchain.Versions {
	type artifact struct {
		ID      string `xml:"artifactId"`
		Version string `xml:"version"`
	}
	var pom struct {
		Parent     []artifact `xml:"parent"`
		Direct     []artifact `xml:"dependencies>dependency"`
		Managed    []artifact `xml:"dependencyManagement>dependencies>dependency"`
		Plugins    []artifact `xml:"build>plugins>plugin"`
		Properties struct {
			All []struct {
				XMLName xml.Name
				Value   string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"properties"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	// Names and versions are ASCII, whatever encoding the file declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	_ = decoder.Decode(&pom) // Maven will say what is wrong with it
	properties := map[string]string{}
	for _, p := range pom.Properties.All {
		properties[p.XMLName.Local] = p.Value
	}
	versions := toolchain.Versions{}
	for _, a := range slices.Concat(pom.Parent, pom.Direct, pom.Managed, pom.Plugins) {
		versions.Add(a.ID, os.Expand(a.Version, func(name string) string { return properties[name] }))
	}
	return versions
}
