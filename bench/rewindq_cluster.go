package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/internal/localnats"
	"github.com/rewindq/rewindq/queue"
)

// One of these makes an owner a NATS server, or a server of a cluster.
const (
	nodeEnv = "BENCH_NATS_NODE"
	natsEnv = "BENCH_NATS"
)

// openRewindqCluster starts three NATS servers and three of rewindq, each a process.
// The first to join leads, and the client begins with it.
func openRewindqCluster(_ context.Context, dir string) (_ system, err error) {
	var stops []func() error
	stopAll := func() (err error) {
		for _, stop := range slices.Backward(stops) {
			err = errors.Join(err, stop())
		}
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, stopAll())
		}
	}()
	nodes, err := localnats.Plan(dir, 3)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		text, err := json.Marshal(node)
		if err != nil {
			return nil, err
		}
		_, stop, err := startOwner(dir, "", nodeEnv+"="+string(text))
		if err != nil {
			return nil, fmt.Errorf("start %s: %w", node.Name, err)
		}
		stops = append(stops, stop)
	}
	token, urls := rand.Text(), make([]string, 3)
	for i := range urls {
		home, err := os.MkdirTemp(dir, "server-")
		if err != nil {
			return nil, err
		}
		url, stop, err := startOwner(home, token, natsEnv+"="+localnats.URLs(nodes...))
		if err != nil {
			return nil, fmt.Errorf("start a server: %w", err)
		}
		urls[i], stops = url, append(stops, stop)
	}
	q, err := queue.Open(strings.Join(urls, ","), queue.WithToken(token), queue.WithLogger(quietLogger))
	if err != nil {
		return nil, err
	}
	return rewindqGuest{rewindq{q}, stopAll}, nil
}

func runNATS(ctx context.Context, encoded string) error {
	var node localnats.Node
	if err := json.Unmarshal([]byte(encoded), &node); err != nil {
		return err
	}
	stop, err := node.Start()
	if err != nil {
		return err
	}
	defer stop()
	fmt.Println(localnats.URLs(node))
	<-ctx.Done()
	return nil
}

func serveInCluster(ctx context.Context, dir, nats, token string) error {
	member, err := cluster.Join(ctx, filepath.Join(dir, rewindqFile), cluster.Config{NATS: nats}, queue.WithLogger(quietLogger))
	if err != nil {
		return err
	}
	return errors.Join(serveOnLoopback(ctx, member.Queue(), token), member.Err(), member.Queue().Close())
}
