package conformance_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// The jobs fill several checkpoints, blocks and parts of a parallel scan.
func TestLookupsAndScansOfALongHistoryFindWhatAFullListDoes(t *testing.T) {
	const jobs = 20_000
	q := testqueue.New(t, testqueue.CheckpointEvery(3000))
	payloads := map[int]json.RawMessage{
		11: []byte(`"a NeeDLE kit"`), 9000: []byte(`"\u006eeedle \u212ait"`), 17_001: []byte("\"needle \u212aİt\""), 19_999: []byte(`"needle\/Übung"`),
	}
	requests := make([]queue.Request, jobs)
	for i := range requests {
		requests[i] = queue.Request{Task: fmt.Sprint("task", i%4001/4000), Payload: i, Options: []queue.Option{queue.MaxAttempts(1)}}
		if payload := payloads[i]; payload != nil {
			requests[i].Payload = payload
		}
		if i%2 == 0 {
			requests[i].Options = append(requests[i].Options, queue.Key(fmt.Sprint("key", i%6000)))
		}
		if i%8 == 1 {
			requests[i].Options = append(requests[i].Options, queue.Key("hot"), queue.Delay(time.Hour))
		}
	}
	q.MustEnqueueMany(requests...)
	q.Drain(q.WorkerFor("task0", func(_ context.Context, job *rawJob) error {
		if job.ID%1500 == 0 {
			return fmt.Errorf("no Needle in %d", job.ID)
		}
		return nil
	}, worker.Concurrency(2000)))
	check := func() {
		all := q.MustList(queue.Filter{})
		for _, filter := range []queue.Filter{
			{Key: "key42"}, {Key: "hot"}, {Key: "hot", From: 9000}, {Key: "none"}, {Task: "task1"}, {State: queue.Dead},
			{Search: "needle"}, {Search: "needle kit"}, {Search: "e/ü"}, {Search: "Ü"}, {Search: "777"}, {Search: "777", Limit: 30}, {Search: "nowhere"},
		} {
			for _, filter.Newest = range []bool{false, true} {
				expect.Equal(t, fmt.Sprintf("%+v", filter), q.MustList(filter), matching(all, filter))
			}
		}
	}
	check()
	groups := expect.Must(q.Errors(q.Ctx, queue.ErrorFilter{Task: "task0"}))
	expect.Equal(t, "the failures", fmt.Sprint(len(groups), groups[0].Count, groups[0].Dead), "1 13 13")
	q.MustPrune(queue.PruneOptions{})
	q.Restart()
	check()
}

func matching(all []queue.Job, f queue.Filter) (jobs []queue.Job) {
	all = slices.Clone(all)
	if f.Newest {
		slices.Reverse(all)
	}
	for _, job := range all {
		text := string(job.Payload)
		_ = json.Unmarshal(job.Payload, &text) // A number stays as it is.
		found := strings.Contains(strings.ToLower(text+"\n"+job.LastError), strings.ToLower(f.Search))
		reached := f.From == 0 || job.ID == f.From || job.ID < f.From == f.Newest
		named := cmp.Or(f.Key, job.Key) == job.Key && cmp.Or(f.Task, job.Task) == job.Task && cmp.Or(f.State, job.State) == job.State
		if found && reached && named && (f.Limit == 0 || len(jobs) < f.Limit) {
			jobs = append(jobs, job)
		}
	}
	return jobs
}
