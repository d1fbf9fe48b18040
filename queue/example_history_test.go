package queue_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// openUsedQueue returns a queue in which job 1 has succeeded, and jobs 2 and 3 are dead.
func openUsedQueue(ctx context.Context) (_ *queue.Queue, cleanup func()) {
	q, cleanup := openExampleQueue()
	must(sendEmail.EnqueueMany(ctx, q, []Email{{To: "ada@example.com"}, {To: "bob@example.org"}, {To: "eve@example.org"}}))
	w := worker.New(q, worker.Concurrency(1))
	worker.Handle(w, sendEmail, func(_ context.Context, job *worker.Job[Email]) error {
		if job.ID == 1 {
			return nil
		}
		return worker.Permanent(fmt.Errorf("no mailbox for %s", job.Payload.To))
	})
	check(w.Drain(ctx))
	return q, cleanup
}

func ExampleQueue_At_beforeAFailure() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	failure := must(q.History(ctx, 2))[2]
	before := q.At(queue.AtSeq(failure.Seq - 1)) // or queue.AtTime(lastNight)
	fmt.Println("then:", must(before.Get(ctx, 2)).State, "with", must(before.Stats(ctx)).Queued, "queued")
	fmt.Println("now:", must(q.Get(ctx, 2)).State, "with", must(q.Stats(ctx)).Queued, "queued")
	// Output:
	// then: running with 1 queued
	// now: dead with 0 queued
}

func ExampleQueue_Events_ofKind() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	// With queue.Follow(), the loop would go on to wait for more.
	for event, err := range q.Events(ctx, 0, queue.OfKind(queue.EventSucceeded, queue.EventDead)) {
		check(err)
		fmt.Println("job", event.Job, event.Kind)
	}
	// Output:
	// job 1 succeeded
	// job 2 dead
	// job 3 dead
}

func ExampleQueue_Explain() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	job := must(sendEmail.Enqueue(ctx, q, Email{To: "ada@example.com"}, queue.After(2)))
	for _, finding := range must(q.Explain(ctx, job.ID)).Findings {
		fmt.Printf("%s: %s\n%s\n", finding.Code, finding.Why, finding.Next)
	}
	// Output:
	// parent_dead: It waits for job 2, which is dead.
	// `rewindq retry 2` runs the parent again, and this job follows if it succeeds.
}

func ExampleQueue_Errors() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	for _, group := range must(q.Errors(ctx, queue.ErrorFilter{State: queue.Dead})) {
		fmt.Printf("%d × %s: %s\n", group.Count, group.Task, group.Message)
		fmt.Printf("such as job %d: %s\n", group.SampleJob, group.SampleError)
	}
	// Output:
	// 2 × send_email: no mailbox for <address>
	// such as job 3: no mailbox for eve@example.org
}

func ExampleQueue_Prune() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	fmt.Println(must(q.Prune(ctx, queue.PruneOptions{Dead: true, DryRun: true})), "with the dead ones")
	fmt.Println(must(q.Prune(ctx, queue.PruneOptions{})), "pruned") // Without OlderThan, of any age.
	_, err := q.At(queue.AtSeq(3)).Stats(ctx)
	fmt.Println("its time is forgotten:", errors.Is(err, queue.ErrPruned))
	// Output:
	// 3 with the dead ones
	// 1 pruned
	// its time is forgotten: true
}

func ExampleQueue_Backup() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()
	dir := must(os.MkdirTemp("", "backups"))
	defer os.RemoveAll(dir)

	path := filepath.Join(dir, "nightly.db")
	check(q.Backup(ctx, path))

	backup := must(queue.Open(path, queue.ReadOnly()))
	defer backup.Close()
	stats := must(backup.Stats(ctx))
	fmt.Println(stats.Succeeded, "succeeded,", stats.Dead, "dead")
	// Output: 1 succeeded, 2 dead
}
