package java_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/lang/java"
	"github.com/dojo/dojo/internal/lang/toolchain"
	"github.com/dojo/dojo/internal/referee/diff"
	"github.com/dojo/dojo/internal/repo/git/gittest"
	"github.com/dojo/dojo/internal/repo/tree"
)

func TestOnlyAVersionThatTheBuildUsesMoves(t *testing.T) {
	type files = gittest.Files
	artifact := func(group, id, version string) string {
		return "<groupId>" + group + "</groupId><artifactId>" + id + "</artifactId><version>" + version + "</version>"
	}
	needs := func(artifacts ...string) string {
		return "<dependencies><dependency>" + strings.Join(artifacts, "</dependency><dependency>") + "</dependency></dependencies>"
	}
	b := func(version string) string { return needs(artifact("org", "b", version)) }
	manages := func(text string) string { return "<dependencyManagement>" + text + "</dependencyManagement>" }
	project := func(body string) string { return "<project>" + body + "</project>" }
	pom := func(body string) files { return files{"pom.xml": project(body)} }
	modules := func(top, module string) files {
		return files{
			"pom.xml":   project(artifact("own", "top", "9") + top),
			"a/pom.xml": project("<parent>" + artifact("own", "top", "9") + "</parent><artifactId>a</artifactId>" + module),
		}
	}
	script := func(text string) files { return files{"build.gradle": text} }
	catalogue := func(use string) files {
		return files{"build.gradle.kts": use, "gradle/libs.versions.toml": "[versions]\nv = '«1|2».0'\n[bundles]\nall = ['x-b']\n" +
			"[libraries]\nx-b = { module = 'org:b', version.ref = 'v' }\n"}
	}
	const v, property = "«1|2».0", "<properties><v>«1|2».0</v><w>${v}</w></properties>"

	// «x|y» is x before the change, and y after it.
	for name, c := range map[string]struct {
		project files
		moves   bool
	}{
		"a version":                     {pom(b(v)), true},
		"a property of a property":      {pom(property + b("${w}")), true},
		"a parent's property":           {modules(property, b("${v}")), true},
		"a parent's management":         {modules(manages(b(v)), b("")), true},
		"a parent from elsewhere":       {pom("<parent>" + artifact("org", "b", v) + "</parent>"), true},
		"a BOM":                         {pom(manages(needs(artifact("org", "b", v) + "<scope>import</scope>"))), true},
		"the same version, inherited":   {modules("<properties><v>1.0</v></properties>", b("«1.0|${v}»")), false},
		"a version left to a BOM":       {pom(b("«1.0|»")), false},
		"management that is overruled":  {pom(manages(b(v)) + b("1.0")), false},
		"management that nothing uses":  {modules(manages(b(v)), ""), false},
		"a property that is overruled":  {modules(property+b("${v}"), "<properties><v>1.0</v></properties>"), false},
		"a property that a profile has": {pom(property + b("${v}") + "<profiles><profile><properties><v>1</v></properties></profile></profiles>"), false},
		"a property of itself":          {pom("<properties><v>${v}${v}«1|2»</v></properties>" + b("${v}")), false},
		"a second classifier":           {pom(needs(artifact("org", "b", "1") + "«|</dependency><dependency>" + artifact("org", "b", "1") + "»")), false},
		"a range":                       {pom(b("[«1|2».0,)")), false},
		"a plugin":                      {pom("<build><plugins><plugin>" + artifact("org", "b", v) + "</plugin></plugins></build>"), false},
		"a release of the project": {files{
			"pom.xml":   project(artifact("own", "top", v)),
			"a/pom.xml": project("<parent>" + artifact("own", "top", v) + "</parent><artifactId>a</artifactId>"),
			"b/pom.xml": project(artifact("own", "b", v) + needs(artifact("own", "a", v))),
		}, false},

		"coordinates":              {script("url 'https://a/*'; dependencies { api 'org:b:" + v + "' } // */"), true},
		"named parts":              {script("ext.v = '" + v + "'\ntestImplementation group: 'org', name: 'b', version: v"), true},
		"a platform":               {script("implementation(\n  platform(\"org:b:" + v + "\")\n)"), true},
		"gradle.properties":        {files{"gradle.properties": "bVersion=" + v, "a/build.gradle": `api "org:b:$bVersion"`}, true},
		"a catalogue":              {catalogue("dependencies { implementation(libs.x.b) }"), true},
		"a bundle":                 {catalogue("dependencies { implementation(libs.bundles.all) }"), true},
		"a library that is unused": {catalogue(""), false},
		"comments":                 {script("// api 'org:b:" + v + "'\n/*\napi 'org:c:" + v + "'\n*/"), false},
		"other numbers":            {files{"build.gradle": "sourceCompatibility = " + v, "gradle.properties": "appVersion=" + v}, false},
		"a second use":             {script("api 'org:b:1.0'\n«|testImplementation 'org:b:1.0'»"), false},
		"a forced version":         {script("api 'org:b:" + v + "'\nresolutionStrategy.force 'org:b:1.0'"), false},
		"a constraint":             {script("constraints { api('org:b:" + v + "') { because 'x' } }"), false},
		"a plugin's classpath":     {script("classpath 'org:b:" + v + "'"), false},
		"a wildcard":               {script("api 'org:b:«1.+|+»'"), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			source := tree.NewSource(repo.Repo)
			defer source.Close()
			side := func(which string) *tree.Tree {
				version := files{}
				for name, text := range c.project {
					version[name] = regexp.MustCompile(`«(.*?)\|(.*?)»`).ReplaceAllString(text, which)
				}
				commit, err := source.Commit(t.Context(), repo.Commit(version))
				if err != nil {
					t.Fatal(err)
				}
				return commit
			}
			subject := diff.Subject{Repo: repo.Repo, Base: side("$1"), Head: side("$2"), Toolchains: toolchain.Set{java.Toolchain()}}
			changed, err := diff.Read(t.Context(), subject)
			if err != nil || len(changed) == 0 {
				t.Fatal(changed, err)
			}
			want := map[bool]string{true: "[{b 1.0 2.0}]", false: "[]"}[c.moves]
			for _, f := range changed {
				if got := fmt.Sprint(f.Moved); got != want {
					t.Errorf("%s moves %s, want %s", f.Path, got, want)
				}
			}
		})
	}
}
