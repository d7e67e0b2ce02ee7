package java

import (
	"cmp"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/lang/toolchain"
)

type artifact struct {
	Group   string `xml:"groupId"`
	ID      string `xml:"artifactId"`
	Version string `xml:"version"`
	Scope   string `xml:"scope"`
}

// declarations are what both a POM and each of its profiles can hold.
type declarations struct {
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

type pom struct {
	artifact
	declarations
	Parent   artifact       `xml:"parent"`
	Profiles []declarations `xml:"profiles>profile"`
}

// A reactor is the POMs of one repository.
type reactor []*pom

func resolveMaven(manifests map[string]string) map[string]toolchain.Versions {
	var poms reactor
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(manifests)), func(name string) bool { return path.Base(name) != "pom.xml" })
	for _, name := range names {
		decoder := xml.NewDecoder(strings.NewReader(manifests[name]))
		// Names and versions are ASCII, whatever encoding the file declares.
		decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) {
			text, err := io.ReadAll(r)
			return strings.NewReader(strings.ToValidUTF8(string(text), unknown)), err
		}
		decoder.Entity = xml.HTMLEntity
		p := &pom{}
		_ = decoder.Decode(p) // Maven will say what is wrong with it
		poms = append(poms, p)
	}
	resolved := map[string]toolchain.Versions{}
	for i, p := range poms {
		// What a parent declares counts in its modules, which may overrule it.
		if !slices.ContainsFunc(poms, func(module *pom) bool { return module != p && p.is(module.Parent) }) {
			resolved[names[i]] = poms.versions(p)
		}
	}
	return resolved
}

func (p *pom) is(a artifact) bool {
	group := cmp.Or(p.Group, p.Parent.Group)
	return p.ID != "" && p.ID == a.ID && (group == a.Group || strings.Contains(group+a.Group, "$"))
}

// find returns the POM of an artifact that the repository builds itself, or nil.
func (r reactor) find(a artifact) *pom {
	if i := slices.IndexFunc(r, func(p *pom) bool { return p.is(a) }); i >= 0 {
		return r[i]
	}
	return nil
}

// A model is a POM with what it inherits.
type model struct {
	// lineage is the POM, and then its ancestors in the repository.
	lineage    []*pom
	properties map[string]string
}

func (r reactor) model(p *pom) model {
	m := model{properties: map[string]string{}}
	for next := p; next != nil && !slices.Contains(m.lineage, next); next = r.find(next.Parent) {
		m.lineage = append(m.lineage, next)
	}
	for _, ancestor := range slices.Backward(m.lineage) {
		for _, property := range ancestor.Properties.All {
			m.properties[property.XMLName.Local] = strings.TrimSpace(property.Value)
		}
		// Only Maven knows which profiles are active.
		for _, profile := range ancestor.Profiles {
			for _, property := range profile.Properties.All {
				delete(m.properties, property.XMLName.Local)
			}
		}
	}
	m.properties["project.groupId"] = cmp.Or(p.Group, p.Parent.Group)
	return m
}

func (m model) expand(a artifact) artifact {
	value := func(name string) string { return m.properties[name] }
	return artifact{Group: expand(a.Group, value), ID: expand(a.ID, value), Version: expand(a.Version, value), Scope: a.Scope}
}

// inherited returns one list of the POM's and its ancestors', without what a nearer one overrules.
func (m model) inherited(list func(*pom) []artifact) (all []artifact) {
	for _, p := range m.lineage {
		nearer := all
		for _, a := range list(p) {
			a = m.expand(a)
			if !slices.ContainsFunc(nearer, a.sameAs) {
				all = append(all, a)
			}
		}
	}
	return all
}

func (a artifact) sameAs(other artifact) bool { return a.Group == other.Group && a.ID == other.ID }

// managed returns a model's dependencyManagement, followed by that of the repository's own BOMs which it imports.
func (r reactor) managed(m model) []artifact {
	list := func(p *pom) []artifact { return p.Managed }
	all := m.inherited(list)
	for _, a := range all {
		if bom := r.find(a); bom != nil && a.Scope == "import" {
			all = append(all, r.model(bom).inherited(list)...)
		}
	}
	return all
}

// versions returns those of a module's dependencies, and of the parent and the BOMs that it takes from elsewhere.
func (r reactor) versions(p *pom) toolchain.Versions {
	m := r.model(p)
	managed := r.managed(m)
	used := m.inherited(func(p *pom) []artifact { return p.Direct })
	for i, a := range used {
		if j := slices.IndexFunc(managed, a.sameAs); j >= 0 && a.Version == "" {
			used[i].Version = managed[j].Version
		}
	}
	used = append(used, m.expand(m.lineage[len(m.lineage)-1].Parent))
	used = append(used, slices.DeleteFunc(slices.Clone(managed), func(a artifact) bool { return a.Scope != "import" })...)

	versions := toolchain.Versions{}
	// No test need use a plugin, or an artifact that is only managed.
	for _, a := range slices.Concat(managed, p.Plugins) {
		versions[a.ID] = ""
	}
	certain := toolchain.Versions{}
	for _, a := range used {
		if a.ID != "" && r.find(a) == nil {
			mention(certain, a.ID, a.Version)
		}
	}
	maps.Copy(versions, certain)
	for _, ancestor := range m.lineage {
		for _, profile := range ancestor.Profiles {
			for _, a := range slices.Concat(profile.Direct, profile.Managed) {
				if a = m.expand(a); a.Version != "" && a.Version != versions[a.ID] {
					versions[a.ID] = ""
				}
			}
		}
	}
	return versions
}
