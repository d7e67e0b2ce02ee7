package openclaw_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"github.com/dojo/dojo/internal/sys/proc"
	"github.com/dojo/dojo/internal/sys/testenv"
)

// patience only keeps a fault from hanging the suite.
const patience = 5 * time.Minute

// A host is a user's machine with the real OpenClaw on it, which talks to nothing but the scripted model.
type host struct {
	home  string
	env   []string
	model *model
	chat  *websocket.Conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHost(t *testing.T) *host {
	if testing.Short() {
		t.Skip("runs the real OpenClaw")
	}
	bin := os.Getenv("DOJO_TEST_OPENCLAW")
	if _, err := os.Stat(filepath.Join(bin, "openclaw")); err != nil || !filepath.IsAbs(bin) {
		testenv.Missing(t, "openclaw, and a node that can run it, in the directory whose absolute path is in DOJO_TEST_OPENCLAW")
	}
	h, tools := &host{home: t.TempDir(), model: newModel(t)}, t.TempDir()
	for _, name := range []string{"git", "ps"} {
		must(t, os.Symlink(testenv.Require(t, name), filepath.Join(tools, name)))
	}
	h.env = []string{"HOME=" + h.home, "TMPDIR=" + t.TempDir(), "PATH=" + bin + ":" + tools, "DO_NOT_TRACK=1"}
	for _, off := range []string{"DISABLE_BONJOUR", "NO_RESPAWN", "SKIP_CHANNELS", "SKIP_CRON", "NO_AUTO_UPDATE"} {
		h.env = append(h.env, "OPENCLAW_"+off+"=1")
	}
	settings, err := os.ReadFile("testdata/openclaw.json")
	must(t, err)
	must(t, os.Mkdir(filepath.Join(h.home, ".openclaw"), 0o700))
	filled := strings.NewReplacer("$MODEL", h.model.url, "$HOME", h.home).Replace(string(settings))
	must(t, os.WriteFile(filepath.Join(h.home, ".openclaw/openclaw.json"), []byte(filled), 0o600))
	return h
}

// run gives a command line to the user's shell, and returns its output.
func (h *host) run(t *testing.T, line string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code, err := proc.Run(t.Context(), proc.Command{Args: []string{"/bin/sh", "-c", line}, Dir: h.home, Env: h.env, Stdout: &stdout, Stderr: &stderr})
	if code != 0 {
		t.Fatalf("%s: exit code %d, %v\n%s%s", line, code, err, &stdout, &stderr)
	}
	return stdout.String()
}

// start runs the gateway until the test ends, and connects to it as a chat client.
func (h *host) start(t *testing.T) {
	// On a busy machine, the gateway's lease on its own state can run out while it starts.
	address, err := h.listen(t)
	if err != nil {
		t.Log(err)
		address, err = h.listen(t)
	}
	must(t, err)
	h.chat, _, err = websocket.Dial(t.Context(), "ws://"+address, nil) //nolint:bodyclose // Dial owns the body.
	must(t, err)
	t.Cleanup(func() { _ = h.chat.CloseNow() })
	h.chat.SetReadLimit(-1)
	h.await(t, func(frame gjson.Result) bool { return frame.Get("event").Str == "connect.challenge" })
	id := h.request(t, "connect", `{"minProtocol": 3, "maxProtocol": 4, "role": "operator", "scopes": ["operator.read", "operator.write"],
		"client": {"id": "gateway-client", "version": "1", "platform": "test", "mode": "backend"}, "auth": {"token": "dummy-token-for-the-gateway"}}`)
	h.await(t, func(frame gjson.Result) bool { return frame.Get("id").Str == id })
}

func (h *host) listen(t *testing.T) (address string, _ error) {
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	address = free.Addr().String()
	must(t, free.Close())
	_, port, _ := strings.Cut(address, ":")

	var log bytes.Buffer
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		code, err := proc.Run(t.Context(), proc.Command{Args: []string{"openclaw", "gateway", "run", "--port", port}, Dir: h.home, Env: h.env, Stdout: &log, Stderr: &log})
		fmt.Fprintln(&log, "exit code", code, err)
	}()
	t.Cleanup(func() {
		if <-ended; t.Failed() {
			t.Logf("the gateway said:\n%s", &log)
		}
	})
	for giveUp := time.After(patience); !ready(t.Context(), address); {
		select {
		case <-ended:
			return "", fmt.Errorf("the gateway did not start:\n%s", &log)
		case <-giveUp:
			t.Fatal("the gateway never became ready")
		case <-time.After(100 * time.Millisecond):
		}
	}
	return address, nil
}

func ready(ctx context.Context, address string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return false
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return err == nil && resp.StatusCode == http.StatusOK
}

func (h *host) request(t *testing.T, method, params string) (id string) {
	t.Helper()
	id = rand.Text()
	must(t, h.chat.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"type": "req", "id": %q, "method": %q, "params": %s}`, id, method, params)))
	return id
}

// await returns the next frame that is wanted. A refusal of any request ends the test.
func (h *host) await(t *testing.T, wanted func(frame gjson.Result) bool) gjson.Result {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for {
		_, text, err := h.chat.Read(ctx)
		must(t, err)
		frame := gjson.ParseBytes(text)
		if frame.Get("type").Str == "res" && !frame.Get("ok").Bool() || frame.Get("payload.state").Str == "error" {
			t.Fatalf("the gateway answered %s", text)
		} else if wanted(frame) {
			return frame
		}
	}
}

// say sends a chat message, and returns the final reply to it.
func (h *host) say(t *testing.T, message string) string {
	t.Helper()
	run := rand.Text()
	h.request(t, "chat.send", fmt.Sprintf(`{"sessionKey": "agent:main:main", "message": %s, "idempotencyKey": %q}`, quote(message), run))
	return h.await(t, func(frame gjson.Result) bool {
		return frame.Get("event").Str == "chat" && frame.Get("payload.runId").Str == run && frame.Get("payload.state").Str == "final"
	}).Get("payload.message.content.0.text").Str
}
