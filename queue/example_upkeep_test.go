package queue_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/queue"
)

func ExampleReadOnly() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "rewindq"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "rewindq.db")
	q := must(queue.Open(path))
	defer q.Close()
	job := must(sendEmail.Enqueue(ctx, q, Email{To: "reader@example.com"}))

	viewer := must(queue.Open(path, queue.ReadOnly())) // This could be in another process.
	defer viewer.Close()
	fmt.Println(must(viewer.Get(ctx, job.ID)).State)
	fmt.Println(errors.Is(viewer.Cancel(ctx, job.ID), queue.ErrReadOnly))
	// Output:
	// queued
	// true
}

func ExampleQueue_SetRetention() {
	ctx := context.Background()
	q, cleanup := openExampleQueue()
	defer cleanup()

	check(q.SetRetention(ctx, queue.Retention{OlderThan: 7 * 24 * time.Hour}))
	fmt.Printf("%+v\n", must(q.Retention(ctx)))
	// Output: {OlderThan:168h0m0s Dead:false}
}

func ExampleQueue_Compact() {
	ctx := context.Background()
	q, cleanup := openExampleQueue()
	defer cleanup()
	must(sendEmail.EnqueueMany(ctx, q, make([]Email, 10_000)))
	must(q.CancelAll(ctx, queue.Filter{}))
	must(q.Prune(ctx, queue.PruneOptions{}))

	before := must(q.Stats(ctx)).FileBytes
	check(q.Compact(ctx))
	fmt.Println("smaller:", must(q.Stats(ctx)).FileBytes < before)
	// Output: smaller: true
}

func ExampleQueue_Verify() {
	ctx := context.Background()
	q, cleanup := openUsedQueue(ctx)
	defer cleanup()

	err := q.Verify(ctx)
	if errors.Is(err, queue.ErrDamaged) {
		err = q.Rebuild(ctx) // If the events themselves are damaged, see Salvage.
	}
	fmt.Println(err)
	// Output: <nil>
}

func ExampleSalvage() {
	ctx := context.Background()
	dir := must(os.MkdirTemp("", "rewindq"))
	defer os.RemoveAll(dir)
	path, newPath := filepath.Join(dir, "rewindq.db"), filepath.Join(dir, "saved.db")
	q := must(queue.Open(path))
	must(sendEmail.EnqueueMany(ctx, q, []Email{{"ada@example.com"}, {testkit.Noise(20_000)}, {"eve@example.com"}}))
	check(q.Close())
	// A bad disk wipes a sector in the middle of the second job, which is large enough for a block of its own.
	file := must(os.ReadFile(path))
	clear(file[bytes.Index(file, []byte("ada@"))+8192:][:512])
	check(os.WriteFile(path, file, 0o600))

	losses := must(queue.Salvage(ctx, path, newPath))
	for id := range losses.Jobs.All() {
		fmt.Println("lost job", id)
	}
	saved := must(queue.Open(newPath))
	defer saved.Close()
	for job, err := range saved.List(ctx, queue.Filter{}) {
		check(err)
		fmt.Println("kept job", job.ID)
	}
	// Output:
	// lost job 2
	// kept job 1
	// kept job 3
}
