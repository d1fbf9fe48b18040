package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// A tunnel is a connection carried by NATS messages. Servers reach their leader
// through tunnels, so they need neither each other's addresses nor a way to them.
//
// NATS can drop a message, so each is acknowledged before the next is sent, and a
// missing acknowledgement breaks the connection. A message that asks for none ends it.

const (
	tunnelChunk = 128 << 10
	// tunnelProbe is the quiet after which an empty message asks whether the far end is still there.
	tunnelProbe = 2 * time.Second
)

func callsSubject(s *stream, term int64) string {
	return s.subject("calls." + strconv.FormatInt(term, 10))
}

// openTunnel returns the end that listens on the subject here, and sends to there.
func openTunnel(s *stream, here, there string) (net.Conn, error) {
	near, far := net.Pipe()
	arrivals, err := s.conn.Subscribe(here, func(message *nats.Msg) {
		var err error
		if len(message.Data) > 0 {
			_, err = far.Write(message.Data)
		}
		if err != nil || message.Respond(nil) != nil {
			_ = far.Close()
		}
	})
	if err != nil {
		return nil, err
	}
	go func() {
		pump(s, far, there)
		_ = errors.Join(far.Close(), arrivals.Unsubscribe(), s.conn.Publish(there, nil)) // A probe finds out otherwise.
	}()
	return near, nil
}

func pump(s *stream, from net.Conn, to string) {
	chunk := make([]byte, min(tunnelChunk, s.maxBody()))
	for from.SetReadDeadline(time.Now().Add(tunnelProbe)) == nil {
		n, err := from.Read(chunk)
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		if _, err := s.conn.Request(to, chunk[:n], stallLimit); err != nil {
			return
		}
	}
}

func dialTunnel(ctx context.Context, s *stream, term int64) (net.Conn, error) {
	name := s.subject("tunnel." + rand.Text()[:12])
	conn, err := openTunnel(s, name+".follower", name+".leader")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, replyLimit)
	defer cancel()
	if _, err := s.conn.RequestWithContext(ctx, callsSubject(s, term), []byte(name)); err != nil {
		return nil, errors.Join(errors.New("the leader does not answer"), conn.Close())
	}
	return conn, nil
}

// A tunnelListener is a [net.Listener] for the tunnels that lead to one term.
type tunnelListener struct {
	subject  string
	accepted chan net.Conn
	closed   chan struct{}
	close    func() error
}

func listenForTunnels(s *stream, term int64) (net.Listener, error) {
	l := &tunnelListener{subject: callsSubject(s, term), accepted: make(chan net.Conn), closed: make(chan struct{})}
	dials, err := s.conn.Subscribe(l.subject, func(dial *nats.Msg) {
		conn, err := openTunnel(s, string(dial.Data)+".leader", string(dial.Data)+".follower")
		if err != nil {
			return
		}
		select {
		case l.accepted <- conn:
			_ = dial.Respond(nil) // The follower dials again if it hears nothing.
		case <-l.closed:
			_ = conn.Close()
		}
	})
	l.close = sync.OnceValue(func() error {
		close(l.closed)
		return dials.Unsubscribe()
	})
	return l, err
}

func (l *tunnelListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *tunnelListener) Close() error   { return l.close() }
func (l *tunnelListener) Addr() net.Addr { return &net.UnixAddr{Net: "nats", Name: l.subject} }
