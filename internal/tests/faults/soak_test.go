//go:build linux

package faults_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

var soakFlag = flag.Duration("soak", 0, "how long the soak runs; it needs 10m or more to level off")

// A reading holds the gauges of one process.
type reading struct{ Heap, Resident, Goroutines, Descriptors, FileBytes, Files, Jobs int64 }

// gauges may rise by a tenth and their slack.
var gauges = []struct {
	name  string
	of    func(reading) int64
	slack int64
}{
	{"bytes of heap", func(r reading) int64 { return r.Heap }, 256 << 10},
	{"bytes resident", func(r reading) int64 { return r.Resident }, 2 << 20},
	{"goroutines", func(r reading) int64 { return r.Goroutines }, 4},
	{"descriptors", func(r reading) int64 { return r.Descriptors }, 3},
	{"bytes of file", func(r reading) int64 { return r.FileBytes }, 512 << 10},
	{"files in the folder", func(r reading) int64 { return r.Files }, 2},
	{"jobs kept", func(r reading) int64 { return r.Jobs }, 100},
}

// The queue is never compacted, which would hide its growth.
func TestSoak(t *testing.T) {
	if *soakFlag == 0 {
		t.Skip("it needs -soak")
	}
	path, began := testqueue.Path(t), time.Now()
	setUpSoak(t, path)
	lasting := part{
		Path: path, HastySince: began, MeasureEvery: *soakFlag / 400, Works: true, Watches: true,
		Producers: 2, Pause: 40 * time.Millisecond, Rest: 5 * time.Second,
	}
	lasting.Seed, lasting.Chores = 1, []activity{inspect, verify, steer}
	owner := start(t, lasting)
	owner.Await(child.Opened, 1)
	lasting.Seed, lasting.Chores = 2, []activity{inspect, backup}
	guest := start(t, lasting)

	var kills int
	for ; time.Since(began) < *soakFlag; kills++ {
		passing := start(t, part{Path: path, HastySince: began, Works: true, Watches: true})
		time.Sleep(2 * time.Second)
		expectNoErrors(t, passing.kill())
	}
	ofGuest := guest.kill()
	ofOwner := owner.kill()
	t.Logf("%d workers were killed", kills)
	expectLevel(t, "owner", ofOwner)
	expectLevel(t, "guest", ofGuest)
	t.Log(expectKept(t, path, slices.Concat(ofOwner, ofGuest)))
}

func setUpSoak(t *testing.T, path string) {
	ctx := t.Context()
	q, err := queue.Open(path)
	expect.OK(t, err)
	expect.OK(t, errors.Join(
		q.SetRetention(ctx, queue.Retention{OlderThan: 5 * time.Minute, Dead: true}),
		q.SetLimit(ctx, limitedQueue, queue.Limit{Rate: 100, Concurrency: 4}),
		q.SetLimit(ctx, limitedQueue, queue.Limit{Rate: 1, PerKey: true}),
		q.SetSchema(ctx, orders.Name(), []byte(`{"required":["name"]}`)),
		q.SetSchedule(ctx, queue.Schedule{Name: "often", Cron: queue.Every(10 * time.Second), Job: orders.Request(order{Name: "tick"})}),
		q.Close()))
}

func measure(ctx context.Context, q *queue.Queue, p part) {
	for range time.Tick(p.MeasureEvery) {
		runtime.GC()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		var pages, residentPages int64
		sizes, sizesErr := os.ReadFile("/proc/self/statm")
		_, scanErr := fmt.Sscan(string(sizes), &pages, &residentPages)
		descriptors, descriptorsErr := os.ReadDir("/proc/self/fd")
		files, filesErr := os.ReadDir(filepath.Dir(p.Path))
		stats, statsErr := q.Stats(ctx)
		tellError(errors.Join(sizesErr, scanErr, descriptorsErr, filesErr, statsErr))
		child.Say(child.Remark{Kind: measured, Data: child.Encode(reading{
			Heap: int64(memory.HeapAlloc), Resident: residentPages * int64(os.Getpagesize()),
			Goroutines: int64(runtime.NumGoroutine()), Descriptors: int64(len(descriptors)),
			FileBytes: stats.FileBytes, Files: int64(len(files)), Jobs: stats.Total(),
		})})
	}
}

// expectLevel compares the last quarter of the run with the second. The first is for warming up.
func expectLevel(t *testing.T, who string, remarks []child.Remark) {
	expectNoErrors(t, remarks)
	readings := child.Only(measured, remarks)
	if len(readings) < 200 {
		t.Fatalf("the %s took only %d readings", who, len(readings))
	}
	for _, gauge := range gauges {
		var medians []int64
		for quarter := range slices.Chunk(readings, (len(readings)+3)/4) {
			var values []int64
			for _, r := range quarter {
				values = append(values, gauge.of(child.Decode[reading](r)))
			}
			slices.Sort(values)
			medians = append(medians, values[len(values)/2])
		}
		t.Logf("%s, %s, by quarter: %d", who, gauge.name, medians)
		if medians[3] > medians[1]+medians[1]/10+gauge.slack {
			t.Errorf("the %s's %s do not level off", who, gauge.name)
		}
	}
}
