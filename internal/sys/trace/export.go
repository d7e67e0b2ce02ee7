package trace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
)

// flushWait is the longest that a collector can hold up dojo's exit.
const flushWait = 2 * time.Second

// Export returns a context whose spans go to the collector that the process's
// OTEL_EXPORTER_OTLP_* variables name, if they name one. Call flush before exit.
// A collector's failure is no failure of the work, so it goes to warn, once.
func Export(ctx context.Context, warn func(string)) (_ context.Context, flush func()) {
	disabled := strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none"
	if disabled || otlpSetting("ENDPOINT") == "" || sinkOf(ctx).tracer != nil {
		return ctx, func() {}
	}
	var once sync.Once
	failed := func(err error) { once.Do(func() { warn(fmt.Sprintf("traces were not exported: %v", err)) }) }
	if otlpSetting("PROTOCOL") == "grpc" {
		warn("traces are not exported: dojo speaks OTLP over HTTP, so set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf")
		return ctx, func() {}
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		failed(err)
		return ctx, func() {}
	}
	// What is malformed in OTEL_RESOURCE_ATTRIBUTES is left out, and the rest stands.
	service, _ := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "dojo")), resource.WithFromEnv())
	provider := sdk.NewTracerProvider(sdk.WithBatcher(reporting{exporter, failed}), sdk.WithResource(service))
	return context.WithValue(ctx, sinkKey{}, sink{tracer: provider.Tracer(scopeName)}), func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushWait)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			failed(fmt.Errorf("the collector did not answer within %s", flushWait))
		}
	}
}

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// reporting keeps an exporter's errors from OpenTelemetry's global logger.
type reporting struct {
	sdk.SpanExporter
	failed func(error)
}

func (r reporting) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	if err := r.SpanExporter.ExportSpans(ctx, spans); err != nil {
		r.failed(err)
	}
	return nil
}
