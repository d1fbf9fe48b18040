package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// jobFlags are the settings that are stored with a job.
type jobFlags struct {
	options            []queue.Option
	opening            []queue.OpenOption
	headers            []string
	unique, idempotent string
}

// addTo adds those that a schedule's jobs can have too.
func (j *jobFlags) addTo(cmd *cobra.Command) {
	flags, options := cmd.Flags(), &j.options
	parsedFlag(flags, "queue", fmt.Sprintf("put it in this `QUEUE` (default %q)", queue.DefaultQueue),
		parse.Text, asOption(options, queue.InQueue))
	parsedFlag(flags, "priority", "run it before due jobs with a lower `N` (default 0)", parse.Int, asOption(options, queue.Priority))
	parsedFlag(flags, "max-attempts", fmt.Sprintf("give up after `N` attempts (default %d)", queue.DefaultMaxAttempts),
		parse.Int, asOption(options, queue.MaxAttempts))
	parsedFlag(flags, "backoff", fmt.Sprintf("wait `BASE[,LIMIT]` to retry, doubling (default %s,%s)",
		words.Duration(queue.DefaultBackoffBase), words.Duration(queue.DefaultBackoffLimit)),
		parse.Backoff, func(backoff queue.Option) { *options = append(*options, backoff) })
	parsedFlag(flags, "timeout", "stop an attempt after `DURATION` (default none)", parse.Duration, asOption(options, queue.Timeout))
	flags.StringArrayVar(&j.headers, "header", nil, "add the header `KEY=VALUE`; repeat it for more")
	parsedFlag(flags, "key", "run jobs of this `KEY` one at a time, in order", parse.Text, asOption(options, queue.Key))
	parsedFlag(flags, "unique", "skip it while a job with this `KEY` is unfinished", parse.Text, into(&j.unique))
}

// addOneOffTo adds those that make sense only for a job that is enqueued once.
func (j *jobFlags) addOneOffTo(cmd *cobra.Command, clock parse.Clock) {
	flags, options := cmd.Flags(), &j.options
	parsedFlag(flags, "idempotent", "skip it while a job with this `KEY` is kept", parse.Text, into(&j.idempotent))
	parsedFlag(flags, "after", "wait until the jobs with these `IDS` succeed, like 3,4", parse.List(parse.ID),
		asOption(options, func(ids []int64) queue.Option {
			j.opening = []queue.OpenOption{queue.MustExist()} // A parent can only be in a queue that exists.
			return queue.After(ids...)
		}))
	parsedFlag(flags, "delay", "make it due after `DURATION`, like 90s, 1h30m or 7d", parse.Duration, asOption(options, queue.Delay))
	parsedFlag(flags, "run-at", "make it due at `TIME`, like '2027-01-02 15:04'", clock.Time, asOption(options, queue.RunAt))
}

// request lacks only a payload.
func (j *jobFlags) request(task string) (queue.Request, error) {
	headers, err := parse.Pairs(j.headers, "KEY=VALUE")
	if err != nil {
		return queue.Request{}, usageErrorf("--header: %w", err)
	}
	options := slices.Concat(j.options, j.identity(""))
	for _, header := range headers {
		options = append(options, queue.Header(header.Name, header.Value))
	}
	return queue.Request{Task: task, Options: options}, nil
}

// numberKeys gives a file's jobs the keys KEY:1, KEY:2 and so on. With one key
// for all, every job but the first would be a duplicate. Elements get other keys
// than lines, because a one-line file that is an array turns into lines as it grows.
func (j *jobFlags) numberKeys(requests []queue.Request, oneArray bool) error {
	if j.unique == "" && j.idempotent == "" {
		return nil
	}
	numbering := ":%d"
	if oneArray {
		numbering = "[%d]"
	}
	for i := range requests {
		requests[i].Options = slices.Concat(requests[i].Options, j.identity(fmt.Sprintf(numbering, i+1)))
	}
	return requests[len(requests)-1].Check() // Its keys are the longest.
}

func (j *jobFlags) identity(suffix string) (options []queue.Option) {
	if j.unique != "" {
		options = append(options, queue.Unique(j.unique+suffix))
	}
	if j.idempotent != "" {
		options = append(options, queue.Idempotent(j.idempotent+suffix))
	}
	return options
}
