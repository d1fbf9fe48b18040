package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/queue"
)

// A rewindqGuest is rewindq on a file that another process opened first.
type rewindqGuest struct {
	rewindq
	stopOwner func() error
}

func openRewindqGuest(_ context.Context, dir string) (system, error) { return joinOwner(dir, "") }

func openRewindqTCP(_ context.Context, dir string) (system, error) {
	return joinOwner(dir, rand.Text())
}

// joinOwner goes over TCP if it has a token.
func joinOwner(dir, token string) (system, error) {
	address, stopOwner, err := startOwner(dir, token)
	if err != nil {
		return nil, fmt.Errorf("start the owner: %w", err)
	}
	q, err := queue.Open(address, queue.WithToken(token), queue.WithLogger(quietLogger))
	if err != nil {
		return nil, errors.Join(err, stopOwner())
	}
	return rewindqGuest{rewindq{q}, stopOwner}, nil
}

// close fails if the owner died early, for then the guest may have taken over.
func (g rewindqGuest) close() error { return errors.Join(g.rewindq.close(), g.stopOwner()) }
