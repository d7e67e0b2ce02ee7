package suite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dojo/dojo/internal/lab"
	"github.com/dojo/dojo/internal/lang/report"
	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/lazy"
)

// These match what the systems and libraries under the five toolchains say when the machine lacks something.
var (
	unreachable = lazy.New(`(?i)connection refused|\bE(CONNREFUSED|NETUNREACH|NOTFOUND|AI_AGAIN)\b|` +
		`ConnectionRefusedError|ConnectException|could not connect to server|` +
		`can't connect to \w+ server|connection to server (at|on) |cannot connect to the docker daemon|` +
		`network is unreachable|no route to host|no such host|UnknownHostException|` +
		`name resolution|name or service not known|failed to lookup address|could not resolve host|nodename nor servname|` +
		`proxyconnect|ProxyError|tunnel connection failed|unable to tunnel through proxy|dial (tcp|udp|unix) `)
	uninstalled = lazy.New(`(?im)executable file not found|: (command )?not found$|: command not found|spawn \S+ ENOENT|cannot run program|` +
		`error while loading shared libraries|cannot open shared object file`)
	unimported = lazy.New(`No module named '(\w+)|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)`)
	forbidden  = lazy.New(`(?i)permission denied|read-only file system|operation not permitted|\b(EACCES|EROFS|EPERM)\b`)
)

// A test that has failed for this many commits and this long passes on somebody's machine, or the failure would have been mended.
const (
	longStandingCommits = 10
	longStandingTime    = 90 * 24 * time.Hour
)

// excuseFor says what the machine lacks for a test to pass, and how to supply it. It is "" if the failure is the code's,
// as it always is if the test passes here on an earlier commit.
func (s *study) excuseFor(test report.Test, h history, run lab.Run) string {
	if h.passed.id != "" {
		return ""
	}
	var refusals []string
	for _, trial := range run.Trials {
		if trial.ByID()[test.ID()].Status.Failed() {
			refusals = append(refusals, trial.Refusals...)
		}
	}
	refused := strings.Join(slices.Compact(refusals), "\n")
	switch said := test.Message; {
	case refused != "" && (unreachable.MatchString(said) || forbidden.MatchString(said)):
		return "the sandbox is in the way.\n" + refused
	case unreachable.MatchString(said):
		return "a server cannot be reached (" + lineWith(unreachable.FindString(said), said) + "). " +
			"Start it, and name it in .dojo/config.toml under [verify]: ports for one on this machine, hosts for another, env for its variables"
	case uninstalled.MatchString(said):
		return "a program is missing (" + lineWith(uninstalled.FindString(said), said) + "). Install it, or add that to verify.setup"
	case s.missingDependency(said) != "":
		return s.missingDependency(said) + " is not installed. Add that to verify.setup in .dojo/config.toml"
	case s.missingVariable(said) != "":
		return "the sandbox keeps " + s.missingVariable(said) + " from the tests. Name it in verify.env in .dojo/config.toml"
	case h.isLongStanding():
		const usual = "the same failure is there %s back, at %s, so it is likely this machine's. If not, `dojo task add` makes a task of it"
		return strings.TrimSpace(fmt.Sprintf(usual, display.Count(h.depth, "commit"), h.first) + "\n" + refused)
	}
	return ""
}

func (h history) isLongStanding() bool {
	return h.depth >= longStandingCommits && h.age >= longStandingTime
}

// missingDependency returns the module that a failure says is missing, unless the repository has one of that name.
func (s *study) missingDependency(said string) string {
	match := unimported.FindStringSubmatch(said)
	if match == nil {
		return ""
	}
	name := match[1] + match[2]
	for _, f := range s.pass.Tree.Files() {
		if strings.Contains("/"+f.Path, "/"+name+"/") || strings.HasSuffix("/"+f.Path, "/"+name+".py") {
			return ""
		}
	}
	return name
}

// missingVariable returns one of the user's variables that a failure names, and that the tests are not given.
func (s *study) missingVariable(said string) string {
	words := report.Identifiers(said)
	for _, name := range s.Lab.Withheld() {
		// A name of one word, such as USER or DEBUG, is in many a message by chance.
		if strings.Contains(name, "_") && slices.Contains(words, name) {
			return name
		}
	}
	return ""
}

// lineWith returns the start of the first line of a text that has a phrase.
func lineWith(phrase, text string) string {
	const most = 200
	before, after, _ := strings.Cut(text, phrase)
	after, _, _ = strings.Cut(after, "\n")
	line := []rune(display.OneLine(before[strings.LastIndex(before, "\n")+1:] + phrase + after))
	return strings.TrimSpace(string(line[:min(len(line), most)]))
}
