package app_test

import (
	"maps"
	"testing"

	"github.com/dojo/dojo/internal/app"
)

func TestEachToolchainReadsItsDependencies(t *testing.T) {
	for _, c := range []struct{ file, content, name, want string }{
		{"go.mod", "module a\nrequire example.com/b/v2 v2.1.0\n", "example.com/b", "v2.1.0"},
		{"go.mod", "module a\nrequire example.com/b v1.1.0\nreplace example.com/b => example.com/c v1.0.0\n", "example.com/b", "example.com/c v1.0.0"},
		{"package.json", "\uFEFF" + `{"version": "9.0.0", "devDependencies": {"b": "^1.2.0"}}`, "b", "^1.2.0"},
		{"package-lock.json", `{"packages": {"": {"version": "9.0.0"}, "node_modules/@a/b": {"version": "1.2.3"}}}`, "@a/b", "1.2.3"},
		{"yarn.lock", "\"@a/b@^1.2.0\", \"@a/b@^1.0.0\":\n  version \"1.2.3\"\n", "@a/b", "1.2.3"},
		{"pnpm-lock.yaml", "packages:\n\n  '@a/b@1.2.3':\n    resolution: {}\n\nsnapshots:\n\n  '@a/b@1.2.3(c@1.0.0)': {}\n", "@a/b", "1.2.3"},
		{"requirements.txt", "# old==1\r\nTyping_Extensions[all] == 4.1 ; python_version < '3.9'\r\n", "typing-extensions", "==4.1"},
		{"pyproject.toml", "[project]\nversion = \"9\"\ndependencies = [\"b>=1.2,<2\"]\n", "b", ">=1.2,<2"},
		{"pyproject.toml", "[tool.poetry.dependencies]\nb = \"^1.2\"\n", "b", "^1.2"},
		{"uv.lock", "[[package]]\nname = \"a\"\nversion = \"9\"\nsource = { editable = \".\" }\n[[package]]\nname = \"b\"\nversion = \"1.2\"\n", "b", "1.2"},
		{"Cargo.toml", "[package]\nversion = \"9.0.0\"\n[dev-dependencies]\nb = { version = \"1.2\", features = [\"c\"] }\n", "b", "1.2"},
		{"Cargo.lock", "[[package]]\nname = \"a\"\nversion = \"9.0.0\"\n[[package]]\nname = \"b\"\nversion = \"1.2.3\"\nsource = \"registry\"\n", "b", "1.2.3"},
		{"pom.xml", `<?xml version="1.0" encoding="ISO-8859-1"?><project><version>9</version><properties><b.version>1.2</b.version></properties>` +
			`<dependencies><dependency><artifactId>b</artifactId><version>${b.version}</version></dependency></dependencies></project>`, "b", "1.2"},
		{"build.gradle.kts", "version = \"9.0\"\ndependencies { implementation(\"org.a:b:1.2\") }\n", "b", "1.2"},
		{"gradle/libs.versions.toml", "[versions]\nv = \"1.2\"\n[libraries]\nc = \"org.a:b:1.2\"\n", "b", ""},
	} {
		// The project's own version is no dependency.
		if got, _ := app.Toolchains().Dependencies(c.file, []byte(c.content)); !maps.Equal(got, map[string]string{c.name: c.want}) {
			t.Errorf("%s: got %v", c.file, got)
		}
	}
}
