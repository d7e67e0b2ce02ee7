// Package trace reports what dojo does as OpenTelemetry spans. The context
// carries where they go: to a collector after [Export], into memory after
// [Record], and otherwise nowhere, at no cost.
package trace

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	otel "go.opentelemetry.io/otel/trace"
)

const scopeName = "dojo"

// A sink is where the spans of a context go.
type sink struct {
	tracer otel.Tracer
	// log is nil unless spans are being recorded.
	log *log
}

type sinkKey struct{}

func sinkOf(ctx context.Context) sink {
	s, _ := ctx.Value(sinkKey{}).(sink)
	return s
}

type log struct {
	mu    sync.Mutex
	spans []Span
}

// add keeps a span that has started, and returns its index.
func (l *log) add(span Span) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spans = append(l.spans, span)
	return len(l.spans) - 1
}

func (l *log) finish(index int, attrs Attrs, took time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spans[index].Attrs, l.spans[index].DurationMS = attrs, took.Milliseconds()
}

// Record returns a context whose spans are kept for [Recorded].
func Record(ctx context.Context) context.Context {
	s := sinkOf(ctx)
	s.log = new(log)
	if s.tracer == nil {
		s.tracer = sdk.NewTracerProvider().Tracer(scopeName)
	}
	return context.WithValue(ctx, sinkKey{}, s)
}

// Recorded returns the spans since [Record], in the order that they started.
func Recorded(ctx context.Context) []Span {
	l := sinkOf(ctx).log
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.spans)
}

// Start opens a span, which is the parent of those started with the returned
// context. The span has the attributes that *attrs holds when end is called.
func Start(ctx context.Context, kind Kind, attrs *Attrs) (_ context.Context, end func()) {
	s := sinkOf(ctx)
	if s.tracer == nil {
		return ctx, func() {}
	}
	started, parent := time.Now(), otel.SpanContextFromContext(ctx)
	ctx, span := s.tracer.Start(ctx, string(kind))
	at := 0
	if s.log != nil {
		id := span.SpanContext()
		kept := Span{TraceID: id.TraceID().String(), ID: id.SpanID().String(), Kind: kind, Start: started.UTC()}
		if parent.IsValid() {
			kept.Parent = parent.SpanID().String()
		}
		at = s.log.add(kept)
	}
	return ctx, func() {
		span.SetAttributes(attrs.keyValues()...)
		if attrs.Error != "" {
			span.SetStatus(codes.Error, attrs.Error)
		}
		span.End()
		if s.log != nil {
			s.log.finish(at, *attrs, time.Since(started))
		}
	}
}

// Event adds a span for something that takes no time.
func Event(ctx context.Context, kind Kind, attrs Attrs) {
	_, end := Start(ctx, kind, &attrs)
	end()
}

// Activity opens the span of an agent's piece of work. Calling finish closes it,
// after an [ActivityComplete] with the summary or, if err is not nil, an [Error].
func Activity(ctx context.Context, attrs Attrs) (_ context.Context, finish func(summary string, err error)) {
	ctx, end := Start(ctx, ActivityStart, &attrs)
	return ctx, func(summary string, err error) {
		if err != nil {
			Event(ctx, Error, Attrs{Agent: attrs.Agent, Error: err.Error()})
		} else {
			Event(ctx, ActivityComplete, Attrs{Agent: attrs.Agent, Summary: summary})
		}
		end()
	}
}
