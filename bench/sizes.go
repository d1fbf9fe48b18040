package main

import (
	"context"
	cryptorand "crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/google/uuid"
	"github.com/jonboulle/clockwork"
	"golang.org/x/sync/errgroup"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const failEvery = 50 // 2% of a sample's jobs fail once

var sampleTasks = historyTasks[:4]

// A sample is a kind of traffic whose size on disk is measured.
type sample struct {
	name    string
	fewer   int // it has -jobs divided by this
	payload func() json.RawMessage
	keyed   bool
	quiet   bool // it gets one job a second, on a fake clock
}

var samples = []sample{
	{name: "sample", fewer: 1, payload: samplePayload},
	{name: "sample with keys", fewer: 1, payload: samplePayload, keyed: true},
	{name: "random 100 B", fewer: 1, payload: randomPayload(payloadBytes)},
	{name: "random 10 KiB", fewer: 10, payload: randomPayload(10 << 10)},
	{name: "quiet sample", fewer: 10, payload: samplePayload, quiet: true},
}

func samplePayload() json.RawMessage {
	return fmt.Appendf(nil, `{"order":%q,"user":%d,"cents":%d,"currency":%q,"qty":%d}`,
		uuid.NewString(), 100_000+rand.N(900_000), 1000+rand.N(9000), pick("EUR", "USD", "GBP"), 1+rand.N(9))
}

// randomPayload makes JSON strings of base64 that have the given size with their quotes.
func randomPayload(size int) func() json.RawMessage {
	return func() json.RawMessage {
		random := make([]byte, size)
		_, _ = cryptorand.Read(random) // It never fails.
		return json.RawMessage(`"` + base64.StdEncoding.EncodeToString(random)[:size-2] + `"`)
	}
}

// measureSizes gives the size of each sample's closed queue, which is never compacted.
func measureSizes(ctx context.Context, s settings, out io.Writer) error {
	for _, sample := range samples {
		jobs := int64(max(s.jobs/sample.fewer, 1))
		var clock *clockwork.FakeClock
		if sample.quiet {
			clock = clockwork.NewFakeClock()
		}
		err := inFolder(s.dir, func(dir string) error {
			err := withQueue(filepath.Join(dir, rewindqFile), func(q *queue.Queue) error { return sample.run(ctx, q, jobs, clock) }, onClock(clock))
			if err != nil {
				return err
			}
			size, err := diskUsage(dir)
			if err == nil {
				printFigures(out, "bytes a job, "+sample.name, humanize.Comma(jobs)+" jobs", bytesPerJob, float64(size)/float64(jobs))
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
	}
	return nil
}

// run has the jobs finished as they come. Only a quiet sample has a clock.
func (s sample) run(ctx context.Context, q *queue.Queue, jobs int64, clock *clockwork.FakeClock) error {
	producers := 64
	if s.quiet {
		producers = 1
	}
	flowing, stop := context.WithCancel(ctx)
	defer stop()
	var sent, succeeded atomic.Int64
	waiting := make(chan struct{}, maxWaiting)
	handle := func(_ context.Context, job *worker.Job[json.RawMessage]) error {
		if s.quiet {
			clock.Advance(rand.N(50 * time.Millisecond))
		}
		if job.ID%failEvery == 0 && job.Attempt == 1 {
			return worker.RetryAfter(0, connectionRefused(job.ID))
		}
		<-waiting
		if succeeded.Add(1) == jobs {
			stop()
		}
		return nil
	}
	w := worker.New(q, worker.Concurrency(64))
	for _, task := range sampleTasks {
		worker.Handle(w, queue.NewTask[json.RawMessage](task), handle)
	}
	group, flowing := errgroup.WithContext(flowing)
	group.Go(func() error { return w.Run(flowing) })
	group.Go(func() error {
		return repeat(flowing, producers, func() error {
			room := waiting
			if sent.Add(1) > jobs {
				room = nil
			}
			select {
			case room <- struct{}{}:
				return s.enqueue(ctx, q, clock)
			case <-flowing.Done():
				return nil
			}
		})
	})
	return errors.Join(group.Wait(), expectSucceeded(ctx, q, jobs))
}

func (s sample) enqueue(ctx context.Context, q *queue.Queue, clock *clockwork.FakeClock) error {
	var options []queue.Option
	if s.keyed {
		options = append(options, queue.Key(customerKey(rand.Uint64N(keyCount))))
	}
	job, err := q.Enqueue(ctx, pick(sampleTasks...), s.payload(), options...)
	if err != nil || !s.quiet {
		return err
	}
	_, err = q.Wait(ctx, job.ID)
	clock.Advance(time.Second/2 + rand.N(time.Second))
	return err
}
