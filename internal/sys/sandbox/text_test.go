package sandbox

import (
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"//registry.test/:_authToken=DUMMY\nregistry=https://registry.test/": "//registry.test/:_authToken=\nregistry=https://registry.test/",
		"_auth = DUMMY\nemail = a@b.test":                                    "_auth = \nemail = a@b.test",
		"index-url = https://me:DUMMY@index.test/simple":                     "index-url = https://index.test/simple",
		"[registries.a]\ntoken = \"DUMMY\"":                                  "[registries.a]\ntoken = \"\"",
		"npmAuthToken: DUMMY":                                                "npmAuthToken: ",
		"\textraheader = AUTHORIZATION: basic DUMMY":                         "\textraheader = ",
		"<username>me</username><password>DUMMY</password>":                  "<username>me</username><password></password>",
		"MAVEN_OPTS=-Xmx1g -Dnexus.password=DUMMY -ea":                       "MAVEN_OPTS=-Xmx1g -Dnexus.password= -ea",
		"CARGO_REGISTRY_TOKEN=DUMMY":                                         "CARGO_REGISTRY_TOKEN=",
		`registry = { url = "https://r.test", token = "DUMMY" }`:             `registry = { url = "https://r.test", token = "" }`,
		`"//r.test/:_authToken" "DUMMY"`:                                     `"//r.test/:_authToken" ""`,
		"mavenPass=DUMMY\nnexusPassword:DUMMY\nsigningPassword DUMMY":        "mavenPass=\nnexusPassword:\nsigningPassword ",
		`helper = "!f() { echo password=DUMMY; }; f"`:                        `helper = "!f() { echo password=; }; f"`,
		"proxy = me:DUMMY@proxy.test:80":                                     "proxy = proxy.test:80",
		"gh-token = \"!f() { \\\n}\"":                                        "gh-token = \"!f() { \\\n}\"",
		"GIT_AUTHOR_NAME=Ann":                                                "GIT_AUTHOR_NAME=Ann",
		"url = ssh://git@forge.test/secret-project":                          "url = ssh://git@forge.test/secret-project",
		"[branch \"fix-token\"]\n\tremote = origin":                          "[branch \"fix-token\"]\n\tremote = origin",
	} {
		if got := string(Redact([]byte(text))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAProfileGoesFromTheOuterFolderInward(t *testing.T) {
	l := layout{Rules: []rule{{Path: "/home", Access: closed}, {Path: `/home/a"b`, Access: writable}, {Path: "/home/sdk", Access: readable}}}
	const want = `(deny file-read-data file-write* network-outbound (subpath "/home"))
(allow file-read-data file-write* network-bind network-inbound network-outbound (subpath "/home/a\"b"))
(allow file-read-data (subpath "/home/sdk"))
`
	if got := l.profile(); !strings.HasSuffix(got, want) || !strings.HasPrefix(got, "(version 1)") {
		t.Errorf("got\n%s", got)
	}
}
