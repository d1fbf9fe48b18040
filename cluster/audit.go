package cluster

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	auditEvery = time.Second
	// doubtLimit outlasts the stale answers that NATS gives while its own lead changes hands.
	doubtLimit = 3 * time.Second
)

var errReplaced = diverged("the stream was deleted or replaced, or this is another NATS")

// A doubt is a bad sign that counts only if it is seen again and again.
type doubt struct {
	since time.Time
	times int
}

// lasts notes the sign, and reports whether it counts.
func (d *doubt) lasts() bool {
	if d.times++; d.times == 1 {
		d.since = time.Now()
	}
	return d.times >= 3 && time.Since(d.since) > doubtLimit
}

func (d *doubt) pending() bool { return d.times > 0 }

func (d *doubt) clear() { d.times = 0 }

// audit looks for what reading on cannot show: that messages are gone.
func (f *follower) audit() error {
	// While NATS holds an election, a look takes its whole limit, and must not put off a campaign.
	settling := f.inTouch > 0 && f.inTouch < settledPolls && !f.behind
	if settling || time.Since(f.auditedAt) < auditEvery {
		return nil
	}
	defer func() { f.auditedAt = time.Now() }()
	reached := f.peers.snapshot().reached // before the stream is asked, so that it cannot be newer
	found, err := f.stream.info(f.ctx)
	var fault error
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound):
		fault = errReplaced
	case err == nil:
		info := found.CachedInfo()
		if fault = f.compare(info, reached); fault == nil && int64(info.State.FirstSeq) > f.read.Message+1 {
			f.behind = true
		}
		if fault == nil {
			f.mismatch.clear()
		}
	}
	if fault != nil && f.mismatch.lasts() {
		return fault
	}
	return nil
}

func (f *follower) compare(info *jetstream.StreamInfo, reached int64) error {
	switch last := int64(info.State.LastSeq); {
	case originOf(info) != f.stream.origin:
		return errReplaced
	case last < max(reached, f.read.Message):
		return diverged("the stream ends at message %d, but message %d was stored in it", last, max(reached, f.read.Message))
	case last == f.read.Message && f.head > f.read.Head && !f.behind:
		return diverged("the stream ends at event %d, but the file goes on to event %d", f.read.Head, f.head)
	case info.State.NumDeleted > 0:
		return diverged("%d of the stream's messages are missing from its middle", info.State.NumDeleted)
	}
	return nil
}
