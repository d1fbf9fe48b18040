package checkpoint

import (
	"bytes"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/store"
)

// Two tables take turns: when the newer has been filled for limits.RequestMemory, the
// older is dropped whole, which is far cheaper than deleting key by key.
var requestTables = [2]codec.Table{"requests-a", "requests-b"}

// requests finds the first event of a command by its request id.
type requests struct {
	recent map[string]Request // since the last checkpoint
	order  []string           // of those, as they came, which is nearly sorted
	requestTurn
	copiedUpTo int64 // the tables were copied from a file that had all requests up to this Seq
}

type requestTurn struct {
	Newer int   `json:"newer"`
	Since int64 `json:"since"`
}

// number is a record of one integer.
type number int64

func (s *number) Fields(c *codec.Codec) { codec.Int(c, s) }

// A Request is a command that was sent under a request id.
type Request struct {
	Seq int64 // of its first event
	// Pruned stands in for that event once it has been deleted. It holds what a reply needs.
	Pruned *eventlog.Event
}

// Fields implements [codec.Record].
func (r *Request) Fields(c *codec.Codec) {
	codec.Int(c, &r.Seq)
	var stored []byte
	var err error
	if r.Pruned != nil {
		stored, err = eventlog.Encode(nil, r.Pruned)
	}
	c.Bytes(&stored)
	if c.Decoding() && len(stored) > 0 {
		r.Pruned = new(eventlog.Event)
		err = eventlog.Decode(stored, r.Pruned)
	}
	c.Fail(err)
}

func (q *requests) add(id string, request Request) {
	if request.Seq > q.copiedUpTo || request.Pruned != nil {
		q.recent[id] = request
		q.order = append(q.order, id)
	}
}

// keep lets a recent request outlive its first event, which is being pruned.
func (q *requests) keep(e *eventlog.Event, now int64) {
	if e.Request != "" && now-e.Time.UnixNano() < int64(limits.RequestMemory) {
		stub := &eventlog.Event{Seq: e.Seq, Time: e.Time, RunAt: e.Time, Kind: e.Kind, Job: e.Job, Seed: e.Seed, Duplicates: e.Duplicates}
		q.add(e.Request, Request{Seq: e.Seq, Pruned: stub})
	}
}

// A RequestCopy carries the request ids of a queue to a copy of it, whose events
// cannot show those of pruned jobs.
type RequestCopy struct {
	turn  requestTurn
	upTo  int64
	table int
	next  codec.Key
}

// CopyRequests begins a copy of the request ids that the last checkpoint has stored.
func (l *Live) CopyRequests() *RequestCopy {
	return &RequestCopy{turn: l.requests.requestTurn, upTo: l.checkpointed}
}

// Step adds up to n more ids to batch, and reports whether all have been added.
func (c *RequestCopy) Step(from archive.Reader, batch *store.Batch, n int) (done bool, _ error) {
	table := requestTables[c.table]
	for stored := range from.Scan(table, c.next, false) {
		if n == 0 {
			c.next = bytes.Clone(stored.Key)
			return false, nil
		}
		var request Request
		if err := stored.Decode(&request); err != nil {
			return false, err
		}
		batch.Put(table, stored.Key, &request)
		n--
	}
	c.table++
	c.next = nil
	return c.table == len(requestTables), nil
}

// Finish tells the state of the copy, which has no events yet, what its tables hold.
func (c *RequestCopy) Finish(to *Live) {
	to.requests.requestTurn = c.turn
	to.requests.copiedUpTo = c.upTo
}

func (q *requests) clear() {
	q.recent, q.order = make(map[string]Request, min(len(q.recent), 8192)), nil
}

func (q *requests) checkpoint(now int64, batch *store.Batch) {
	if now-q.Since >= int64(limits.RequestMemory) {
		q.Newer, q.Since = 1-q.Newer, now
		batch.Drop(requestTables[q.Newer])
	}
	for _, id := range q.order {
		batch.Put(requestTables[q.Newer], codec.Key(id), new(q.recent[id]))
	}
}

// FindRequest returns the command that was sent under a request id. Its Seq is 0 if none yielded an event.
func (l *Live) FindRequest(id string, r archive.Reader) (Request, error) {
	if request, found := l.requests.recent[id]; found {
		return request, nil
	}
	var request Request
	for _, table := range []int{l.requests.Newer, 1 - l.requests.Newer} {
		if found, err := r.Get(requestTables[table], codec.Key(id), &request); found {
			return request, err
		}
	}
	return Request{}, nil
}
