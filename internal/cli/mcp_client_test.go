package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/dojo/dojo/internal/sys/testenv"
)

// An mcpClient is the official TypeScript client, connected to `dojo mcp`.
type mcpClient struct {
	t      *testing.T
	ask    func(method, params string) answer
	leave  func()
	called map[string]bool
}

type answer struct {
	t     *testing.T
	value any
}

func (a answer) at(path string) string { return lookUp(a.value, strings.Split(path, ".")) }

// want takes pairs of a path and a pattern for the whole value there.
func (a answer) want(pairs ...string) answer {
	a.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := a.at(pairs[i]); !regexp.MustCompile(`(?s)\A(?:` + pairs[i+1] + `)\z`).MatchString(got) {
			a.t.Fatalf("%s is %q, want %q, in %v", pairs[i], got, pairs[i+1], a.value)
		}
	}
	return a
}

func (u *user) connect(args ...string) *mcpClient {
	t := u.t
	t.Helper()
	modules := filepath.Dir(os.Getenv("DOJO_TEST_AGENTS"))
	if _, err := os.Stat(filepath.Join(modules, "@modelcontextprotocol/sdk")); err != nil {
		testenv.Missing(t, "the TypeScript MCP client beside the CLIs in DOJO_TEST_AGENTS")
	}
	script, _ := filepath.Abs("testdata/mcp/client.cjs")
	cmd := u.command(testenv.Require(t, "node"), append([]string{script, "mcp"}, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(cmd.Env, "NODE_PATH="+modules), &stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c, lines := &mcpClient{t: t, called: map[string]bool{}}, bufio.NewReader(out)
	c.leave = sync.OnceFunc(func() {
		_ = in.Close()
		if err := cmd.Wait(); err != nil && t.Context().Err() == nil {
			t.Errorf("the client ended with %v:\n%s", err, &stderr)
		}
	})
	t.Cleanup(c.leave)
	c.ask = func(method, params string) answer {
		t.Helper()
		_, _ = fmt.Fprintf(in, "[%q, %s]\n", method, params)
		line, err := lines.ReadBytes('\n')
		a := answer{t: t}
		if err != nil || json.Unmarshal(line, &a.value) != nil {
			c.leave()
			t.Fatalf("%s %s: %v: %s", method, params, err, line)
		}
		return a
	}
	// Only after listing the tools does the client know their schemas.
	c.ask("listTools", "{}")
	return c
}

func (c *mcpClient) try(tool, input string, args ...any) answer {
	c.t.Helper()
	return c.ask("callTool", fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, fmt.Sprintf(input, args...)))
}

// call returns the structured result of a call that has to succeed.
func (c *mcpClient) call(tool, input string, args ...any) answer {
	c.t.Helper()
	a := c.try(tool, input, args...).want("isError", `\(no isError\)`, "content.0.text", `\{.*`)
	c.called[tool] = true
	return answer{c.t, a.value.(map[string]any)["structuredContent"]}
}

// refused makes a call that has to give a tool error.
func (c *mcpClient) refused(saying, tool, input string, args ...any) {
	c.t.Helper()
	c.try(tool, input, args...).want("isError", "true", "content.0.text", ".*"+saying+".*")
}

// await polls a task until it has a status.
func (c *mcpClient) await(id, status string) (got answer) {
	c.t.Helper()
	eventually(func() bool {
		got = c.call("task_get", `{"task_id": %q}`, id)
		return got.at("task.status") == status || got.at("task.status") == "failed"
	})
	return got.want("task.status", status)
}
