//go:build linux

package faults_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/queue"
)

// A container's own folder goes when the container does, and a tail would go with it.
func TestAFileMountedWithoutItsFolderHoldsEveryAcknowledgedJob(t *testing.T) {
	onSmallDisk(t, func(container string) {
		const jobs = 50
		host, inside := filepath.Join(t.TempDir(), "q.db"), filepath.Join(container, "q.db")
		check(t, eventlog.Create(host))
		check(t, os.WriteFile(inside, nil, 0o600))
		check(t, syscall.Mount(host, inside, "", syscall.MS_BIND, ""))
		q, err := queue.Open(inside)
		check(t, err)
		defer q.Close()
		for range jobs {
			check(t, errorOf(q.Enqueue(t.Context(), "task", nil)))
		}
		left, err := os.ReadFile(host)
		check(t, err)
		check(t, os.WriteFile(host+".left", left, 0o600))
		after, err := queue.Open(host+".left", queue.ReadOnly())
		check(t, err)
		defer after.Close()
		if stats, err := after.Stats(t.Context()); err != nil || stats.Queued != jobs {
			t.Errorf("the file alone holds %d of %d jobs: %v", stats.Queued, jobs, err)
		}
	})
}
