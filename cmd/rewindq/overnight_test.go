//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/shell"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// The night of docs/debugging.md. One job in 200 is a mail through a relay that goes
// down, and one in 200 a thumbnail from a client that begins to send a width of 0.
var (
	dusk        = time.Date(2025, 1, 1, 22, 0, 0, 0, time.UTC)
	relayDown   = dusk.Add(200 * time.Minute)
	clientBreak = dusk.Add(400 * time.Minute)
	dawn        = dusk.Add(500 * time.Minute)
)

// overnight makes rewindq.db a small copy of that night's queue: 5,000 jobs, of which 20 die.
func overnight(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(passNight(context.Background(), ts.MkAbs("rewindq.db"), "sh "+shellWord(ts.MkAbs("thumbnail.sh")), 20*time.Minute, 200))
}

// passNight enqueues and runs a batch of jobs at each step of a fake clock.
func passNight(ctx context.Context, path, thumbnailCommand string, step time.Duration, batch int) error {
	clock := clockwork.NewFakeClockAt(dusk)
	q, err := queue.Open(path, queue.WithLogger(nil), func(c *backend.Config) { c.Clock = clock })
	if err != nil {
		return err
	}
	runner := shell.NewRunner()
	defer runner.Close()
	w := nightWorker(q, clock, runner.Handler(thumbnailCommand))
	for n := 1; err == nil && clock.Now().Before(dawn.Add(2*step)); clock.Advance(step) {
		var requests []queue.Request
		for ; len(requests) < batch && clock.Now().Before(dawn); n++ {
			requests = append(requests, nightJob(n, clock.Now()))
		}
		_, err = q.EnqueueMany(ctx, requests)
		if err == nil {
			err = w.Drain(ctx)
		}
	}
	return errors.Join(err, q.Close())
}

func nightJob(n int, now time.Time) queue.Request {
	switch {
	case n%200 == 7:
		return queue.Request{Task: "send_email", Payload: map[string]any{"to": fmt.Sprintf("user%d@example.org", n)}}
	case n%2 == 1:
		return queue.Request{Task: "send_email", Payload: map[string]any{"to": fmt.Sprintf("user%d@example.com", n)}}
	case n%200 == 8 && !now.Before(clientBreak):
		return queue.Request{Task: "thumbnail", Payload: map[string]any{"client": "ios-5.2", "image": n, "width": 0}}
	}
	return queue.Request{Task: "thumbnail", Payload: map[string]any{"client": "ios-5.1", "image": n, "width": 1200}}
}

func nightWorker(q *queue.Queue, clock clockwork.Clock, thumbnail worker.Handler) *worker.Worker {
	w := worker.New(q, worker.Name("web-1"), worker.Concurrency(1000))
	worker.Handle(w, queue.NewTask[struct{ To string }]("send_email"), func(_ context.Context, job *worker.Job[struct{ To string }]) error {
		if strings.HasSuffix(job.Payload.To, ".org") && !clock.Now().Before(relayDown) {
			return fmt.Errorf("mail to %s: dial tcp 10.0.3.7:587: connection refused", job.Payload.To)
		}
		return nil
	})
	worker.Handle(w, queue.NewTask[json.RawMessage]("thumbnail"), func(ctx context.Context, job *worker.Job[json.RawMessage]) error {
		if strings.Contains(string(job.Payload), `"width":0`) { // Only these are worth a process.
			return thumbnail(ctx, job)
		}
		return nil
	})
	return w
}
