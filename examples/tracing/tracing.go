package main

import (
	"context"
	"encoding/json"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// w3c writes and reads the headers traceparent and tracestate.
var w3c propagation.TraceContext

// withTrace returns the options that store the span of ctx in a job's headers.
func withTrace(ctx context.Context) (options []queue.Option) {
	headers := propagation.MapCarrier{}
	w3c.Inject(ctx, headers)
	for name, value := range headers {
		options = append(options, queue.Header(name, value))
	}
	return options
}

// traced runs each attempt in a span whose parent is the one in the job's headers.
func traced(tracer trace.Tracer) worker.Middleware {
	return func(next worker.Handler) worker.Handler {
		return func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
			ctx, span := tracer.Start(w3c.Extract(ctx, propagation.MapCarrier(job.Headers)), job.Task,
				trace.WithSpanKind(trace.SpanKindConsumer),
				trace.WithAttributes(attribute.Int64("job.id", job.ID), attribute.Int("job.attempt", job.Attempt)))
			defer span.End()
			err := next(ctx, job)
			if _, snoozed := worker.AsSnooze(err); err != nil && !snoozed {
				span.SetStatus(codes.Error, err.Error())
			}
			return err
		}
	}
}
