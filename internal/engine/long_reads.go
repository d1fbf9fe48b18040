package engine

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
)

// readPatience is how long retention waits for a reader to ask for its next page.
const readPatience = 3 * time.Second

// longReads tracks the callers that are reading all that is kept, page by page. Each prune
// makes such a read go further, so under steady retention one that is slower than the writer
// would never end. Retention therefore waits for those that are under way when it is due.
// A read is known by the page that it will ask for next.
type longReads struct {
	mu     sync.Mutex
	byNext map[int64]*longRead
}

type longRead struct {
	end     int64 // the last event that it needs
	expires time.Time
}

// NotePage implements [query.Source].
func (e *Engine) NotePage(from int64, page *backend.EventPage) {
	l, now := &e.longReads, time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.byNext, func(_ int64, read *longRead) bool { return now.After(read.expires) })
	read := l.byNext[from]
	if read == nil || from > read.end {
		read = &longRead{end: page.Head}
		if page.Next > page.Head {
			return // It has ended with its first page.
		}
	}
	read.end, read.expires = max(read.end, page.LastPrune), now.Add(readPatience)
	delete(l.byNext, from)
	l.byNext[page.Next] = read // After its last page too, since an export then looks its jobs up.
}

// await returns once the reads that are under way have ended, or stopped is closed.
func (l *longReads) await(stopped <-chan struct{}) {
	l.mu.Lock()
	reads := slices.Collect(maps.Values(l.byNext))
	l.mu.Unlock()
	for _, read := range reads {
		for left := l.timeLeft(read); left > 0; left = l.timeLeft(read) {
			select {
			case <-time.After(left):
			case <-stopped:
				return
			}
		}
	}
}

func (l *longReads) timeLeft(read *longRead) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(read.expires)
}
