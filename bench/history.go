package main

import (
	"context"
	"fmt"
	"io"
	"os"
)

// smallHistory is the number of jobs in the queue that the large one is compared with.
const smallHistory = 10_000

// measureHistory shows what a long history costs those who look into it and keep it up.
func measureHistory(ctx context.Context, s settings, out io.Writer) error {
	dir, scratch, err := s.folders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	small, err := build(ctx, dir, "history", smallHistory, addFinished)
	if err != nil {
		return err
	}
	large, err := build(ctx, dir, "history", s.finished, addFinished)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%d runs, %d jobs, %d events\n\n", s.runs, large.jobs, large.events)
	printHeader(out)
	if err := compareLookups(ctx, s, small, large, out); err != nil {
		return err
	}
	return measureSweeps(ctx, large, scratch, out)
}
