package cluster

import (
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	auditEvery = time.Second
	// faultLimit outlasts the stale answers that NATS gives while its own lead changes hands.
	faultLimit = 3 * time.Second
)

var errReplaced = diverged("the stream was deleted or replaced, or this is another NATS")

// A faultStreak counts how often in a row a fault was seen, so that a passing one is ignored.
type faultStreak struct {
	since time.Time
	times int
}

// persists notes the fault, and reports whether it has lasted long enough to be believed.
func (s *faultStreak) persists() bool {
	s.times++
	if s.times == 1 {
		s.since = time.Now()
	}
	return s.times >= 3 && time.Since(s.since) > faultLimit
}

func (s *faultStreak) pending() bool { return s.times > 0 }

func (s *faultStreak) clear() { s.times = 0 }

// audit checks that the stream has not lost messages or been replaced, which reading new messages cannot show.
func (f *follower) audit() error {
	// While NATS holds an election, a request takes its whole time limit, which must not delay a campaign.
	settling := f.answeredPolls > 0 && f.answeredPolls < settledPolls && !f.behind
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
		fault = f.compare(info, reached)
		if fault == nil {
			f.behind = f.behind || int64(info.State.FirstSeq) > f.read.Message+1
			f.mismatch.clear()
		}
	}
	if fault != nil && f.mismatch.persists() {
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
