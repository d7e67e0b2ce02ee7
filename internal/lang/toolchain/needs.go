package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/lazy"
	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/sandbox"
)

// everyday matches the variables that any program may go by.
func everyday() []string {
	return []string{
		"PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "LC_*", "TZ", "TZDIR", "TERM", "NO_COLOR", "LOCALE_ARCHIVE",
		"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "DOJO_MARK_*",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NIX_SSL_CERT_FILE", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
		"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_AUTHOR_*", "GIT_COMMITTER_*",
		"CC", "CXX", "AR", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH",
		"SDKROOT", "DEVELOPER_DIR", "NIX_*FLAGS*", "CCACHE_DIR", "SCCACHE_DIR", "MISE_*", "ASDF_*",
	}
}

// everydayReadable matches those of the everyday variables that name what a program has to read.
func everydayReadable() []string {
	return []string{
		"TZDIR", "LOCALE_ARCHIVE", "*SSL_CERT_FILE", "SSL_CERT_DIR", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "GIT_EXEC_PATH",
		"CC", "CXX", "AR", "CPATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "SDKROOT", "DEVELOPER_DIR",
		"ASDF_DIR", "MISE_INSTALLS_DIR",
	}
}

// Needed returns the few of the user's variables that the tools need. Unless logins is set, the secrets in them are removed.
func (s Set) Needed(variables []string, logins bool) []string {
	patterns := slices.Concat(everyday(), s.All(func(t Toolchain) []string { return slices.Concat(t.Needed, t.SearchPaths) }))
	if logins {
		for _, name := range s.UserSettings(variables) {
			for _, match := range reference.FindAllSubmatch(readSettings(name), -1) {
				patterns = append(patterns, string(match[1]))
			}
		}
		// A version manager's token is for a forge, and no registry's.
		return proc.Without(proc.Only(variables, patterns...), "MISE_*TOKEN", "ASDF_*TOKEN")
	}
	needed := proc.Only(variables, patterns...)
	for i, entry := range needed {
		needed[i] = string(sandbox.Redact([]byte(entry)))
	}
	return needed
}

var (
	// reference matches the use of a variable in a tool's settings.
	reference  = lazy.New(`\$\{(?:env\.)?(\w+)`)
	netrcEntry = lazy.New(`\bmachine\s+(\S+)(?:\s+(?:login|password|account)\s+\S+)+`)
)

// readSettings returns nothing for a file that is absent, or is no text.
func readSettings(name string) []byte {
	const largest = 256 << 10
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	content, _ := os.ReadFile(name)
	if bytes.IndexByte(content, 0) >= 0 {
		return nil
	}
	return content
}

// Access returns what the tools need to read and to reach, apart from their caches. It has no secrets unless logins is set.
func (s Set) Access(variables []string, logins bool) sandbox.Needs {
	env := Environment(variables)
	n := s.namedBy(env).With(sandbox.Needs{Read: append(installations(env), s.managed(env)...)})
	for _, name := range s.UserSettings(env) {
		content := readSettings(name)
		n = n.With(registriesIn(content))
		if redacted := sandbox.Redact(content); logins || bytes.Equal(content, redacted) {
			n.Read = append(n.Read, name)
		} else {
			n.Files[name] = redacted
		}
	}
	n.Read = append(n.Read, Under(env.xdgConfig(), "git/ignore", "git/attributes")...)
	// A version manager installs what a repository asks for, and mise marks the settings that it trusts.
	n.Caches = append(s.managed(env), filepath.Join(env.Path("XDG_STATE_HOME", env.Home(), ".local/state"), "mise"))
	isGeneral := env.generalFolders()
	n.Read, n.Caches = slices.DeleteFunc(n.Read, isGeneral), slices.DeleteFunc(n.Caches, isGeneral)
	return n.With(s.logins(env, n.Hosts, logins))
}

// namedBy returns the registries and paths that the tools' variables name. A path is opened only for a variable
// that is known to name code or certificates: others name keys, logins and the user's other projects.
func (s Set) namedBy(env Environment) (n sandbox.Needs) {
	needed := s.Needed(env, false)
	for _, entry := range needed {
		name, value, _ := strings.Cut(entry, "=")
		registries := registriesIn([]byte(entry))
		n.Hosts = append(n.Hosts, registries.Hosts...)
		if registryLine.MatchString(name) {
			n.Read = append(n.Read, registries.Read...)
		}
		// A tool's home has its logins.
		if slices.Contains([]string{"CARGO_HOME", "GRADLE_USER_HOME", "MAVEN_USER_HOME"}, name) {
			n.Private = append(n.Private, value)
		}
	}
	readable := append(everydayReadable(), s.All(func(t Toolchain) []string { return slices.Concat(t.Readable, t.SearchPaths) })...)
	for _, entry := range proc.Only(needed, readable...) {
		_, value, _ := strings.Cut(entry, "=")
		n.Read = append(n.Read, filepath.SplitList(value)...)
	}
	return n
}

// logins opens or closes the files of logins. Of ~/.netrc it shows only the entries for some registries.
func (s Set) logins(env Environment, registries []string, open bool) (n sandbox.Needs) {
	for _, t := range s {
		if t.Credentials != nil && open {
			n.Read = append(n.Read, t.Credentials(env)...)
		} else if t.Credentials != nil {
			n.Closed = append(n.Closed, t.Credentials(env)...)
		}
	}
	netrc := filepath.Join(env.Home(), ".netrc")
	var entries []byte
	for _, match := range netrcEntry.FindAllSubmatch(readSettings(netrc), -1) {
		if open && sandbox.Covers(registries, string(match[1])) {
			entries = append(append(entries, match[0]...), '\n')
		}
	}
	if entries != nil {
		n.Files = map[string][]byte{netrc: entries}
	}
	return n
}
