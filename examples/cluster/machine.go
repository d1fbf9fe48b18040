package main

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"sync"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

// A machine does what `rewindq serve --nats URLS` does.
type machine struct {
	name, url string
	member    *cluster.Member
	stop      func() error
}

func startMachine(ctx context.Context, name, dir, nats, token string) (*machine, error) {
	member, err := cluster.Join(ctx, filepath.Join(dir, name+".db"), cluster.Config{NATS: nats}, queue.WithLogger(nil))
	if err != nil {
		return nil, err
	}
	q := member.Queue()
	handler, err := server.New(q, server.Token(token))
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, q.Close())
	}
	ctx, stopServing := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener, handler) }()
	return &machine{name, "http://" + listener.Addr().String(), member, sync.OnceValue(func() error {
		stopServing()
		return errors.Join(<-served, member.Err(), q.Close())
	})}, nil
}
