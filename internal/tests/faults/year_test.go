package faults_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

var stepsADay = flag.Int("year-steps", 2, "the steps in each day of the year test")

// A year does all that leaves something behind, under names that it never uses again.
type year struct {
	*testqueue.Rig
	step   int
	parent int64 // of a child that never finishes, and of one more in each step
}

// A wear holds the gauges of a queue, and what some calls cost.
type wear struct{ Heap, FileBytes, Events, StatsBytes, PastBytes, BackupBytes, OpenBytes uint64 }

func TestAYearUnderRetentionWearsNothingOut(t *testing.T) {
	dir := expect.Must(testkit.MemoryDir())
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("TMPDIR", dir)
	y := &year{Rig: testqueue.New(t, testqueue.CheckpointEvery(1024))}
	y.Unhurried()
	y.begin()
	var quarters [4]wear
	for day := range 364 {
		for range *stepsADay {
			y.work()
			y.Advance(24 * time.Hour / time.Duration(*stepsADay))
			y.MustPrune(queue.PruneOptions{OlderThan: 48 * time.Hour, Dead: true}) // Retention does this too, but beside the measuring.
		}
		if day%7 == 6 { // Some gauges rise and fall, so a quarter counts by its highest.
			quarters[day/91].raiseTo(y.measure(filepath.Join(dir, "backup.db")))
		}
	}
	t.Logf("by quarter: %+v", quarters)
	for field, early := range reflect.ValueOf(quarters[1]).Fields() {
		if late := reflect.ValueOf(quarters[3]).FieldByIndex(field.Index).Uint(); late > early.Uint()*5/4 {
			t.Errorf("%s has grown from %d in the second quarter to %d in the last", field.Name, early.Uint(), late)
		}
	}
}

func (m *wear) raiseTo(other wear) {
	for field, value := range reflect.ValueOf(m).Elem().Fields() {
		value.SetUint(max(value.Uint(), reflect.ValueOf(other).FieldByIndex(field.Index).Uint()))
	}
}

func (y *year) begin() {
	y.parent = y.MustEnqueue("task", "parent").ID
	y.MustEnqueue("task", "waits", queue.After(y.parent), queue.Delay(2*365*24*time.Hour), queue.Unique("taken"))
	for i := range 20 {
		job := queue.Request{Task: "task", Payload: "tick"}
		if i%2 == 0 { // Its ticks are skipped.
			job.Options = []queue.Option{queue.Unique("taken")}
		}
		y.OK(y.SetSchedule(y.Ctx, queue.Schedule{Name: fmt.Sprint("schedule", i), Cron: "* * * * *", Job: job}))
	}
}

func (y *year) handle(ctx context.Context, job *testqueue.Job) error {
	switch string(job.Payload) {
	case `"dies"`:
		return worker.Permanent(fmt.Errorf("error %d", job.ID))
	case `"cancels"`:
		return y.Cancel(ctx, job.ID)
	case `"steps"`:
		return expect.ErrorOf(worker.Step(ctx, job, "step", func() (int64, error) { return job.ID, nil }))
	}
	return nil
}

func (y *year) work() {
	y.step++
	name := fmt.Sprint("name", y.step)
	y.OK(errors.Join(
		y.Pause(y.Ctx, name), y.Resume(y.Ctx, name), y.SetLimit(y.Ctx, name, queue.Limit{Rate: 100, PerKey: true}),
		y.SetSchema(y.Ctx, name, []byte(`{}`)), y.SetSchedule(y.Ctx, queue.Schedule{Name: name, Cron: "@yearly", Job: queue.Request{Task: name}}),
	))
	var requests []queue.Request
	for i, payload := range []string{"dies", "cancels", "steps", "a", "b", "c", "d", "e", "f", "g"} {
		key := fmt.Sprint(name, ".", i)
		requests = append(requests, queue.Request{Task: "task", Payload: payload, Options: []queue.Option{
			queue.InQueue(fmt.Sprint(name, strings.Repeat("+", i))), queue.Key(key), queue.Idempotent(key), queue.Unique(key), queue.After(y.parent),
		}})
	}
	y.MustEnqueueMany(requests...)
	y.Drain(y.WorkerFor("task", y.handle, worker.Concurrency(32)))
	y.OK(errors.Join(y.SetLimit(y.Ctx, name, queue.Limit{PerKey: true}), y.SetSchema(y.Ctx, name, nil), y.RemoveSchedule(y.Ctx, name)))
}

// measure takes the bytes that a call allocates for its cost, since those do not depend on the machine.
func (y *year) measure(backup string) (m wear) {
	allocated := func(call func()) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		call()
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	var stats queue.Stats
	getStats := func() { stats = y.MustStats() }
	m.StatsBytes = min(allocated(getStats), allocated(getStats), allocated(getStats))
	m.PastBytes = allocated(func() { expect.Must(y.At(queue.AtSeq(stats.Horizon)).Stats(y.Ctx)) })
	m.BackupBytes = allocated(func() { y.OK(y.Backup(y.Ctx, backup)) })
	m.OpenBytes = allocated(func() { y.OK(expect.Must(queue.Open(backup, queue.ReadOnly())).Close()) })
	m.FileBytes, m.Events = uint64(stats.FileBytes), uint64(len(y.MustEvents(0, queue.Kept())))
	y.OK(y.Verify(y.Ctx))
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	m.Heap = memory.HeapAlloc
	return m
}
