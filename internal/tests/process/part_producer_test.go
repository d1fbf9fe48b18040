//go:build linux

package process_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/queue"
)

// inPairs repeats step in two goroutines, so that a guest has calls to merge, until ctx ends.
func inPairs(ctx context.Context, p part, pause time.Duration, step func(random *rand.Rand, name string)) {
	var both sync.WaitGroup
	for side := range uint64(2) {
		both.Go(func() {
			random := rand.New(rand.NewPCG(p.Seed, side))
			for n := 0; ctx.Err() == nil; n++ {
				step(random, fmt.Sprint(p.Name, "/", side, "/", n))
				time.Sleep(upTo(random, pause))
			}
		})
	}
	both.Wait()
}

func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(limit)))
}

func produce(ctx context.Context, q *queue.Queue, p part) {
	inPairs(ctx, p, 20*time.Millisecond, func(random *rand.Rand, name string) {
		tickets := make([]ticket, 1+random.IntN(3))
		for i := range tickets {
			tickets[i] = ticket{Batch: name, Place: i, Of: len(tickets)}
			if random.IntN(10) == 0 { // Some outlast a takeover, so that a false loss would overlap.
				tickets[i].Takes = upTo(random, 400*time.Millisecond)
			}
		}
		jobs, err := timed.EnqueueMany(context.Background(), q, tickets, queue.MaxAttempts(1000))
		child.Check(err)
		for i, job := range jobs {
			child.Say(child.Remark{Kind: acknowledged, Job: job.ID, Data: child.Encode(tickets[i])})
		}
	})
}
