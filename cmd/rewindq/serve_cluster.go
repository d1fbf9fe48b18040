package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/rewindq/rewindq/cluster"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
)

// clusterFlags are those of serve that need --nats.
type clusterFlags struct {
	cluster.Config
	login natsLogin
	set   *pflag.FlagSet
}

func (c *clusterFlags) addTo(flags *pflag.FlagSet) {
	c.set = pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	c.set.StringVar(&c.NATS, "nats", "", "be one server of a cluster, on the NATS at these `URLS`")
	parsedFlag(c.set, "cluster", "the cluster's `NAME`, if several share one NATS (default \"default\")", parse.Text, into(&c.Name))
	parsedFlag(c.set, "replicas", "how many NATS servers store each batch: `N` from 1 to 5 (default 3)", replicaCount, into(&c.Replicas))
	c.login.addTo(c.set)
	flags.AddFlagSet(c.set)
}

func replicaCount(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > 5 {
		return 0, errors.New("a stream has 1 to 5 replicas")
	}
	return n, nil
}

// check refuses cluster flags without --nats, which would start a server that stands alone.
func (c *clusterFlags) check(token string) (err error) {
	c.set.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && c.NATS == "" && err == nil {
			err = usageErrorf("--%s is for a cluster, and needs a URL in --nats", flag.Name)
		}
	})
	if c.NATS != "" && token == "" {
		return usageErrorf("clients use one token for all servers of a cluster, so none is generated; set $REWINDQ_TOKEN to the same secret on each")
	}
	return err
}

// join is [app.write] for a server of a cluster. It fails if the server stops by itself.
func (s *service) join(ctx context.Context, use queueUse) (err error) {
	config := s.cluster.Config
	config.Options, err = s.cluster.login.options()
	if err != nil {
		return err
	}
	ctx, stopWatching := watchInterrupts(ctx, s.onSecondInterrupt)
	defer stopWatching()
	logger := slog.New(logHandler{app: s.app, level: slog.LevelInfo}) // A server logs its role at that level.
	member, err := cluster.Join(ctx, s.db(), config, queue.WithLogger(logger))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-member.Done()
		cancel()
	}()
	err = use(ctx, member.Queue())
	return cmp.Or(member.Err(), err, member.Queue().Close())
}
