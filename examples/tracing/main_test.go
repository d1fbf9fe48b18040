package main

import (
	"testing"

	"go.opentelemetry.io/otel/codes"
)

func TestEachAttemptIsAChildOfTheProducersSpan(t *testing.T) {
	spans, err := run(t.Context())
	if err != nil || len(spans) != 3 {
		t.Fatalf("got %d spans and %v, want the producer's and two attempts", len(spans), err)
	}
	producer := spans[0].SpanContext()
	for i, status := range []codes.Code{codes.Error, codes.Unset} {
		attempt := spans[i+1]
		if !attempt.Parent().Equal(producer.WithRemote(true)) || attempt.SpanContext().TraceID() != producer.TraceID() {
			t.Errorf("attempt %d has the parent %v, want %v", i+1, attempt.Parent(), producer)
		}
		if attempt.Status().Code != status {
			t.Errorf("attempt %d has the status %v, want %v", i+1, attempt.Status(), status)
		}
	}
}
