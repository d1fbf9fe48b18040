package wire_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/wire"
)

// pipes is a listener whose connections work under fake time.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.UnixAddr{} }

func (p pipes) Close() error {
	close(p)
	return nil
}

func (p pipes) Accept() (net.Conn, error) {
	conn, open := <-p
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (p pipes) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	p <- far
	return near, nil
}

// listen serves as an owner does its socket, and returns a client of it.
func (s *stalledServer) listen() (pipes, *wire.Client) {
	listener, server := make(pipes), &http.Server{Handler: s}
	go func() { _ = server.Serve(listener) }()
	client := wire.NewClient(listener.dial, new(atomic.Pointer[string]))
	s.t.Cleanup(func() {
		_, _ = client.Close(), server.Close()
		time.Sleep(time.Minute) // The timers of both run out.
	})
	return listener, client
}

func enqueueOfSize(bytes int) *backend.Enqueue {
	call := enqueueOf(0)
	call.Jobs[0].Payload = json.RawMessage(`"` + strings.Repeat("x", smallSize) + `"`)
	call.Jobs = slices.Repeat(call.Jobs, bytes/smallSize)
	return call
}

func TestAFrozenSenderLosesItsRoomAndIsToldToSendAgain(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		close(s.resume)
		listener, client := s.listen()
		frozen := expect.Must(listener.dial(t.Context()))
		fmt.Fprintf(frozen, "POST /v1/enqueue HTTP/1.1\r\nHost: q\r\nContent-Length: %d\r\n\r\n{", largeSize)
		synctest.Wait()
		expect.OK(t, client.Do(t.Context(), enqueueOfSize(largeSize)))
		expect.Contains(t, string(expect.Must(io.ReadAll(frozen))), "503", `"closed"`)
	})
}

func TestTheWaitForRoomIsNeitherSilenceNorSlowness(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		_, client := s.listen()
		s.post("enqueue", oneJob, largeSize)
		time.AfterFunc(time.Minute, func() { close(s.resume) })
		expect.OK(t, client.Do(t.Context(), enqueueOfSize(largeSize)))
	})
}

func TestWritesThatAClientAbandonsDoNotPileUp(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		_, client := s.listen()
		for _, call := range slices.Repeat([]*backend.Enqueue{enqueueOf(1), enqueueOfSize(smallSize)}, 10) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			expect.Fails(t, client.Do(ctx, call), context.DeadlineExceeded)
			cancel()
		}
		s.expectStarted(1 + 10) // Each large one has left its room to the next.
		expect.Equal(t, "the writes that wait in the client", client.Waiting(), 0)
	})
}

func TestLargeUploadsOverTCPWaitInTheirClient(t *testing.T) {
	withStalledServer(t, func(t *testing.T, s *stalledServer) {
		_, client := s.listen()
		client.ActAsOverTCP()
		ended := make(chan error)
		for range 2 {
			go func() { ended <- client.Do(t.Context(), enqueueOfSize(5<<20)) }()
		}
		for range 2 { // Each takes most of the time that it is given.
			time.Sleep(30 * time.Second)
			s.resume <- struct{}{}
			expect.OK(t, <-ended)
		}
	})
}
