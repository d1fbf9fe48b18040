package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// interfaces are the ways to reach a queue. The CLI opens it anew for each command.
var interfaces = []contender{
	{name: "library", open: openRewindq}, {name: "guest", open: openRewindqGuest}, {name: "http", open: openRewindqTCP}, {name: "cli"},
}

// A column holds the milliseconds of each operation, through one interface on one queue.
type column []float64

// A performer carries an operation out through one interface.
type performer func(context.Context, operation, visit) error

// compareInterfaces times each operation through each interface, on a small and a large queue.
func compareInterfaces(ctx context.Context, s settings, out io.Writer) error {
	dir, scratch, err := s.folders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if s.operations[0].name != operations[0].name {
		s.operations = slices.Concat(operations[:1], s.operations)
	}
	var cli commandLine
	if slices.ContainsFunc(s.interfaces, func(c contender) bool { return c.open == nil }) {
		cli, err = buildCommandLine(ctx, scratch)
		if err != nil {
			return err
		}
	}
	var sizes [2][]column
	for i, jobs := range []int{s.small, s.large} {
		f, err := build(ctx, dir, "mixed", jobs, addMixed)
		if err != nil {
			return err
		}
		for _, c := range s.interfaces {
			fmt.Fprintf(os.Stderr, "timing %s on %d jobs\n", c.name, jobs)
			times, err := s.timeOnCopy(ctx, f, c, cli.run)
			if err != nil {
				return fmt.Errorf("%s on %d jobs: %w", c.name, jobs, err)
			}
			sizes[i] = append(sizes[i], times)
		}
	}
	return s.printGaps(out, sizes[0], sizes[1])
}

func (s settings) timeOnCopy(ctx context.Context, f fixture, c contender, cli performer) (_ column, err error) {
	dir, err := os.MkdirTemp(s.dir, "bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	v := visit{fixture: f}
	v.path = filepath.Join(dir, rewindqFile)
	if err := withQueue(f.path, func(q *queue.Queue) error { return q.Backup(ctx, v.path) }); err != nil {
		return nil, err
	}
	if c.open == nil {
		return s.timeOperations(ctx, v, cli)
	}
	opened, err := c.open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, opened.close()) }()
	v.Queue, err = queueOf(opened)
	if err != nil {
		return nil, err
	}
	return s.timeOperations(ctx, v, func(ctx context.Context, op operation, v visit) error { return op.call(ctx, v) })
}

func (s settings) timeOperations(ctx context.Context, v visit, perform performer) (times column, _ error) {
	finished := finishedOf(v.jobs)
	for _, op := range s.operations {
		random := rand.New(rand.NewPCG(1, 1)) // Each interface is asked about the same jobs.
		v.file = filepath.Join(filepath.Dir(v.path), op.name)
		var figures []float64
		for v.turn = 1; v.turn == 1 || v.turn <= s.runs && !op.whole; v.turn++ {
			v.finished, v.queued, v.seq = 1+random.Int64N(finished), v.jobs-random.Int64N(v.jobs-finished), 1+random.Int64N(v.events)
			elapsed, err := perform.timed(ctx, op, v)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", op.name, err)
			}
			figures = append(figures, elapsed.Seconds()*1000)
		}
		times = append(times, median(figures))
	}
	return times, nil
}

func (perform performer) timed(ctx context.Context, op operation, v visit) (time.Duration, error) {
	untimed := func(name string) error {
		if name == "" {
			return nil
		}
		return perform(ctx, operations[slices.IndexFunc(operations, func(o operation) bool { return o.name == name })], v)
	}
	if err := untimed(op.before); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := perform(ctx, op, v); err != nil {
		return 0, err
	}
	elapsed := time.Since(began)
	return elapsed, untimed(op.after)
}
