package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// RequestMemory is how long a request id is remembered, at least.
const RequestMemory = 10 * time.Minute

// Two tables take turns: when the newer has been filled for RequestMemory, the
// older is dropped whole, which is far cheaper than deleting key by key.
var requestTables = [2]eventlog.Table{"requests-a", "requests-b"}

// requests finds the first event of a command by its request id.
type requests struct {
	recent map[string]int64 // since the last checkpoint
	order  []string         // of those, as they came, which is nearly sorted
	requestTurn
}

type requestTurn struct {
	Newer int   `json:"newer"`
	Since int64 `json:"since"`
}

// number is a record of one integer.
type number int64

func (s *number) Fields(c *eventlog.Codec) { eventlog.Int(c, s) }

func (r *requests) add(id string, seq int64) { r.recent[id], r.order = seq, append(r.order, id) }

func (r *requests) shed() {
	clear(r.recent)
	r.order = r.order[:0]
}

func (r *requests) checkpoint(now int64, batch *eventlog.Batch) {
	if now-r.Since >= int64(RequestMemory) {
		r.Newer, r.Since = 1-r.Newer, now
		batch.Drop(requestTables[r.Newer])
	}
	for _, id := range r.order {
		batch.Put(requestTables[r.Newer], eventlog.Key(id), new(number(r.recent[id])))
	}
}

// FindRequest returns the Seq of the first event of the command that was sent
// under a request id, or 0 if none yielded an event.
func (l *Live) FindRequest(id string, archive Archive) (int64, error) {
	if seq, found := l.requests.recent[id]; found {
		return seq, nil
	}
	var seq number
	for _, table := range requestTables {
		if found, err := archive.Get(table, eventlog.Key(id), &seq); found {
			return int64(seq), err
		}
	}
	return 0, nil
}
