// Tracing passes an OpenTelemetry trace from a producer to a handler through the
// job's headers, and prints the spans. The part to copy is tracing.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var sendReceipt = queue.NewTask[string]("send_receipt", queue.Backoff(0, 0))

func checkout(ctx context.Context, tracer trace.Tracer, q *queue.Queue) error {
	ctx, span := tracer.Start(ctx, "checkout", trace.WithSpanKind(trace.SpanKindProducer))
	defer span.End()
	_, err := sendReceipt.Enqueue(ctx, q, "reader@example.com", withTrace(ctx)...)
	return err
}

func send(_ context.Context, job *worker.Job[string]) error {
	if job.Attempt == 1 {
		return errors.New("smtp: connection refused")
	}
	return nil
}

// run keeps its spans in memory, where an application would export them.
func run(ctx context.Context) ([]sdk.ReadOnlySpan, error) {
	dir, err := os.MkdirTemp("", "rewindq-tracing")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	q, err := queue.Open(filepath.Join(dir, "rewindq.db"))
	if err != nil {
		return nil, err
	}
	defer q.Close()

	spans := tracetest.NewSpanRecorder()
	tracer := sdk.NewTracerProvider(sdk.WithSpanProcessor(spans)).Tracer("shop")
	if err := checkout(ctx, tracer, q); err != nil {
		return nil, err
	}
	w := worker.New(q, worker.Use(traced(tracer)))
	worker.Handle(w, sendReceipt, send)
	if err := w.Drain(ctx); err != nil {
		return nil, err
	}
	return spans.Ended(), nil
}

func main() {
	spans, err := run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range spans {
		id := span.SpanContext()
		fmt.Printf("trace %s  span %s  parent %s  %-12s  %s\n",
			id.TraceID(), id.SpanID(), span.Parent().SpanID(), span.Name(), span.Status().Description)
	}
}
