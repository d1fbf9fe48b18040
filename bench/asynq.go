package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

const (
	redisConnections = 300 // so that no caller or worker waits for one
	asynqCallers     = 128 // that share a batch
	asynqServers     = 64
)

type asynqQueue struct {
	server *daemon
	redis  *redis.Client
	client *asynq.Client
}

func findRedis() (string, error) {
	return findProgram("redis-server", "/usr/bin/redis-server", "redis-server")
}

func openAsynq(ctx context.Context, dir string) (system, error) {
	program, err := findRedis()
	if err != nil {
		return nil, err
	}
	server, err := newDaemon(dir, syscall.SIGTERM)
	if err != nil {
		return nil, err
	}
	options := &redis.Options{Addr: "127.0.0.1:" + server.port, Password: rand.Text(), PoolSize: redisConnections}
	client := redis.NewClient(options)
	a := asynqQueue{server, client, asynq.NewClientFromRedisClient(client)}
	cmd := server.command(program, "-", "--bind", "127.0.0.1", "--port", server.port, "--dir", homePath,
		"--appendonly", "yes", "--appendfsync", "always", "--save", "", "--auto-aof-rewrite-percentage", "0")
	cmd.Stdin = strings.NewReader("requirepass " + options.Password + "\n")
	err = server.start(ctx, cmd, func(ctx context.Context) error { return client.Ping(ctx).Err() })
	if err == nil {
		err = expectSettings(map[string]string{"appendonly": "yes", "appendfsync": "always"}, func(name string) (string, error) {
			values, err := client.ConfigGet(ctx, name).Result()
			return values[name], err
		})
	}
	if err != nil {
		return nil, errors.Join(err, a.close())
	}
	return a, nil
}

func (a asynqQueue) enqueue(ctx context.Context, job payload) error {
	body, err := json.Marshal(job)
	if err != nil {
		return err
	}
	return errorOf(a.client.EnqueueContext(ctx, asynq.NewTask("noop", body)))
}

// enqueueMany makes concurrent calls, which share Redis's syncs: Asynq has no batch.
func (a asynqQueue) enqueueMany(ctx context.Context, jobs []payload) error {
	var group errgroup.Group
	for caller := range asynqCallers {
		group.Go(func() (err error) {
			for i := caller; i < len(jobs) && err == nil; i += asynqCallers {
				err = a.enqueue(ctx, jobs[i])
			}
			return err
		})
	}
	return group.Wait()
}

// work spreads the workers over several servers, because each fetches only one job per sync.
func (a asynqQueue) work(ctx context.Context, workers int, handle func(payload)) error {
	handler := asynq.HandlerFunc(func(_ context.Context, task *asynq.Task) error { return decodeFor(handle, task.Payload()) })
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	servers := min(workers, asynqServers)
	for range servers {
		server := asynq.NewServerFromRedisClient(a.redis, asynq.Config{
			Concurrency: workers / servers, TaskCheckInterval: time.Millisecond, LogLevel: asynq.ErrorLevel,
		})
		if err := server.Start(handler); err != nil {
			return err
		}
		running.Go(func() {
			<-ctx.Done()
			server.Shutdown()
		})
	}
	<-ctx.Done()
	return nil
}

func (a asynqQueue) count(context.Context) (counts, error) {
	info, err := asynq.NewInspectorFromRedisClient(a.redis).GetQueueInfo("default")
	if err != nil {
		return counts{}, err
	}
	return counts{unfinished: int64(info.Size), finished: int64(info.ProcessedTotal - info.FailedTotal)}, nil
}

func (a asynqQueue) close() error { return errors.Join(a.redis.Close(), a.server.close()) }
