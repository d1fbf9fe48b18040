package projection

// A keyLine holds the unfinished jobs of one key. Only the first that is not
// running is ever in a lane, so a busy key costs the index nothing.
type keyLine struct {
	name    string
	line    ordered // by id; the running ones are out of it
	offered *entry
	claims  int   // lingering ones too: a job keeps its key until its handler has returned
	wakeAt  int64 // when its rate lets the next job start, if that is what holds it back
}

func (l *Live) keyLine(name string) *keyLine {
	k := l.keys[name]
	if k == nil {
		k = &keyLine{name: name, line: newOrdered(func(a, b *entry) bool { return a.ID < b.ID })}
		l.keys[name] = k
	}
	return k
}

// inKeyLine reports whether a job, as it stands, belongs in its key's line.
func inKeyLine(job *entry) bool {
	return job.ties != nil && job.ties.key != "" && job.State != Running && !job.State.Finished()
}

// keyRoom is how many jobs of a key may run at once, as the limit of one job's queue has it.
func keyRoom(job *entry) int { return max(job.queue.perKey.Concurrency, 1) }

// offerKey puts a key's first job in a lane if it may start, and takes any other out.
func (l *Live) offerKey(name string) {
	k := l.keys[name]
	if k == nil {
		return
	}
	first, wakeAt := k.line.first(), int64(0)
	if first == nil || first.place != due || k.claims >= keyRoom(first) || l.claims.byJob[first.ID] != nil {
		first = nil
	} else {
		wakeAt = l.rates.freeAt(windowKey{first.Queue(), name}, first.queue.perKey, l.now)
		if wakeAt != 0 {
			first = nil
		}
	}
	l.index.wakeAt(&k.wakeAt, waker{at: wakeAt, key: name})
	if k.offered != nil && k.offered != first {
		l.index.leaveLane(k.offered)
	}
	k.offered = first
	if first != nil && first.lane == nil {
		l.index.joinLane(first)
	}
	if k.claims == 0 && k.line.len() == 0 {
		delete(l.keys, name)
	}
}
