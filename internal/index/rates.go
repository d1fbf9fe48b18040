package index

import (
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// Rates remembers when jobs started under a rate limit, so that no window of the
// limit's length ever holds more starts than it allows, whatever the restarts.
type Rates struct {
	windows map[windowKey]*window
	swept   int     // the number of windows after the last sweep
	recent  []Start // since the last call of TakeRecent
}

// A Start counts towards the rate of a queue or, if Key is set, of that key in it.
type Start struct {
	Queue, Key  string
	At, Expires int64
}

// A windowKey without a key stands for the whole queue.
type windowKey struct{ queue, key string }

type window struct {
	starts  []int64 // oldest first
	expires int64
}

func (w *window) expire(upTo int64) {
	for len(w.starts) > 0 && w.starts[0] <= upTo {
		w.starts = w.starts[1:]
	}
}

// freeAt is when the limit next lets a job start, or 0 if it does now.
func (r *Rates) freeAt(key windowKey, limit eventlog.Limit, now int64) int64 {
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
func (r *Rates) setBack(now int64) {
	for _, w := range r.windows {
		for i := range w.starts {
			w.starts[i] = min(w.starts[i], now)
		}
	}
}

func (r *Rates) record(key windowKey, limit eventlog.Limit, now int64) {
	if limit.Rate > 0 {
		s := Start{key.queue, key.key, now, now + int64(limit.Per)}
		r.recent = append(r.recent, s)
		r.add(s)
	}
}

func (r *Rates) add(s Start) {
	key := windowKey{s.Queue, s.Key}
	w := r.windows[key]
	if w == nil {
		w = &window{}
		r.windows[key] = w
	}
	w.expire(s.At - (s.Expires - s.At))
	w.starts = append(w.starts, s.At)
	w.expires = s.Expires
}

// RestoreStarts takes stored starts, oldest first.
func (x *Index) RestoreStarts(starts []Start) {
	for _, s := range starts {
		x.Rates.add(s)
	}
	x.updateAllHolds()
}

// TakeRecent returns the starts since its last call that still count. It also forgets
// idle windows, once enough have come to pay for the search.
func (r *Rates) TakeRecent(now int64) []Start {
	if len(r.windows) > 2*r.swept {
		maps.DeleteFunc(r.windows, func(_ windowKey, w *window) bool { return w.expires <= now })
		r.swept = len(r.windows)
	}
	recent := slices.DeleteFunc(r.recent, func(s Start) bool { return s.Expires <= now })
	r.recent = nil
	return recent
}
