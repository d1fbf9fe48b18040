package cluster

import (
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/internal/store"
)

// Heartbeats only say when to try for the lead, where to send calls and what may be
// trimmed. A late or lost one costs time, and never decides who can write.
const (
	beatEvery = 200 * time.Millisecond
	// Silence is counted in this server's own beats, in case it was the one that was frozen.
	silentBeats = 15
)

type heartbeat struct {
	Server   string         `json:"server"`
	Term     int64          `json:"term,omitzero"` // set by the leader
	Reached  int64          `json:"reached"`       // the last message that it knows to be stored
	Saved    store.Position `json:"saved"`
	Copying  bool           `json:"copying,omitzero"`
	MaxBytes int64          `json:"max_bytes,omitzero"` // of the stream; set by the leader
	Shortage int64          `json:"shortage,omitzero"`  // see [node.ownShortage]
}

// runHeartbeats counts beats in one goroutine and sends them in another, since sending waits while the NATS client reconnects.
func (n *node) runHeartbeats() {
	go func() {
		for sleep(n.ctx, beatEvery) == nil {
			n.peers.tick(n.leading() != nil)
		}
	}()
	for sleep(n.ctx, beatEvery) == nil {
		if !n.disk.hangs() { // The others then count it as away.
			n.sendBeat()
		}
	}
}

func (n *node) sendBeat() {
	saved := n.saved.Load()
	beat := heartbeat{Server: n.peers.self, Reached: max(saved.Message, n.peers.snapshot().reached), Saved: saved.Position, Copying: saved.Copying}
	beat.Shortage = n.ownShortage()
	if t := n.leading(); t != nil {
		beat.Term = t.number
		beat.Reached = t.position.Load().Message
		beat.MaxBytes = n.maxBytes.Load()
	}
	if text, err := json.Marshal(beat); err == nil {
		_ = n.stream.conn.Publish(n.stream.subject("beat"), text) // The next may get through.
	}
}

func (n *node) handleHeartbeat(message *nats.Msg) {
	var beat heartbeat
	if json.Unmarshal(message.Data, &beat) != nil || beat.Server == n.peers.self {
		return
	}
	if t := n.term.Load(); t != nil && beat.Term > t.number {
		t.end(errDeposed)
	}
	if beat.Term > 0 {
		n.maxBytes.Store(beat.MaxBytes)
	}
	n.peers.noteHeartbeat(beat)
}
