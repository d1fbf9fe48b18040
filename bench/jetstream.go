package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const jetSubject = "jobs"

type jetQueue struct {
	server   *natsserver.Server
	conn     *nats.Conn
	client   jetstream.JetStream
	stream   jetstream.Stream
	consumer jetstream.Consumer
}

func openJetStream(ctx context.Context, dir string) (system, error) {
	server, err := natsserver.NewServer(&natsserver.Options{
		JetStream: true, StoreDir: dir, SyncAlways: true, DontListen: true, NoSigs: true, NoLog: true,
	})
	if err != nil {
		return nil, err
	}
	server.Start()
	j := &jetQueue{server: server}
	if err := j.connect(ctx); err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

func (j *jetQueue) connect(ctx context.Context) (err error) {
	if !j.server.ReadyForConnections(time.Minute) {
		return errors.New("the NATS server did not start")
	}
	if config := j.server.JetStreamConfig(); config == nil || !config.SyncAlways {
		return errors.New("JetStream runs without SyncAlways")
	}
	j.conn, err = nats.Connect("", nats.InProcessServer(j.server))
	if err != nil {
		return err
	}
	j.client, err = jetstream.New(j.conn)
	if err != nil {
		return err
	}
	j.stream, err = j.client.CreateStream(ctx, jetstream.StreamConfig{
		Name: jetSubject, Storage: jetstream.FileStorage, Retention: jetstream.WorkQueuePolicy, AllowAtomicPublish: true,
	})
	if err != nil {
		return err
	}
	j.consumer, err = j.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: "workers", AckWait: time.Hour, MaxAckPending: -1})
	return err
}

func (j *jetQueue) enqueue(ctx context.Context, job payload) error {
	body, err := json.Marshal(job)
	if err != nil {
		return err
	}
	return errorOf(j.client.Publish(ctx, jetSubject, body))
}

// enqueueMany sends an atomic batch, which is synced once.
func (j *jetQueue) enqueueMany(ctx context.Context, jobs []payload) error {
	messages := make([]*nats.Msg, len(jobs))
	for i, job := range jobs {
		body, err := json.Marshal(job)
		if err != nil {
			return err
		}
		messages[i] = &nats.Msg{Subject: jetSubject, Data: body}
	}
	return errorOf(jetstreamext.PublishMsgBatch(ctx, j.client, messages))
}

// work fetches ahead of its workers. What they never start stays in the stream.
func (j *jetQueue) work(ctx context.Context, workers int, handle func(payload)) error {
	fetched := make(chan jetstream.Msg, workers)
	fetching, err := j.consumer.Consume(func(message jetstream.Msg) {
		select {
		case fetched <- message:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return err
	}
	defer fetching.Stop()
	return repeat(ctx, workers, func() error {
		select {
		case message := <-fetched:
			if err := decodeFor(handle, message.Data()); err != nil {
				return err
			}
			return message.DoubleAck(context.WithoutCancel(ctx))
		case <-ctx.Done():
			return nil
		}
	})
}

func (j *jetQueue) count(ctx context.Context) (counts, error) {
	info, err := j.stream.Info(ctx)
	if err != nil {
		return counts{}, err
	}
	return counts{unfinished: int64(info.State.Msgs), finished: int64(info.State.LastSeq - info.State.Msgs)}, nil
}

func (j *jetQueue) close() error {
	j.conn.Close()
	j.server.Shutdown()
	j.server.WaitForShutdown()
	return nil
}
