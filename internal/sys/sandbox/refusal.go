package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dojo/dojo/internal/sys/lazy"
)

var (
	pathInText = lazy.New(`(?:^|[\s'"‘“(=:\x60])(~?/[^\s'"’”():,;\x60]+)`)
	// spacedPath matches one with spaces, between quotes or colons.
	spacedPath = lazy.New(`(?:['"‘]|: )(~?/[^'"’:\n]* [^'"’:\n]*)['"’:]`)
	// The system gives a refusal no trace, so a program's words for one are all that there is to go by.
	deniedWrite = lazy.New(`(?i)read-only file ?system|EROFS`)
	denied      = lazy.New(`(?i)permission denied|not permitted|EACCES|EPERM`)
	writing     = lazy.New(`(?i)creat|mkdir|touch|writ|remov|renam|unlink`)
	absent      = lazy.New(`(?i)no such file|not found|ENOENT|not exist|can(?:no|')t (?:open|find|read|access|cd)|nonexistent`)
	unanswered  = lazy.New(`(?i)refused|failed to connect|could ?n[o']t connect`)
	portInText  = lazy.New(`(?i)(?:localhost|127\.0\.0\.1|::1\]?)(?::|/|['"]?\)?,? port[ =])(\d+)|\.s\.PGSQL\.(\d+)`)
)

// Refusals says what the policy kept from a process that has failed, as far as its traffic and
// its output show, each with the line of the settings that allows it. hostsTable is the table for its hosts.
func (p *Policy) Refusals(output, hostsTable string) (found []string) {
	const most, lastBytes = 5, 64 << 10
	add := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(found, text) && len(found) < most {
			found = append(found, text)
		}
	}
	const closedPort = "the sandbox has a loopback of its own; to reach this machine's port %s, add `ports = [%[1]s]` under [verify]"
	for _, host := range p.Traffic.Refused() {
		e := endpointOf(host)
		if e.host == "localhost" {
			add(closedPort, e.port)
			continue
		}
		if e.port == "80" || e.port == "443" {
			e.port = ""
		}
		add("the sandbox refused the host %s; to allow it, add `hosts = [%[1]q]` under [%s]", e.String(), hostsTable)
	}

	l, listening := p.layout(), sync.OnceValue(listeningPorts)
	for line := range strings.Lines(output[max(0, len(output)-lastBytes):]) {
		for _, path := range p.pathsIn(line) {
			if setting, nearest := l.settingFor(path, line); setting != "" {
				add("the sandbox refused %s; to allow it, add `%s = [%q]` under [work] in your own config.toml", path, setting, nearest)
			}
		}
		if p.Mechanism == Namespaces && strings.Contains(line, "cross-device link") {
			add("in the sandbox, TMPDIR and the checkout are two file systems; to move files between them, begin the command with `TMPDIR=$PWD`")
		}
		if p.Mechanism != Namespaces || !unanswered.MatchString(line) {
			continue
		}
		match := portInText.FindStringSubmatch(line)
		if match != nil && slices.Contains(listening(), match[1]+match[2]) {
			add(closedPort, match[1]+match[2])
		} else if !portInText.MatchString(output) && strings.Contains(strings.ToLower(line), "connection refused") {
			add("the sandbox has a loopback of its own; to reach a server on this machine, add its port to `ports` under [verify]")
		}
	}
	return found
}

// pathsIn returns the paths in a line that says that something failed, as they are outside the sandbox.
func (p *Policy) pathsIn(line string) (paths []string) {
	if !deniedWrite.MatchString(line) && !denied.MatchString(line) && !absent.MatchString(line) {
		return nil
	}
	home := getenv(p.UserEnv, "HOME")
	for _, match := range append(spacedPath.FindAllStringSubmatch(line, 5), pathInText.FindAllStringSubmatch(line, 5)...) {
		path := strings.TrimRight(match[1], ".")
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		for _, store := range p.Stores {
			if rest, ok := strings.CutPrefix(path, pathInStore(store, home)); ok {
				path = home + rest
			}
		}
		// A program begins its message with its own path.
		if !strings.HasPrefix(line, match[1]+":") || strings.Count(line, ": ") == 1 {
			paths = append(paths, filepath.Clean(path))
		}
	}
	return paths
}

// settingFor returns the setting that would open a path which a line complains of, and the path to give it. It is "" if none would.
func (l layout) settingFor(path, line string) (setting, nearest string) {
	nearest = path
	for nearest != "/" {
		if _, err := os.Stat(nearest); err == nil {
			break
		}
		nearest = filepath.Dir(nearest)
	}
	r := l.ruleFor(l.resolve(path))
	info, err := os.Stat(path)
	isSocket := err == nil && info.Mode()&os.ModeSocket != 0
	hidden := r.Access == closed || r.Access == private
	blocked := denied.MatchString(line) || hidden && nearest != r.Path
	writes := deniedWrite.MatchString(line) || writing.MatchString(line) && blocked
	switch {
	case r.Access == writable, strings.Contains(path, "/.git/"): // to open git's own files is to open everything
		return "", ""
	case writes || isSocket:
		return "writable", nearest
	case hidden && err == nil:
		return "readable", path
	}
	return "", ""
}

// listeningPorts returns those of this machine's servers, without connecting to any.
func listeningPorts() (ports []string) {
	const listenState = "0A"
	for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(name) // a machine may have no IPv6
		for line := range strings.Lines(string(table)) {
			fields := strings.Fields(line)
			if len(fields) < 4 || fields[3] != listenState {
				continue
			}
			_, hex, _ := strings.Cut(fields[1], ":")
			if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
				ports = append(ports, strconv.FormatUint(port, 10))
			}
		}
	}
	return ports
}
