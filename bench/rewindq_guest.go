package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// ownerProgram is the name under which the benchmark starts itself as a queue's owner.
const ownerProgram = "bench-owner"

// A rewindqGuest is rewindq on a file that another process opened first.
type rewindqGuest struct {
	system
	stopOwner func() error
}

func openRewindqGuest(ctx context.Context, dir string) (system, error) {
	stopOwner, err := startOwner(dir)
	if err != nil {
		return nil, fmt.Errorf("start the owner: %w", err)
	}
	q, err := openRewindq(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, stopOwner())
	}
	return rewindqGuest{q, stopOwner}, nil
}

// close fails if the owner died early, for then the guest will have taken over.
func (g rewindqGuest) close() error { return errors.Join(g.system.close(), g.stopOwner()) }

func startOwner(dir string) (stop func() error, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	owner := &exec.Cmd{Path: program, Args: []string{ownerProgram, dir}, Stderr: os.Stderr}
	stdin, err := owner.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := owner.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := owner.Start(); err != nil {
		return nil, err
	}
	stop = func() error { return errors.Join(stdin.Close(), owner.Wait()) }
	if _, err := stdout.Read(make([]byte, 1)); err != nil {
		return nil, errors.Join(err, stop())
	}
	return stop, nil
}

// own opens the queue, says so on stdout, and keeps it open until stdin ends.
func own(ctx context.Context, dir string) error {
	q, err := openRewindq(ctx, dir)
	if err != nil {
		return err
	}
	fmt.Println("open")
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, q.close())
}
