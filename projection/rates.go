package projection

import (
	"maps"
	"slices"
	"strings"

	"github.com/rewindq/rewindq/eventlog"
)

// rates remembers when jobs started under a rate limit, so that no window of the
// limit's length ever holds more starts than it allows, whatever the restarts.
type rates struct {
	windows map[windowKey]*window
	swept   int     // the number of windows after the last sweep
	unsaved []start // since the last checkpoint
	saved   []savedStarts
}

// A windowKey without a key stands for the whole queue.
type windowKey struct{ queue, key string }

type window struct {
	starts  []int64 // oldest first
	expires int64
}

// Each checkpoint appends its starts to a table, and deletes those that no longer count.
const startsTable eventlog.Table = "starts"

type start struct {
	windowKey
	at, expires int64
}

type savedStarts struct{ seq, expires int64 }

func (r *rates) record(key windowKey, limit eventlog.Limit, now int64) {
	if limit.Rate > 0 {
		s := start{key, now, now + int64(limit.Per)}
		r.unsaved = append(r.unsaved, s)
		r.add(s)
	}
}

func (r *rates) add(s start) {
	w := r.windows[s.windowKey]
	if w == nil {
		w = &window{}
		r.windows[s.windowKey] = w
	}
	w.expire(s.at - (s.expires - s.at))
	w.starts, w.expires = append(w.starts, s.at), s.expires
}

func (w *window) expire(upTo int64) {
	for len(w.starts) > 0 && w.starts[0] <= upTo {
		w.starts = w.starts[1:]
	}
}

// freeAt is when the limit next lets a job start, or 0 if it does now.
func (r *rates) freeAt(key windowKey, limit eventlog.Limit, now int64) int64 {
	if limit.Rate == 0 {
		return 0
	}
	w := r.windows[key]
	if w == nil || len(w.starts) < limit.Rate {
		return 0
	}
	if at := w.starts[len(w.starts)-limit.Rate] + int64(limit.Per); at > now {
		return at
	}
	return 0
}

// setBack keeps starts from lying in the future after the clock was set back.
func (r *rates) setBack(now int64) {
	for _, w := range r.windows {
		for i := range w.starts {
			w.starts[i] = min(w.starts[i], now)
		}
	}
}

// shed forgets idle windows, once enough have come to pay for the search.
func (r *rates) shed(now int64) {
	r.unsaved = r.unsaved[:0]
	if len(r.windows) > 2*r.swept {
		maps.DeleteFunc(r.windows, func(_ windowKey, w *window) bool { return w.expires <= now })
		r.swept = len(r.windows)
	}
}

func (r *rates) checkpoint(seq, now int64, batch *eventlog.Batch) {
	r.saved = slices.DeleteFunc(r.saved, func(s savedStarts) bool {
		if s.expires <= now {
			batch.Delete(startsTable, eventlog.IntKey(s.seq))
		}
		return s.expires <= now
	})
	if starts := startList(slices.DeleteFunc(r.unsaved, func(s start) bool { return s.expires <= now })); len(starts) > 0 {
		batch.Put(startsTable, eventlog.IntKey(seq), &starts)
		r.saved = append(r.saved, savedStarts{seq, starts.expires()})
	}
}

func (r *rates) restore(archive Archive) error {
	for stored := range archive.Scan(startsTable, nil, false) {
		var starts startList
		if err := stored.Decode(&starts); err != nil {
			return err
		}
		for _, s := range starts {
			r.add(s)
		}
		r.saved = append(r.saved, savedStarts{stored.Key.Int(), starts.expires()})
	}
	return nil
}

type startList []start

func (l startList) expires() (last int64) {
	for _, s := range l {
		last = max(last, s.expires)
	}
	return last
}

// Fields codes the list as columns.
func (l *startList) Fields(c *eventlog.Codec) {
	var names []byte
	var at, expires []int64
	for _, s := range *l {
		names = append(append(append(append(names, s.queue...), 0), s.key...), 0)
		at, expires = append(at, s.at), append(expires, s.expires)
	}
	c.Bytes(&names)
	c.IDs(&at)
	c.IDs(&expires)
	if c.Decoding() {
		parts := strings.Split(string(names), "\x00")
		for i := range min(len(at), len(expires), len(parts)/2) {
			*l = append(*l, start{windowKey{parts[2*i], parts[2*i+1]}, at[i], expires[i]})
		}
	}
}
