//go:build linux

package faults_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/child"
)

var cutsFlag = flag.Int("cuts", 200, "how often the power is cut")

// A target is an activity to cut the power in.
type target struct {
	name            string
	during          activity
	within          time.Duration // of its beginning
	chores          []activity
	checkpointEvery int64
}

const never = 1 << 40

// With frequent checkpoints, each move of the tail carries one. With none, a move carries a full half.
var targets = []target{
	{name: "a commit to the tail", during: activity(store.WriteTail), within: 20 * time.Millisecond},
	{name: "a commit to the file", during: activity(store.WriteFile), within: 5 * time.Millisecond},
	{name: "a checkpoint", during: activity(store.MoveTail), within: 5 * time.Millisecond, checkpointEvery: 50},
	{name: "a move of the tail", during: activity(store.MoveTail), within: 6 * time.Millisecond, checkpointEvery: never},
	{name: "a prune", during: prune, within: 10 * time.Millisecond, chores: []activity{prune}},
	{name: "a compact", during: compact, within: 30 * time.Millisecond, chores: []activity{prune, compact}},
	{name: "the start of the tail", during: activity(store.StartTail), within: 8 * time.Millisecond},
	{name: "a recovery", during: activity(store.EndTail), within: 5 * time.Millisecond},
}

// slowSyncs makes a sync take as long as on a disk, so that a cut can fall between the writes of one step.
var slowSyncs = []string{
	"strace", "-f", "-qq", "--seccomp-bpf", "-o", os.DevNull, "-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:delay_enter=2ms",
}

func busy(path string) part {
	return part{Path: path, Seed: rand.Uint64(), Producers: 3, Works: true, Watches: true, TellsSteps: true}
}

// Each run goes on from what the cut before it has left.
func TestPowerCutsLoseNothingAcknowledged(t *testing.T) {
	d := newDevice(t)
	var checked tally
	hits := map[string]int{}
	for n := range *cutsFlag {
		aim, p := targets[n%len(targets)], busy(d.path())
		p.Chores, p.Rest, p.CheckpointEvery = aim.chores, 50*time.Millisecond, aim.checkpointEvery
		var earlier []child.Remark
		if n == 0 || aim.during == activity(store.EndTail) {
			earlier = killWithATail(t, d.path())
		}
		c := start(t, p, slowSyncs...)
		c.awaitBeginning(aim.during, aim.skips())
		time.Sleep(rand.N(aim.within))
		cut, remarks := d.cutPower(c)
		if cut.fallsIn(aim.during, remarks) {
			hits[aim.name]++
		}
		expectNoErrors(t, remarks)
		checked.add(expectKept(t, d.path(), append(earlier, remarks...)))
	}
	t.Logf("%d power cuts; %s", *cutsFlag, checked)
	for _, aim := range targets {
		t.Logf("%3d fell in %s", hits[aim.name], aim.name)
		if hits[aim.name] == 0 && *cutsFlag >= 200 {
			t.Errorf("no cut fell in %s", aim.name)
		}
	}
}

// skips is how many occasions to let pass, so that cuts also meet what earlier ones have left.
func (aim target) skips() int {
	switch store.Step(aim.during) {
	case store.StartTail, store.EndTail:
		return 0
	case store.WriteFile:
		return rand.N(7)
	case store.WriteTail:
		return rand.N(100)
	}
	return rand.N(2)
}

// fallsIn reports whether the activity had begun by the instant, and had not ended.
func (i instant) fallsIn(a activity, remarks []child.Remark) (inside bool) {
	for _, r := range remarks {
		if activity(r.Text) == a && r.Kind == began && r.At < i.after {
			inside = true
		} else if activity(r.Text) == a && r.Kind == ended && r.At < i.before {
			inside = false
		}
	}
	return inside
}

// killWithATail leaves a queue whose latest jobs are only in its tail.
func killWithATail(t *testing.T, path string) []child.Remark {
	t.Helper()
	p := busy(path)
	p.CheckpointEvery = never
	c := start(t, p)
	c.awaitBeginning(activity(store.WriteTail), 40)
	return c.kill()
}
