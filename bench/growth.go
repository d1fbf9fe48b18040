package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

const (
	growthFactor = 10
	growthFormat = "%-14s %-24s %9s %10s %10s %6s %10s %10s %6s\n"
)

// A dimension is something that a queue can have much of, without its other work costing more.
type dimension struct {
	name      string
	scale     int // its smaller size is this times -size
	run       func(context.Context, *probe) error
	guest     bool // a second process owns the queue
	fakeClock bool
}

// A probe is a new queue, on which a dimension is measured at one size.
type probe struct {
	*queue.Queue
	dir   string
	clock *clockwork.FakeClock // if the dimension asks for one
	size  int64
	work  int64 // a number of jobs or calls that is the same at both sizes
	costs []cost
}

// A cost is in microseconds for each unit of work.
type cost struct {
	unit      string
	time, cpu float64
}

// measureGrowth prints each cost at two sizes.
func measureGrowth(ctx context.Context, s settings, out io.Writer) error {
	fmt.Fprintf(out, "microseconds for each unit of work, at a size and at %d times that size; a ratio of 1.0 is flat\n\n", growthFactor)
	fmt.Fprintf(out, growthFormat, "dimension", "unit", "size", "time", "larger", "ratio", "CPU", "larger", "ratio")
	for _, d := range s.dimensions {
		size := int64(s.size * d.scale)
		var costs [2][]cost
		for i, size := range []int64{size, growthFactor * size} {
			p := &probe{size: size, work: int64(growthFactor * s.size)}
			if err := d.measure(ctx, s, p); err != nil {
				return fmt.Errorf("%s at %d: %w", d.name, size, err)
			}
			costs[i] = p.costs
		}
		for i, small := range costs[0] {
			large := costs[1][i]
			fmt.Fprintf(out, growthFormat, d.name, small.unit, fmt.Sprint(size),
				formatFigure(small.time), formatFigure(large.time), formatFigure(large.time/small.time),
				formatFigure(small.cpu), formatFigure(large.cpu), formatFigure(large.cpu/small.cpu))
		}
	}
	return nil
}

func (d dimension) measure(ctx context.Context, s settings, p *probe) error {
	return inFolder(s.dir, func(dir string) (err error) {
		p.dir = dir
		stopOwner := func() error { return nil }
		if d.guest {
			_, stopOwner, err = startOwner(dir, "")
			if err != nil {
				return err
			}
		}
		if d.fakeClock {
			p.clock = clockwork.NewFakeClock()
		}
		err = withQueue(filepath.Join(dir, rewindqFile), func(q *queue.Queue) error {
			p.Queue = q
			return d.run(ctx, p)
		}, onClock(p.clock))
		return errors.Join(err, stopOwner())
	})
}

// onClock leaves a queue on the real clock if it is given nil.
func onClock(clock *clockwork.FakeClock) queue.OpenOption {
	return func(c *backend.Config) {
		if clock != nil {
			c.Clock = clock
		}
	}
}

// measure records the cost of do, which does the given number of units of work.
func (p *probe) measure(unit string, units int64, do func() error) error {
	var cpu time.Duration
	elapsed, err := timed(func() error {
		before := cpuTime()
		err := do()
		cpu = cpuTime() - before
		return err
	})
	each := float64(units) * float64(time.Microsecond)
	p.costs = append(p.costs, cost{unit, float64(elapsed) / each, float64(cpu) / each})
	return err
}

// measureCalls is [probe.measure] for calls that follow each other.
func (p *probe) measureCalls(unit string, calls int64, call func(n int64) error) error {
	return p.measure(unit, calls, func() error { return inTurn(calls, call) })
}

// inTurn makes the calls numbered 1 to last, until one fails.
func inTurn(last int64, call func(n int64) error) (err error) {
	for n := int64(1); n <= last && err == nil; n++ {
		err = call(n)
	}
	return err
}

// cpuTime is that of this process.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for wrong arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
