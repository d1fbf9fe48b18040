package wire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rewindq/rewindq/internal/linger"
)

const (
	// A write above aloneBytes has a request to itself, and holds up no other. To
	// merge it would save little, and the server can read such requests side by side.
	aloneBytes = 32 << 10
	// mergeBytes keeps a batch among the bodies that are decoded the quick way.
	mergeBytes = smallBody * 3 / 4
)

// The merger sends the writes that arrive while a request is in flight as one
// request. A lone write goes at once: nothing waits on a timer.
type merger struct {
	post func(ctx context.Context, name string, body []byte) ([]byte, error)

	mu        sync.Mutex
	waiting   []*pendingCall
	abandoned int // callers that have given up since waiting was last cleared of them
	sending   bool
}

// A pendingCall is an encoded call. Its caller encodes and decodes it, so a caller
// that has stopped waiting shares nothing with the sender.
type pendingCall struct {
	name      string
	body      []byte
	done      chan struct{}
	caller    linger.Waiter
	reply     []byte
	err       error
	abandoned bool // guarded by the merger
}

func newPendingCall(name string, body []byte) *pendingCall {
	return &pendingCall{name: name, body: body, done: make(chan struct{})}
}

func (p *pendingCall) wait(ctx context.Context) ([]byte, error) {
	defer p.caller.Leave()
	select {
	case <-p.done:
		return p.reply, p.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// write sends a write, and returns its reply. Writes whose callers have given up do not pile up.
func (m *merger) write(ctx context.Context, name string, body []byte) ([]byte, error) {
	if len(body) > aloneBytes {
		return m.post(ctx, name, body)
	}
	p := m.add(name, body)
	reply, err := p.wait(ctx)
	if err != nil && ctx.Err() != nil {
		m.abandon(p)
	}
	return reply, err
}

func (m *merger) abandon(p *pendingCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	p.abandoned = true
	m.abandoned++
	// To remove each at once would take quadratic time when many callers give up.
	if m.abandoned > len(m.waiting)/2 {
		m.waiting = slices.DeleteFunc(m.waiting, func(p *pendingCall) bool { return p.abandoned })
		m.abandoned = 0
	}
}

func (m *merger) add(name string, body []byte) *pendingCall {
	p := newPendingCall(name, body)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, p)
	if !m.sending {
		m.sending = true
		go m.sendAll()
	}
	return p
}

func (m *merger) sendAll() {
	var woken linger.Woken
	for batch := m.take(); len(batch) > 0; batch = m.take() {
		if len(batch) == 1 {
			batch[0].reply, batch[0].err = m.send(batch[0].name, batch[0].body)
		} else {
			m.sendTogether(batch)
		}
		callers := m.len() + len(batch)
		for _, p := range batch {
			woken.Wake(&p.caller)
			close(p.done)
		}
		woken.Wait()
		linger.Until(callers, linger.Gap(0), m.len)
	}
}

// send is post, except that silence also ends the writes that wait behind this
// request. Otherwise each batch of them would sit through a silence of its own.
func (m *merger) send(name string, body []byte) ([]byte, error) {
	reply, err := m.post(context.Background(), name, body)
	if errors.Is(err, ErrSilent) {
		m.mu.Lock()
		defer m.mu.Unlock()
		for _, p := range m.waiting {
			p.err = err
			close(p.done)
		}
		m.waiting = nil
	}
	return reply, err
}

func (m *merger) len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.waiting)
}

// take returns the next batch. If there is none, its sender is done.
func (m *merger) take() []*pendingCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 0
	for size := 0; n < min(len(m.waiting), maxBatchCalls) && size < mergeBytes; n++ {
		size += len(m.waiting[n].body)
	}
	batch := m.waiting[:n:n]
	m.waiting = m.waiting[n:]
	if n == 0 {
		m.waiting = nil
		m.sending = false
	}
	return batch
}

func (m *merger) sendAlone(p *pendingCall) {
	p.reply, p.err = m.send(p.name, p.body)
	close(p.done)
}

func (m *merger) sendTogether(batch []*pendingCall) {
	// The bodies are JSON already, and the encoder would parse each again.
	body := append(make([]byte, 0, len(batch)*(len(batch[0].body)+64)), `{"calls":[`...)
	for _, p := range batch {
		body = append(append(append(append(append(body, `{"call":"`...), p.name...), `","request":`...), p.body...), `},`...)
	}
	text, err := m.send(batchName, append(body[:len(body)-1], `]}`...))
	var reply BatchReply[jsontext.Value]
	if err == nil {
		err = decodeReply(text, &reply)
	}
	if err == nil && len(reply.Results) != len(batch) {
		err = fmt.Errorf("the queue's owner sent %d results for %d calls", len(reply.Results), len(batch))
	}
	for i, p := range batch {
		switch {
		case err != nil:
			p.err = err
		case reply.Results[i].Error != nil:
			p.err = reply.Results[i].Error.err()
		default:
			p.reply = reply.Results[i].Reply
		}
	}
}
