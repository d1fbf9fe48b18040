package cluster

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
)

// peers is what a server knows of the others.
type peers struct {
	self string

	mu      sync.Mutex
	beats   int64 // this server's own
	others  map[string]peer
	reached int64 // the last message that any server has seen stored
	term    int64 // the latest that is known to have begun
	led     int64 // the beat at which it was last known to go on
	leader  *leader
}

type peer struct {
	heartbeat
	heard int64
}

// A leader is another server whose term goes on, as far as is known.
type leader struct {
	heartbeat
	ctx context.Context
	end func()
}

func newPeers() *peers { return &peers{self: rand.Text()[:12], others: map[string]peer{}} }

func (p *peers) tick(leading bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.beats++
	if leading {
		p.led = p.beats
	}
	maps.DeleteFunc(p.others, func(_ string, other peer) bool { return p.beats-other.heard > silentBeats })
	if p.beats-p.led > silentBeats {
		p.dropLeader()
	}
}

func (p *peers) noteHeartbeat(beat heartbeat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.others[beat.Server] = peer{beat, p.beats}
	p.reached = max(p.reached, beat.Reached)
	if beat.Term > p.term || beat.Term == 0 && p.leader != nil && p.leader.Server == beat.Server {
		p.dropLeader()
	}
	if beat.Term == 0 || beat.Term < p.term {
		return
	}
	if p.leader == nil {
		p.leader = &leader{}
		p.leader.ctx, p.leader.end = context.WithCancel(context.Background())
	}
	p.term = beat.Term
	p.led = p.beats
	p.leader.heartbeat = beat
}

func (p *peers) dropLeader() {
	if p.leader != nil {
		p.leader.end()
		p.leader = nil
	}
}

// noteRecord notes the record in the stream that has the given number.
func (p *peers) noteRecord(message int64, k kind) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reached = max(p.reached, message)
	if (k == kindLead || k == kindResign) && message > p.term {
		p.dropLeader()
		p.term = message
		p.led = p.beats
	}
}

// countAsLeaderless counts the given number of past beats as beats without a leader, after a term that failed.
func (p *peers) countAsLeaderless(beats int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.leader == nil {
		p.led = p.beats - beats
	}
}

// A snapshot is a copy of what is known of the others.
type snapshot struct {
	leader      *leader // nil if none is heard
	sinceLeader int64   // beats since some server was known to lead
	reached     int64
	others      []peer
}

func (p *peers) snapshot() snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := snapshot{sinceLeader: p.beats - p.led, reached: p.reached, others: slices.Collect(maps.Values(p.others))}
	if p.leader != nil {
		s.leader = new(*p.leader)
	}
	return s
}

// hasWholeCopy reports whether another running server has the whole history.
func (s snapshot) hasWholeCopy() bool {
	return slices.ContainsFunc(s.others, func(other peer) bool { return !other.Copying })
}

// shortage is the least room that another server has lately found in NATS.
func (p *peers) shortage() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	room := int64(unlimited)
	for _, other := range p.others {
		room = min(room, orUnlimited(other.Shortage))
	}
	return room
}
