package main

import (
	"context"
	"io"
	"os"
)

// smallHistory is the number of jobs in the queue that the large one is compared with.
const smallHistory = 10_000

// A part is some rows of the history's table. It builds the queues that it needs in s.keep.
type part struct {
	name string
	run  func(context.Context, settings, io.Writer) error
}

var parts = []part{{"lookups", compareLookups}, {"sweeps", measureSweeps}, {"waits", measureWaits}, {"sizes", measureSizes}}

// measureHistory shows what a long history costs those who look into it and keep it up.
func measureHistory(ctx context.Context, s settings, out io.Writer) error {
	dir, scratch, err := s.folders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	s.keep = dir
	printHeader(out)
	for _, p := range s.parts {
		if err := p.run(ctx, s, out); err != nil {
			return err
		}
	}
	return nil
}

func (s settings) history(ctx context.Context, jobs int) (fixture, error) {
	return build(ctx, s.keep, "history", jobs, addFinished)
}
