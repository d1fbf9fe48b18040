//go:build linux

package faults_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// A container's own folder goes when the container does, and a tail would go with it.
func TestAFileMountedWithoutItsFolderHoldsEveryAcknowledgedJob(t *testing.T) {
	onSmallDisk(t, func(container string) {
		const jobs = 50
		host, inside := testqueue.Path(t), filepath.Join(container, "q.db")
		expect.OK(t, store.Create(host))
		expect.OK(t, os.WriteFile(inside, nil, 0o600))
		expect.OK(t, syscall.Mount(host, inside, "", syscall.MS_BIND, ""))
		q, err := queue.Open(inside)
		expect.OK(t, err)
		defer q.Close()
		for range jobs {
			expect.OK(t, expect.ErrorOf(q.Enqueue(t.Context(), "task", nil)))
		}
		left, err := os.ReadFile(host)
		expect.OK(t, err)
		expect.OK(t, os.WriteFile(host+".left", left, 0o600))
		after, err := queue.Open(host+".left", queue.ReadOnly())
		expect.OK(t, err)
		defer after.Close()
		if stats, err := after.Stats(t.Context()); err != nil || stats.Queued != jobs {
			t.Errorf("the file alone holds %d of %d jobs: %v", stats.Queued, jobs, err)
		}
	})
}
