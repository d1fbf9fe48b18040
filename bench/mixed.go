package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// sharedSource lets many goroutines draw from one distribution.
type sharedSource struct{}

func (sharedSource) Uint64() uint64 { return rand.Uint64() }

// skewedKeys gives its commonest key to one job in 60, and its 100 commonest to more than a third.
var skewedKeys = rand.NewZipf(rand.New(sharedSource{}), 1.1, 10, keyCount-1)

// mixedSize is under 200 bytes for about half of all jobs, and up to 25 KiB for ever fewer.
func mixedSize() int {
	size := payloadBytes
	for size < 12_000 && rand.N(2) == 0 {
		size *= 2
	}
	return size + rand.N(size)
}

func mixedOptions() []queue.Option {
	options := []queue.Option{
		queue.Priority(rand.N(5)), queue.Key(strconv.FormatUint(skewedKeys.Uint64(), 10)),
		queue.MaxAttempts(20), queue.Backoff(time.Millisecond, 10*time.Millisecond),
	}
	if rand.N(5) == 0 {
		options = append(options, queue.Delay(rand.N(20*time.Millisecond)))
	}
	return options
}

func failSometimes(context.Context, *worker.Job[padded]) error {
	if rand.N(10) == 0 {
		return errors.New("the service is busy")
	}
	return nil
}
