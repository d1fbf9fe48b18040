package sqlexport

import (
	"context"
	"iter"

	"github.com/rewindq/rewindq/queue"
)

// An Option changes how [Export] or [Follow] works.
type Option func(*source)

// WithProgress calls report as the file is written, on the caller's goroutine,
// with the number of the latest event written and of the last that is to be.
// The total grows if the queue has to be read further.
func WithProgress(report func(done, total int64)) Option {
	return func(s *source) { s.report = report }
}

// A source is a queue that is being exported.
type source struct {
	queue  *queue.Queue
	report func(done, total int64)
	shown  int64 // the moment that the file showed before this transaction
}

func newSource(q *queue.Queue, options []Option) source {
	s := source{queue: q, report: func(_, _ int64) {}}
	for _, option := range options {
		option(&s)
	}
	return s
}

// A span is the part of the log after one event, up to and including another.
type span struct{ after, last int64 }

func (s span) empty() bool { return s.after >= s.last }

// head is the number of the queue's last event, which always ends a command.
func (s source) head(ctx context.Context) (int64, error) {
	stats, err := s.queue.Stats(ctx)
	return stats.Seq, err
}

// events yields those events of a span that have not been pruned.
func (s source) events(ctx context.Context, part span, options ...queue.EventOption) iter.Seq2[queue.Event, error] {
	return func(yield func(queue.Event, error) bool) {
		if part.empty() {
			return
		}
		for event, err := range s.queue.Events(ctx, part.after+1, append(options, queue.Kept())...) {
			if event.Seq > part.last || !yield(event, err) || event.Seq == part.last {
				return
			}
		}
	}
}
