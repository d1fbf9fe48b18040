package wire_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
)

func (s *stranger) goClientFor(queueID *atomic.Pointer[string]) *wire.Client {
	client := wire.NewClient(func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", s.server.Listener.Addr().String())
	}, queueID)
	s.t.Cleanup(func() { _ = client.Close() })
	return client
}

func (s *stranger) goClient() *wire.Client { return s.goClientFor(new(atomic.Pointer[string])) }

func enqueueOf(payload int) *backend.Enqueue {
	return &backend.Enqueue{Jobs: []rules.NewJob{{Spec: eventlog.Spec{Task: "greet", Payload: json.RawMessage(strconv.Itoa(payload))}}}}
}

func TestWritesThatWaitForARequestAreMergedIntoTheNext(t *testing.T) {
	const writers = 100
	do := realQueue(t)
	arrived, release := make(chan backend.Call, 2*writers), make(chan struct{})
	client := newStranger(t, func(ctx context.Context, call backend.Call) error {
		arrived <- call
		<-release
		return do(ctx, call)
	}).goClient()

	calls, failures := []backend.Call{&backend.Cancel{ID: 999}}, make([]error, writers+1)
	for n := range writers {
		calls = append(calls, enqueueOf(n))
	}
	var callers sync.WaitGroup
	for i, call := range slices.Backward(calls) {
		callers.Go(func() { failures[i] = client.Do(t.Context(), call) })
		if i == writers {
			<-arrived // A lone write waits for no company.
		}
	}
	for begun := time.Now(); client.Waiting() < writers && time.Since(begun) < time.Minute; {
		time.Sleep(time.Millisecond)
	}
	close(release)
	callers.Wait()

	if batch, merged := (<-arrived).(*backend.Batch); !merged || len(batch.Writes) != writers || len(arrived) > 0 {
		t.Errorf("%d waiting writes took %d requests", writers, 1+len(arrived))
	}
	expect.Fails(t, failures[0], errs.ErrNotFound)
	expect.OK(t, errors.Join(failures[1:]...))
	direct := newStranger(t, do)
	for n, call := range calls[1:] {
		direct.call("get", fmt.Sprintf(`{"id":%d}`, call.(*backend.Enqueue).Reply.IDs[0])).has(fmt.Sprintf(`{"payload":%d}`, n))
	}
}

func TestEvenARefusalTellsAClientWhichQueueItHasReached(t *testing.T) {
	var reached atomic.Pointer[string]
	err := newStranger(t, realQueue(t)).goClientFor(&reached).Do(t.Context(), &backend.Get{ID: 1})
	if id := reached.Load(); !errors.Is(err, errs.ErrNotFound) || id == nil || *id != queueID {
		t.Errorf("after %v, the queue's id is %v", err, id)
	}
}

func TestASlowCallIsNotTakenForSilence(t *testing.T) {
	t.Parallel()
	client := newStranger(t, func(context.Context, backend.Call) error {
		time.Sleep(wire.SilenceLimit + time.Second)
		return nil
	}).goClient()
	expect.OK(t, client.Do(t.Context(), &backend.Verify{}))
}

func TestHowACallInProgressEnds(t *testing.T) {
	for want, end := range map[error]func(*stranger, *wire.Client){
		wire.ErrGone:   func(s *stranger, _ *wire.Client) { s.server.CloseClientConnections() },
		errs.ErrClosed: func(_ *stranger, client *wire.Client) { _ = client.Close() },
	} {
		arrived, failure := make(chan struct{}), make(chan error)
		s := newStranger(t, func(ctx context.Context, _ backend.Call) error {
			close(arrived)
			<-ctx.Done()
			return ctx.Err()
		})
		client := s.goClient()
		go func() { failure <- client.Do(t.Context(), enqueueOf(1)) }()
		<-arrived
		end(s, client)
		expect.Fails(t, <-failure, want)
	}
}
