package index

import "github.com/rewindq/rewindq/projection"

// A keyLine holds the unfinished jobs of one key. Only the first that is not
// running is ever in a lane, so a busy key costs the index nothing.
type keyLine struct {
	name   string
	line   ordered // by id; the running ones are out of it
	next   *Job    // the first, if nothing but a rate may hold it back
	claims int     // cancelled ones too: a job keeps its key until its handler has returned
	wakeAt int64   // when its rate lets the next job start, if that is what holds it back
}

func (x *Index) keyLine(name string) *keyLine {
	k := x.keys[name]
	if k == nil {
		k = &keyLine{name: name, line: newOrdered(func(a, b *Job) bool { return a.ID < b.ID })}
		x.keys[name] = k
	}
	return k
}

// inKeyLine reports whether a job, as it stands, belongs in its key's line.
func inKeyLine(job *Job) bool {
	return job.Key() != "" && job.State != projection.Running && !job.State.Finished()
}

// keyRoom is how many jobs of a key may run at once, as the limit of one job's queue has it.
func keyRoom(job *Job) int { return max(job.queue.PerKey.Concurrency, 1) }

// offerKey puts a key's first job in a lane if it may start, and takes any other out.
func (x *Index) offerKey(name string) {
	k := x.keys[name]
	if k == nil {
		return
	}
	first, wakeAt := k.line.first(), int64(0)
	if first == nil || first.place != due || k.claims >= keyRoom(first) || x.claims.byJob[first.ID] != nil {
		first = nil
	} else {
		wakeAt = x.Rates.freeAt(windowKey{first.Queue(), name}, first.queue.PerKey, x.Now)
	}
	if wakeAt != 0 {
		x.countThrottled(first.route(), 1)
	}
	if k.wakeAt != 0 {
		x.countThrottled(k.next.route(), -1)
	}
	x.wakeAt(&k.wakeAt, rateTimer{at: wakeAt, key: name})
	if k.next != nil && (k.next != first || wakeAt != 0) {
		x.leaveLane(k.next)
	}
	k.next = first
	if first != nil && first.lane == nil && wakeAt == 0 {
		x.joinLane(first)
	}
	if k.claims == 0 && k.line.len() == 0 {
		delete(x.keys, name)
	}
}

func (x *Index) offerAllKeys() {
	for name := range x.keys {
		x.offerKey(name)
	}
}

// offerKeysOf follows a change of a queue's per-key limit, which bears only on the keys of its due jobs.
func (x *Index) offerKeysOf(q *namedQueue) {
	if len(x.keys) < q.due.len() {
		x.offerAllKeys()
		return
	}
	q.due.tree.Scan(func(job *Job) bool {
		x.offerKey(job.Key())
		return true
	})
}
