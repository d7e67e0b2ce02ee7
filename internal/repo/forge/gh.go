package forge

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"slices"
	"strings"

	"github.com/dojo/dojo/internal/sys/display"
	"github.com/dojo/dojo/internal/sys/proc"
)

// gh is an [http.RoundTripper] that makes each request with GitHub's CLI.
// So dojo gets the user's login, proxy and certificates as gh has them, and never holds the token.
type gh struct{ env []string }

func (g gh) run(ctx context.Context, stdin io.Reader, args ...string) (stdout []byte, stderr string, exit int, err error) {
	// None of these may have gh colour, page or trace what dojo reads.
	env := proc.Without(g.env, "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
	var out, complaints bytes.Buffer
	exit, err = proc.Run(ctx, proc.Command{
		Args: append([]string{"gh"}, args...), Dir: "/",
		Env:   append(env, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1"),
		Stdin: stdin, Stdout: &out, Stderr: &complaints,
	})
	return out.Bytes(), display.OneLine(complaints.String()), exit, err
}

// knows reports whether gh has a login for a host other than github.com.
func (g gh) knows(ctx context.Context, host string) bool {
	// gh would take a token in these variables for any host's, so drop them unless the environment names this host.
	if proc.Getenv(g.env, "GH_HOST") != host && hostOf(proc.Getenv(g.env, "GITHUB_SERVER_URL")) != host {
		g.env = proc.Without(g.env, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
	}
	_, _, exit, err := g.run(ctx, nil, "auth", "token", "--hostname", host)
	return err == nil && exit == 0
}

// RoundTrip implements [http.RoundTripper].
func (g gh) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	args := []string{"api", "--include", "--method", request.Method, "--header", "Accept: application/vnd.github+json"}
	for name := range request.Header {
		args = append(args, "--header", name+": "+request.Header.Get(name))
	}
	var body io.Reader
	if request.ContentLength > 0 {
		defer request.Body.Close()
		args, body = append(args, "--input", "-"), request.Body
	}
	if strings.HasSuffix(request.URL.Path, "/logs") {
		args = append(args, g.rawFlags(ctx)...)
	}
	stdout, stderr, exit, err := g.run(ctx, body, append(args, request.URL.String())...)
	if err != nil {
		return nil, err
	}
	// gh prints the response whatever its status, and nothing if there was none.
	response, err := readResponse(stdout)
	brokeOff := exit != 0 && response.StatusCode < http.StatusMultipleChoices
	if err != nil || brokeOff {
		return nil, fmt.Errorf("gh ended with exit code %d: %.400s", exit, stderr)
	}
	response.Request = request
	return response, nil
}

// rawFlags returns what lets a log's colours through. Newer versions of gh hold those back, and older ones refuse the flag.
func (g gh) rawFlags(ctx context.Context) []string {
	const flag = "--allow-escape-sequences"
	if help, _, _, err := g.run(ctx, nil, "api", "--help"); err == nil && slices.Contains(strings.Fields(string(help)), flag) {
		return []string{flag}
	}
	return nil
}

// readResponse reads what `gh api --include` prints. The body is decoded already, whatever the headers say.
func readResponse(printed []byte) (*http.Response, error) {
	text := textproto.NewReader(bufio.NewReader(bytes.NewReader(printed)))
	line, lineErr := text.ReadLine()
	response := &http.Response{Body: io.NopCloser(text.R)}
	_, statusErr := fmt.Sscanf(line, "%s %d", &response.Proto, &response.StatusCode)
	header, headerErr := text.ReadMIMEHeader()
	response.Header = http.Header(header)
	return response, errors.Join(lineErr, statusErr, headerErr)
}
