package trace_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dojo/dojo/internal/sys/trace"
)

func TestWithNowhereToGoSpansAreNotMade(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
	ctx, flush := trace.Export(t.Context(), func(warning string) { t.Error(warning) })
	defer flush()
	if allocs := testing.AllocsPerRun(10, func() { trace.Event(ctx, trace.Error, trace.Attrs{}) }); ctx != t.Context() || allocs > 1 {
		t.Errorf("%v allocations", allocs)
	}
}

func collect(t *testing.T, handler http.HandlerFunc) (recorded []trace.Span, warnings []string) {
	t.Helper()
	collector := httptest.NewServer(handler)
	t.Cleanup(collector.Close)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.URL+"/v1/traces")
	t.Setenv("OTEL_SERVICE_NAME", "my-service")
	ctx, flush := trace.Export(t.Context(), func(warning string) { warnings = append(warnings, warning) })
	ctx, finish := trace.Activity(trace.Record(ctx), trace.Attrs{Agent: "claude", Task: "t-1"})
	trace.Event(ctx, trace.ToolInvocation, trace.Attrs{Tokens: 7, CostUSD: new(0.5)})
	finish("", errors.New("it broke"))
	flush()
	return trace.Recorded(ctx), warnings
}

func TestTheStandardVariablesExportWhatIsRecorded(t *testing.T) {
	received := make(chan string, 1)
	spans, warnings := collect(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	})
	if len(spans) != 3 || spans[1].Parent != spans[0].ID || spans[2].Error != "it broke" || len(warnings) > 0 {
		t.Fatalf("%+v, %q", spans, warnings)
	}
	body := <-received
	for _, want := range []string{"my-service", "AGENT_ACTIVITY_START", "t-1", "TOOL_INVOCATION", "token_count", "cost_usd", "ERROR", "it broke"} {
		if !strings.Contains(body, want) {
			t.Errorf("the collector did not get %q", want)
		}
	}
}

func TestAFailingCollectorCostsOneWarning(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"refuses": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"hangs":   func(http.ResponseWriter, *http.Request) { <-t.Context().Done() },
	} {
		if _, warnings := collect(t, handler); len(warnings) != 1 {
			t.Errorf("a collector that %s: %q", name, warnings)
		}
	}
}
