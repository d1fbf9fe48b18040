package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/server"
)

const (
	// ownerProgram is the name under which the benchmark starts itself as a queue's owner.
	ownerProgram = "bench-owner"
	tokenEnv     = "BENCH_OWNER_TOKEN"
)

func startOwner(dir, token string, env ...string) (address string, stop func() error, err error) {
	program, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	owner := &exec.Cmd{Path: program, Args: []string{ownerProgram, dir}, Env: slices.Concat(os.Environ(), env, []string{tokenEnv + "=" + token}), Stderr: os.Stderr}
	stdin, err := owner.StdinPipe()
	if err != nil {
		return "", nil, err
	}
	stdout, err := owner.StdoutPipe()
	if err != nil {
		return "", nil, err
	}
	if err := owner.Start(); err != nil {
		return "", nil, err
	}
	stop = func() error { return errors.Join(stdin.Close(), owner.Wait()) }
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return "", nil, errors.Join(err, stop())
	}
	return strings.TrimSuffix(line, "\n"), stop, nil
}

// own opens the queue, prints the address to reach it at, and keeps it open until stdin ends.
func own(ctx context.Context, dir, token string) error {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin) // An error ends it as well.
	}()
	if node := os.Getenv(nodeEnv); node != "" {
		return runNATS(ctx, node)
	}
	if nats := os.Getenv(natsEnv); nats != "" {
		return serveInCluster(ctx, dir, nats, token)
	}
	path := filepath.Join(dir, rewindqFile)
	return withQueue(path, func(q *queue.Queue) error {
		if token != "" {
			return serveOnLoopback(ctx, q, token)
		}
		fmt.Println(path)
		<-ctx.Done()
		return nil
	})
}

func serveOnLoopback(ctx context.Context, q *queue.Queue, token string) error {
	handler, err := server.New(q, server.Token(token))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	return server.Serve(ctx, listener, handler)
}
